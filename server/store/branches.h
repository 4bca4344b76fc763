/* The long-lived branches, as suites and stored runs tell of them. */
#ifndef SERVER_STORE_BRANCHES_H
#define SERVER_STORE_BRANCHES_H

#include "db/db.h"
#include "gemmwatch/run.h"

typedef struct {
    GPtrArray *names;  /* that its runs are posted under; the default branch also has "" */
    GPtrArray *others; /* the other long-lived branches, from one of which it may have begun */
} Branch;

Branch *branch_new(void);
void branch_free(Branch *branch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Branch, branch_free)

/* The default branch of the run's suite and impl. */
Branch *branch_default(Db *db, const Run *run, GError **error);

/* The default branch of each impl of a suite, and "" for no branch. A NULL suite is any. */
GPtrArray *branches_list_defaults(Db *db, const char *suite, GError **error);

#endif
