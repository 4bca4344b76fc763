/* Which stored runs a device is calibrated from. */
#ifndef SERVER_SERVICE_CALIBRATIONS_H
#define SERVER_SERVICE_CALIBRATIONS_H

#include "db/db.h"
#include "gemmwatch/selector.h"

/* As calibration_propose gives it. A device with no profile gets a new one. Nothing is stored. */
cJSON *calibrations_propose(Db *db, const char *name, const Selector *selector, GError **error);

#endif
