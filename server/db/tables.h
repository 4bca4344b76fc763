/* What export and import share. They learn of tables from the catalog, so none can be forgotten. */
#ifndef SERVER_DB_TABLES_H
#define SERVER_DB_TABLES_H

#include "connection.h"
#include "transfer.h"

/* Binds the names that the migrations give to each `kind` of thing, such as "TABLE". */
void tables_bind_created(DbParams *params, const char *kind);

/* The rows of transfer_tables.sql. */
DbRows *tables_list(Db *db, GError **error);

/* Whether a table belongs to the whole server, and so is no part of any one project. */
bool tables_is_server_wide(const char *name);

/* What leads the names of a project's tables in the export of a whole database. */
char *tables_prefix(int64_t project_id);

/* The rows' `name` column, as SQL lists names. */
char *tables_join_names(const DbRows *rows);

/* Fixes how values are spelled, and lifts time limits, until the transaction ends. */
bool tables_prepare(Db *db, GError **error);

/* Adds the current project's runs and results. */
bool tables_count(Db *db, TransferCounts *counts, GError **error);

#endif
