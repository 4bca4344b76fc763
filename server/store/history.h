/* The one loader of many runs' figures. */
#ifndef SERVER_STORE_HISTORY_H
#define SERVER_STORE_HISTORY_H

#include "db/db.h"
#include "gemmwatch/history.h"

/* The matrix of stored runs, in the order given. `cases` holds the Case * wanted, or is NULL. */
History *history_load(Db *db, const GPtrArray *runs, const GPtrArray *cases, GError **error);

#endif
