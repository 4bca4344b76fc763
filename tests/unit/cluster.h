/* Simulated clusters whose pairs are measured, with the noise of a real one. */
#ifndef TESTS_UNIT_CLUSTER_H
#define TESTS_UNIT_CLUSTER_H

#include "gemmwatch/fleet.h"

typedef enum {
    FLAW_NONE,
    FLAW_NODE,
    FLAW_NIC,
    FLAW_LINK,
    FLAW_GROUPS,
    FLAW_MANY_NODES, /* a third of them, so that over half of the pairs are slow */
    FLAW_SCATTERED,  /* a fifth of the pairs, at random */
    FLAW_COUNT,
} Flaw;

extern const char *const flaw_names[];

typedef struct {
    guint node_count;  /* even */
    guint round_count; /* of disjoint pairs; node_count - 1 measures them all */
    Flaw flaw;
    guint32 seed;
} ClusterPlan;

/*
 * Whether the fleet's judgement names the flaw and nothing else. For FLAW_NONE, whether it marks
 * nothing; for FLAW_MANY_NODES, whether it drains no healthy node and excludes 95% of the sick.
 */
bool cluster_is_judged_right(ClusterPlan plan);

#endif
