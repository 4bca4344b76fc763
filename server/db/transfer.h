/* The whole database, to and from an export. */
#ifndef SERVER_DB_TRANSFER_H
#define SERVER_DB_TRANSFER_H

#include "db.h"
#include "export/file.h"

typedef struct {
    int64_t run_count;
    int64_t result_count;
} TransferCounts;

/* From one snapshot, at whichever schema version the database has. It changes nothing. */
bool db_export(DbPool *pool, ExportWriter *writer, TransferCounts *counts, GError **error);

/* In one transaction, which ends at the newest schema version. */
bool db_import(DbPool *pool, ExportReader *reader, TransferCounts *counts, GError **error);

#endif
