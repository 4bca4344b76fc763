/* Which stored runs stand for each node of a fleet. */
#ifndef SERVER_SERVICE_FLEETS_H
#define SERVER_SERVICE_FLEETS_H

#include "db/db.h"
#include "gemmwatch/fleet.h"

enum {
    FLEET_DAYS_DEFAULT = 30
};

/*
 * Without a device in `asked`, it is that of the newest run on a named node. Unless `check_id` is
 * 0, only the runs of that fleet check count.
 */
Fleet *fleets_judge(Db *db, const Selector *asked, int64_t check_id, int64_t days, GError **error);

#endif
