/* The steps of a fleet's judgement, in the order that judge.c takes them. */
#ifndef CORE_FLEET_PARTS_H
#define CORE_FLEET_PARTS_H

#include "gemmwatch/fleet.h"

/* figures.c */
typedef struct {
    guint series;
    float score; /* INFINITY if it failed */
} FleetFigure;

typedef struct {
    FleetFigure *items;
    guint count;
    GHashTable *reasons; /* by series; may be NULL */
    const char *file;
} RunFigures;

const RunFigures *figures_of_run(const FleetFigures *figures, const Run *run);
const GPtrArray *figures_series(const FleetFigures *figures);

/* runs.c: whether only the order of files puts one after the other. A server knows their arrival.
 */
bool runs_are_unordered(const Run *run, const Run *other);

/* members.c: gathers the fleet's pairs, or else its single nodes and devices, with their cases. */
PeerGroup peers_gather(const Fleet *fleet, const Device *profile, bool takes_pairs);
void peers_clear(PeerGroup *peers);

/* Settles each member's health, and counts and ranks them. */
void peers_conclude(PeerGroup *peers);

/* Takes `reason` over. `positions` are of the cases that were judged together. */
void peer_accuse(const PeerGroup *peers, Peer *member, const GArray *positions, double score,
                 char *reason);

/* Moves a case's level, and so every score. */
void case_shift_level(FleetCase *column, guint member_count, double shift);

static inline const Run *member_run(const Peer *member)
{
    return member->runs->pdata[member->runs->len - 1];
}

static inline guint length_of(const GArray *array)
{
    return array != NULL ? array->len : 0;
}

/* failures.c: a run's figures make good its member's earlier failures, and add its own. */
void failures_update(const FleetFigures *figures, Peer *member, const Run *run);

/* Whether a failure of the first case stopped the second from being measured. */
bool failure_covers(const Case *failed, const Case *other);

/* "crashed", "hung", "wrong answer", or "failed" where no reason is known. */
const char *failure_kind(const Failure *failure);

/* "alltoall, 4 GPUs a node: crashed: ..." */
char *failure_describe(const Failure *failure);

/* level.c */
typedef struct {
    double centre;
    double bound; /* above the centre */
} Level;

/* The better of the middle two, so that it is a healthy value even when half are not. */
double healthy_middle(const double *values, size_t count, size_t *present_count);

/* However widely a fleet scatters, a member that is this far behind another is slow. */
double widest_bound(double least);

/* Of the healthy group, among scores by member. `least` is the smallest bound. */
Level healthy_level(const PeerGroup *peers, const double *scores, double least, guint test_count);

/* sweeps.c: puts each case of a pair, and each collective of a node, in a sweep. */
void sweeps_gather(PeerGroup *peers, bool takes_pairs);
void sweep_free(FleetSweep *sweep);
char *sweep_name_of(const Case *subject, const Run *run);
char *size_describe(double size_bytes);
char *range_describe(const FleetSweep *sweep, const SizeRange *range);

/* ranges.c */
void sweeps_judge(PeerGroup *peers, const Device *profile, bool takes_pairs);

/* kinds.c: judges the cases that are in no sweep. */
void kinds_judge(PeerGroup *peers, const Device *profile);

/* differences.c: what sets each member apart from most of the others. */
void members_find_differences(const GPtrArray *members);

/* blame.c and faults.c */
void fleet_blame_members(Fleet *fleet);
void fleet_explain_pairs(Fleet *fleet);
Fault *fault_add(Fleet *fleet, FaultKind kind);
void fault_free(Fault *fault);
void fleet_name_slow(Fleet *fleet, const char *node, const char *reason);

/* host_list.c */
void names_sort(GPtrArray *names);
bool name_is_host(const char *name);

/* json.c and text.c. `pair` may be NULL. */
void fleet_write_json(const Fleet *fleet, const Peer *pair, GString *out);
void fleet_write_html(const Fleet *fleet, const Peer *pair, GString *out);
void fleet_write_findings(const Fleet *fleet, GString *out);
void fleet_write_verdict(const Fleet *fleet, GString *out);
void fleet_write_text(const Fleet *fleet, GString *out);
void fleet_write_curves(const Fleet *fleet, const Peer *pair, GString *out);

#endif
