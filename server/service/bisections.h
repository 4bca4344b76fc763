/* Tracing an alert to its commit, with jobs on the node that showed it. */
#ifndef SERVER_SERVICE_BISECTIONS_H
#define SERVER_SERVICE_BISECTIONS_H

#include "db/db.h"

/* Takes one bisection a step further. A BackgroundTask. */
bool bisections_advance(DbPool *pool, bool *did_work, GError **error);

#endif
