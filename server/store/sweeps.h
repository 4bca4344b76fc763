/* Which runs measured collectives. */
#ifndef SERVER_STORE_SWEEPS_H
#define SERVER_STORE_SWEEPS_H

#include "db/db.h"

/* Of the newest runs, those that did, each as its header with `ops`. `suite` may be NULL. */
cJSON *sweeps_list(Db *db, const char *suite, GError **error);

#endif
