/* Reads that a replica may answer. */
#ifndef SERVER_API_BROWSE_H
#define SERVER_API_BROWSE_H

#include "handlers.h"

/*
 * Runs a handler that only reads: on the replica, if there is one and it is up to date, and on the
 * primary otherwise or if the replica fails midway.
 */
bool browse(Handler *read, const HttpRequest *request, HttpResponse *response, GError **error);

#endif
