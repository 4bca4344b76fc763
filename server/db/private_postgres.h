/* A PostgreSQL that belongs to this server: made, started and stopped in its data directory. */
#ifndef SERVER_DB_PRIVATE_POSTGRES_H
#define SERVER_DB_PRIVATE_POSTGRES_H

#include <glib.h>
#include <stdbool.h>

typedef struct PrivatePostgres PrivatePostgres;

/* Call from the main thread, before any other exists. It listens on no network address. */
PrivatePostgres *private_postgres_start(const char *data_dir, GError **error);

/* What to give libpq. It works in this process alone. */
const char *private_postgres_url(const PrivatePostgres *postgres);

/* Fails if PostgreSQL has exited. */
bool private_postgres_check(PrivatePostgres *postgres, GError **error);

/* Returns once it has shut down. */
void private_postgres_stop(PrivatePostgres *postgres);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PrivatePostgres, private_postgres_stop)

#endif
