/* Results on disk until the server has them. Posting is idempotent, so a repeat does no harm. */
#ifndef RUNNER_CLIENT_SPOOL_H
#define RUNNER_CLIENT_SPOOL_H

#include "suite_mapping.h"

typedef enum {
    SPOOL_RUN,
    SPOOL_IMPORT, /* run documents, one a line */
    SPOOL_REPORT, /* an agent's, on a job */
} SpoolKind;

typedef struct {
    SpoolKind kind;
    int64_t job_id;
    char *body;
    char *assumption;    /* about the suite's mapping, confirmed before it is posted; or NULL */
    char *path;          /* NULL if it could not be saved, or has been posted */
    char *trouble;       /* why it could not be saved */
    int lock_fd;         /* keeps other senders away while we have it */
    bool is_unaddressed; /* it was left by a command that had neither a token nor a project */
} SpoolEntry;

/* An entry that could not be saved can still be posted. `read_by` may be NULL. */
SpoolEntry *spool_add_runs(SpoolKind kind, const char *body, const SuiteMapping *read_by);
SpoolEntry *spool_add_report(int64_t job_id, const char *lease, const char *body);

/* Leaves its file for whoever sends next. */
void spool_entry_free(SpoolEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpoolEntry, spool_entry_free)

/*
 * Gives the server's answer, and removes the file. One that the server refuses for good is renamed,
 * so that it is kept and not sent again. Unless `is_patient`, it tries once.
 */
cJSON *spool_post(SpoolEntry *entry, bool is_patient, GError **error);
void spool_discard(SpoolEntry *entry);

/* Whether a failure to post may pass: the server is away, or our token is yet to be mended. */
bool spool_may_try_again(const GError *error);

/* Posts what waits for this server, oldest first, adding a line to `notes` for each. */
bool spool_flush(GPtrArray *notes, GError **error);

/* The leases of the reports that wait for this server. */
GPtrArray *spool_leases(void);

/* This server's. It may not be there yet. */
char *spool_directory(void);

/* A list of server, state and file, for every server. */
cJSON *spool_describe(void);

#endif
