/* What the files of this directory share, and no one else sees: libpq. */
#ifndef SERVER_DB_CONNECTION_H
#define SERVER_DB_CONNECTION_H

#include "db.h"

#include <libpq-fe.h>

/* PostgreSQL counts time from 2000, and we from 1970. */
#define POSTGRES_EPOCH_US INT64_C(946684800000000)

struct Db {
    DbPool *pool;
    bool has_permit;    /* one of the agents' share */
    PGconn *connection; /* NULL until first use */
};

/* The text of a statement in server/store/sql. */
const char *db_statement(const char *name);

/* Passes a good result on; frees a bad one, and says what went wrong while `doing` what. */
PGresult *db_checked(Db *db, PGresult *result, const char *doing, GError **error);

/* Any number of statements, with no parameters. */
bool db_run_script(Db *db, const char *script, const char *doing, GError **error);

#endif
