/* Series that a suite, impl and device may stop measuring. */
#ifndef SERVER_STORE_REMOVALS_H
#define SERVER_STORE_REMOVALS_H

#include "db/db.h"
#include "gemmwatch/coverage.h"

/* `series` holds the Series * that the run lacks. */
bool removals_save(Db *db, int64_t run_id, const GPtrArray *series, GError **error);

/* As JSON. `suite` may be NULL, and `run_id` 0, for any. */
cJSON *removals_list(Db *db, const char *suite, int64_t run_id, GError **error);

/* Adds those of the run's suite, impl and device. */
bool removals_load(Db *db, const Run *run, Removals *removals, GError **error);
bool removals_delete(Db *db, int64_t run_id, GError **error);

#endif
