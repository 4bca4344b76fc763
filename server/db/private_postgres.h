/* A PostgreSQL that belongs to this server: made, started and stopped in its data directory. */
#ifndef SERVER_DB_PRIVATE_POSTGRES_H
#define SERVER_DB_PRIVATE_POSTGRES_H

#include <glib.h>
#include <stdbool.h>

typedef struct PrivatePostgres PrivatePostgres;

/* It lives no longer than the calling thread, and listens on no network address. */
PrivatePostgres *private_postgres_start(const char *data_dir, GError **error);

/* Uses the one that a server is running there, which stopping leaves alone; else starts it. */
PrivatePostgres *private_postgres_join(const char *data_dir, bool may_create, GError **error);

/* What to give libpq. It works in this process alone. */
const char *private_postgres_url(const PrivatePostgres *postgres);

/* Starts it again if it has exited, and does not wait. Call it now and then, from that thread. */
void private_postgres_revive(PrivatePostgres *postgres);

/* Returns once it has shut down. */
void private_postgres_stop(PrivatePostgres *postgres);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PrivatePostgres, private_postgres_stop)

#endif
