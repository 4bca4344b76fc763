/* A family of ops: the parameters that they share, and the work that those stand for. */
#ifndef GEMMWATCH_FAMILY_H
#define GEMMWATCH_FAMILY_H

#include "gemmwatch/case.h"
#include "gemmwatch/device.h"

typedef enum {
    PARAM_POSITIVE, /* a whole number from 1 */
    PARAM_NATURAL,  /* a whole number from 0 */
    PARAM_FLAG,
    PARAM_DTYPE,
    PARAM_CHOICE,
    PARAM_SHAPES,
} ParamType;

typedef struct {
    const char *name;
    ParamType type;
    bool is_required;           /* by a lenient family */
    const char *default_text;   /* a value that is left out of the case */
    const char *default_param;  /* or the parameter whose value is */
    const char *const *choices; /* NULL takes any word */
} ParamRule;

/* One way to carry out a collective. */
typedef struct {
    double hops;
    double link_bytes;
} Algorithm;

/* How many links a rank's data can take between nodes. */
typedef enum {
    TRAFFIC_RINGS, /* side by side, through those of all its node's ranks */
    TRAFFIC_ONE_LINK,
    TRAFFIC_ALL_TO_ALL, /* its own, which the share for its own node stays off */
} Traffic;

/* What one call asks of one device. What a case does not need is 0. */
typedef struct {
    double flop;
    double memory_bytes;
    PeakType type; /* PEAK_NONE without arithmetic */

    double ranks;
    bool has_one_peer;
    Traffic traffic;
    Algorithm ring;
    Algorithm tree;

    /* These depend on the device, so only work_of sets them. */
    LevelKind level;   /* LEVEL_NONE unless it crosses a link */
    double link_share; /* of the level's bandwidth, which a full mesh splits among its peers */
} Work;

/* The least that any implementation does, with every doubt settled in its favour. */
typedef struct {
    double flop;
    PeakType type; /* the fastest that it may compute in */
    double memory_bytes;
    double link_bytes;
} LeastWork;

/* Any function may be NULL. Those after `normalise` are given a normalised case. */
struct OpFamily {
    const char *name;
    const char *const *ops;
    const ParamRule
        *params; /* in reading order, which a heat map tries its axes in; ends with {0} */

    /*
     * Its ops are also used with parameters of their users' own. So names count only as they are
     * spelled here, and a case that does not fit `params` is not refused, but is of no family.
     */
    bool is_lenient;

    /* Whatever the rules of single parameters cannot say. */
    bool (*normalise)(Case *subject, GError **error);

    double (*flop)(const Case *subject);
    double (*bus_bytes)(const Case *subject);
    bool (*work)(const Case *subject, Work *work, GError **error);
    LeastWork (*least_work)(const Case *subject);
};

/* Ends with NULL. It leaves out "other", the family of every case that is in none of these. */
extern const OpFamily *const op_families[];

/* Warns of a case that has a lenient family's required parameters, and yet does not fit it. */
void case_warn_of_misfit(const Case *subject, GPtrArray *warnings);

/* Fails, naming what the case lacks. */
bool case_work(const Case *subject, Work *work, GError **error);
LeastWork case_least_work(const Case *subject);

#endif
