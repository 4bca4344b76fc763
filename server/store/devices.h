/* Device profiles: those that users stored, and behind them the built-in ones. */
#ifndef SERVER_STORE_DEVICES_H
#define SERVER_STORE_DEVICES_H

#include "db/db.h"
#include "gemmwatch/device.h"
#include "gemmwatch/fields.h"

/* `*device` is NULL when no profile answers to `name`, which may be NULL. */
bool devices_find(Db *db, const char *name, Device **device, GError **error);

/* The same, but it is an error that none does. */
Device *devices_load(Db *db, const char *name, GError **error);

/* Device *: the stored ones, then the built-in ones that none of those stands in for. */
GPtrArray *devices_list(Db *db, GError **error);

/* Of such a list, the one that devices_find would give. `name` may be NULL. */
const Device *devices_match(const GPtrArray *devices, const char *name);

/* Sets, for each device that runs name, how many do. */
bool devices_count_runs(Db *db, Fields *counts, GError **error);

/* Within a transaction. */
bool devices_save(Db *db, const Device *device, bool may_replace, bool *is_new, GError **error);
bool devices_delete(Db *db, const char *name, GError **error);

#endif
