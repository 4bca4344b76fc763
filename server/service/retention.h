/* Drops the samples of old runs. */
#ifndef SERVER_SERVICE_RETENTION_H
#define SERVER_SERVICE_RETENTION_H

#include "background.h"

/* Call it before background_start. With 0, the default, samples are kept for ever. */
void retention_keep_samples(int days);

/* One run at a time, in a transaction of its own. */
BackgroundTask retention_age_next;

#endif
