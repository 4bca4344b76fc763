/* The whole database, or one project, to and from an export. */
#ifndef SERVER_DB_TRANSFER_H
#define SERVER_DB_TRANSFER_H

#include "db.h"
#include "export/file.h"

typedef struct {
    int64_t run_count;
    int64_t result_count;
} TransferCounts;

/*
 * From one snapshot, at whichever schema version the database has. It changes nothing. `project` is
 * NULL for everything. One project is written as if it were a server's only one.
 */
bool db_export(DbPool *pool, const char *project, ExportWriter *writer, TransferCounts *counts,
               GError **error);

/*
 * In one transaction, which ends at the newest schema version. With a `project`, the export becomes
 * that new, private project, beside whatever the database has.
 */
bool db_import(DbPool *pool, const char *project, ExportReader *reader, TransferCounts *counts,
               GError **error);

#endif
