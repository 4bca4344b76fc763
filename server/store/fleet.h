/* The stored figures of a fleet's runs. */
#ifndef SERVER_STORE_FLEET_H
#define SERVER_STORE_FLEET_H

#include "db/db.h"
#include "gemmwatch/fleet.h"

FleetFigures *fleet_figures_load(Db *db, const GPtrArray *runs, GError **error);

#endif
