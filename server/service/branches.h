/* Which long-lived branch's runs are meant. Each has a history and alerts of its own. */
#ifndef SERVER_SERVICE_BRANCHES_H
#define SERVER_SERVICE_BRANCHES_H

#include "db/db.h"
#include "gemmwatch/selector.h"

typedef struct {
    GPtrArray *names;  /* that its runs are posted under; the default branch also has "" */
    GPtrArray *others; /* the other long-lived branches, from one of which it may have begun */
} Branch;

void branch_free(Branch *branch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Branch, branch_free)

/* The default branch of the run's suite and impl. */
Branch *branch_default(Db *db, const Run *run, GError **error);

/* The one that the run is on. For a run on none of them it is the default: see run_is_on. */
Branch *branch_of(Db *db, const Run *run, GError **error);

/* The one that judges the run: its target, its own, or the one that its branch left. */
Branch *branch_judging(Db *db, const Run *run, GError **error);

/* The same if `selector`, which found the run, names its code or branch; otherwise the default. */
Branch *branch_asked(Db *db, const Selector *selector, const Run *run, GError **error);

#endif
