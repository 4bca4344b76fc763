/* The side of the server that clients see: its address, who may come in, and the API. */
#ifndef SERVER_API_FRONTEND_H
#define SERVER_API_FRONTEND_H

#include "db/db.h"
#include "http/budget.h"

typedef struct Frontend Frontend;

/* It sets up the log, so it comes first. */
Frontend *frontend_new(void);
void frontend_free(Frontend *frontend);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frontend, frontend_free)

/* Adds its flags, whose values it keeps. */
void frontend_add_options(Frontend *frontend, GOptionContext *context);

/* Checks those values and takes the address. Connections wait until frontend_serve. */
bool frontend_listen(Frontend *frontend, guint database_connection_count, GError **error);

/* From then on: the memory for reads, which background work shares. */
Budget *frontend_read_budget(const Frontend *frontend);

/* `pool` must outlive frontend_stop. */
bool frontend_serve(Frontend *frontend, DbPool *pool, GError **error);

/* Lets the requests under way finish. */
void frontend_stop(Frontend *frontend);

#endif
