/* The order of runs by their commits, and which of them came before a candidate's code. */
#ifndef GEMMWATCH_LINEAGE_H
#define GEMMWATCH_LINEAGE_H

#include "gemmwatch/run.h"

/* What is known of some runs' commits, which are all spelled alike. */
typedef struct Lineage Lineage;

Lineage *lineage_new(void);
void lineage_free(Lineage *lineage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lineage, lineage_free)

/*
 * `ancestor` is the nearest that one of the runs measured, or NULL. `first_us` is when the commit
 * was first measured, perhaps by a run that is not among them; INT64_MAX where that is not known.
 */
void lineage_add(Lineage *lineage, const char *commit, const char *ancestor, int64_t first_us);

/* Oldest first: each run after those of its ancestors, and otherwise by its commit's first run. */
void lineage_sort(const Lineage *lineage, GPtrArray *runs);

/*
 * Of sorted runs, which the list does not own and one of which is the candidate, keeps those that
 * came before its code. A branch keeps those up to where it left the main one. With
 * `takes_own_commit`, its commit's earlier runs stay too. Gives false if ancestry is known, and yet
 * only time placed the candidate.
 */
bool lineage_keep_earlier(const Lineage *lineage, GPtrArray *runs, const Run *candidate,
                          bool takes_own_commit);

/* Keeps only the runs whose commits are ancestors of that of `descendant`. */
void lineage_keep_ancestors(const Lineage *lineage, GPtrArray *runs, const Run *descendant);

bool lineage_has_ancestor(const Lineage *lineage, const Run *run);

/* Whether one is a rerun of the other, or both are of a third. */
bool runs_are_one_measurement(const Run *run, const Run *other);

#endif
