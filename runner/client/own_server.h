/* Whether a port of this machine leads to the server that has the saved token. */
#ifndef RUNNER_CLIENT_OWN_SERVER_H
#define RUNNER_CLIENT_OWN_SERVER_H

#include <curl/curl.h>
#include <stdbool.h>

/*
 * Asks `url` for a proof that it knows `token`, which is not sent. Given one, `curl` is held to
 * that connection: its next request goes there, or fails. It replaces the handle's URL and headers.
 */
CURLcode own_server_check(CURL *curl, const char *url, const char *token, bool *is_own);

#endif
