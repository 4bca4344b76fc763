/* The stored runs that a prediction rests on. */
#ifndef SERVER_SERVICE_PREDICTIONS_H
#define SERVER_SERVICE_PREDICTIONS_H

#include "db/db.h"
#include "gemmwatch/predictor.h"

/*
 * The newest runs that the selector matches, with their results, as predictor_new takes them. It
 * fails if there are none, or if they are of several devices. Call it within a snapshot.
 */
GPtrArray *predictions_load_runs(Db *db, const Selector *selector, GError **error);

#endif
