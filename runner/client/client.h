/* Calls to the server at GEMMWATCH_URL, with the token in GEMMWATCH_TOKEN. */
#ifndef RUNNER_CLIENT_CLIENT_H
#define RUNNER_CLIENT_CLIENT_H

#include "gemmwatch/fields.h"

typedef struct {
    const char *method; /* NULL is GET */
    const char *path;
    const char *name; /* escaped and added to the path; may be NULL */
    const Fields *query;
    const char *body;
    bool is_not_repeatable;
    long silence_max_s; /* before it gives up on a server that says nothing; 0 is five minutes */

    /* If set, it is given a successful answer's body as that arrives, and false stops the call. */
    bool (*receive)(void *receiver, const char *bytes, size_t size_bytes);
    void *receiver;
} Call;

typedef struct {
    GString *body;
    char *gate;         /* a comparison's, or NULL */
    bool was_passed_on; /* to `receive`, at least in part, which another attempt would repeat */
} Reply;

void reply_free(Reply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reply, reply_free)

/*
 * Tries again when the server is briefly away, unless the call is not repeatable. The server's own
 * refusals come back as errors with its message.
 */
Reply *client_call(const Call *call, GError **error);
cJSON *client_call_json(const Call *call, GError **error);

/* Call it before there is a second thread. */
void client_prepare_for_threads(void);

/* A pause that doubles with each failure, and varies so that many nodes do not return together. */
double client_backoff_s(double first_s, int failures, double longest_s);

/* Whether the server is there and takes our token. Nothing is stored. */
bool client_check_can_submit(GError **error);

/* For this thread, these borrowed values replace GEMMWATCH_PROJECT and _TOKEN, unless NULL. */
void client_act_for(const char *project, const char *token);

/* GEMMWATCH_PROJECT, or else the project that the token is confined to, or else NULL. */
char *client_project(void);

/* False if no project is named and there is no token, which would have implied one. */
bool client_knows_project(void);

/* The address of a path in that project, such as a dashboard page. For "" it is the server's. */
char *client_url(const char *path, const Fields *query);

#endif
