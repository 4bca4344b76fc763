/* The audit trails: one for each project, and the server's, which is in the default project. */
#ifndef SERVER_STORE_AUDIT_H
#define SERVER_STORE_AUDIT_H

#include "db/db.h"

typedef struct {
    const char *who;
    const char *action;
    const char *subject;
    const char *before; /* JSON, or NULL where the subject did not exist */
    const char *after;
} AuditEntry;

/* Makes a project's changes to one kind of thing take turns, until the transaction ends. */
bool audit_lock(Db *db, int64_t project_id, const char *noun, GError **error);

/* To the server's trail for a `project_id` of 0. The transaction is left in that project. */
bool audit_insert(Db *db, int64_t project_id, const AuditEntry *entry, GError **error);

/* Any text may be NULL. */
typedef struct {
    bool adds_server_entries;
    const char *who;
    const char *action; /* or the noun before its dot */
    const char *subject;
    const int64_t *since_us;
    const int64_t *until_us;
    const char *cursor;
} AuditFilter;

/* An object of `entries`, newest first, and `next_cursor`. Large entries make a page shorter. */
cJSON *audit_find(Db *db, const AuditFilter *filter, int64_t limit, GError **error);

#endif
