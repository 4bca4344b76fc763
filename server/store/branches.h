/* The long-lived branches, as suites and stored runs tell of them. */
#ifndef SERVER_STORE_BRANCHES_H
#define SERVER_STORE_BRANCHES_H

#include "db/db.h"
#include "gemmwatch/run.h"

/* The names of those of the run's suite and impl. There is at least the default, which is first. */
GPtrArray *branches_list(Db *db, const Run *run, GError **error);

/* The default branch of each impl of a suite, and "" for no branch. A NULL suite is any. */
GPtrArray *branches_list_defaults(Db *db, const char *suite, GError **error);

#endif
