/* Which stored runs stand for each node of a fleet. */
#ifndef SERVER_SERVICE_FLEETS_H
#define SERVER_SERVICE_FLEETS_H

#include "db/db.h"
#include "gemmwatch/fleet.h"

enum {
    FLEET_DAYS_DEFAULT = 30
};

/* Without a device in `selector`, it is that of the newest run on a named node. */
Fleet *fleets_judge(Db *db, const Selector *asked, int64_t days, GError **error);

#endif
