/* What a device allows a case: a predicted time, a roofline, and the limit of the possible. */
#ifndef GEMMWATCH_ROOFLINE_H
#define GEMMWATCH_ROOFLINE_H

#include "gemmwatch/family.h"
#include "gemmwatch/history.h"

typedef enum {
    BOUND_NONE,
    BOUND_COMPUTE,
    BOUND_MEMORY,
    BOUND_LINK,
    BOUND_LATENCY,
} Bound;

extern const char *const bound_names[]; /* NULL for BOUND_NONE */

/* `node_count` is how many nodes a collective spans, or 0 if its ranks are packed closely. */
bool work_of(const Device *device, const Case *subject, guint node_count, Work *work,
             GError **error);

/* What a device attains in practice. */
typedef struct {
    double flop_per_s;
    double memory_bytes_per_s;
    double link_bytes_per_s;
    double hop_s;
    double static_s;
    double exposed_share; /* of the shorter of a GEMM's compute and memory times */
} Rates;

typedef struct {
    double time_s;
    Bound bound;
    double compute_s;
    double memory_s;
    double link_s;
    double hops_s;
    double static_s;
} Prediction;

Prediction prediction_of(const Work *work, const Rates *rates);

/* Fails, naming it, when the case or the profile lacks something that the model needs. */
bool device_predict(const Device *device, const Case *subject, guint node_count,
                    Prediction *prediction, GError **error);

/* A question is `op` and its parameters. */
bool question_to_case(const Fields *question, Case *subject, GError **error);

/* Refuses a name that neither the op nor `measured` has, so that a misspelling changes no answer.
 */
bool question_check_names(const Case *subject, const Fields *measured, GError **error);
void prediction_add_rate(const Case *subject, double time_s, cJSON *json, GString *text);

/* Answers a question of `op`, its parameters and perhaps `nodes`, for people or for programs. */
bool prediction_report(const Device *device, const Fields *question, bool as_text, GString *out,
                       GError **error);

/* The best that the device's peaks allow. Numbers are NAN where there is no roofline. */
typedef struct {
    Bound bound;
    double time_s;
    double peak_time_s;   /* at the matrix peak alone, or the link's rate */
    double flop_per_byte; /* of a GEMM */
    double peak_per_s;    /* operations, or bytes on the link */
} Roofline;

/* `device` may be NULL, here and below. */
Roofline roofline_of(const Device *device, const Case *subject, guint node_count);

/* Why a time that beats the roofline can still be true; NULL if it does not beat it. */
const char *roofline_excuse(const Roofline *roofline, const Case *subject, double time_s);

/* Any shorter time is physically impossible; 0 when nothing is known. */
double least_possible_time_s(const Device *device, const Case *subject);

/* Why the case cannot have taken that time, or NULL if it can. */
char *time_why_impossible(const Device *device, const Case *subject, double time_s);
char *result_why_impossible(const Device *device, const Result *result);

/* Adds one warning, if any of the run's results is impossible. */
void run_warn_of_impossible(const Device *device, const Run *run, GPtrArray *warnings);
void history_drop_impossible(const Device *device, History *history);

#endif
