/* Which long-lived branch's runs are meant. Each has a history and alerts of its own. */
#ifndef SERVER_SERVICE_BRANCHES_H
#define SERVER_SERVICE_BRANCHES_H

#include "gemmwatch/selector.h"
#include "store/branches.h"

/* The one that the run is on. For a run on none of them it is the default: see run_is_on. */
Branch *branch_of(Db *db, const Run *run, GError **error);

/* The one that judges the run: its target, its own, or the one that its branch left. */
Branch *branch_judging(Db *db, const Run *run, GError **error);

/* The same if `selector`, which found the run, names its code or branch; otherwise the default. */
Branch *branch_asked(Db *db, const Selector *selector, const Run *run, GError **error);

/*
 * Whether the run's merge base leads to later runs of `branch` than its own first parents do, as it
 * does once its branch has merged that one.
 */
bool branch_was_merged(Db *db, const Branch *branch, const Run *run, bool *was_merged,
                       GError **error);

#endif
