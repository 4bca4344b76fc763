/* Counts and times of requests, by route. No label holds anything that a client sent. */
#ifndef SERVER_HTTP_TRAFFIC_H
#define SERVER_HTTP_TRAFFIC_H

#include "http.h"

typedef struct Traffic Traffic;

Traffic *traffic_new(void);
void traffic_free(Traffic *traffic);

/* `route` is NULL for a request that matched none. */
void traffic_count(Traffic *traffic, const Route *route, unsigned status, double duration_s);
void traffic_write_metrics(Traffic *traffic, GString *out);

#endif
