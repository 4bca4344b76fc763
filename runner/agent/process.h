/* A job's child processes, and the log that they write. No shell is involved. */
#ifndef RUNNER_AGENT_PROCESS_H
#define RUNNER_AGENT_PROCESS_H

#include <glib.h>
#include <stdbool.h>

/* What a job's thread shares with the agent's. */
typedef struct {
    GMutex lock;
    GString *log; /* its tail, as the programs wrote it */
    gint must_stop;
} Supervision;

void supervision_init(Supervision *supervision);
void supervision_clear(Supervision *supervision);
void supervision_note(Supervision *supervision, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Valid, printable UTF-8 within JOB_LOG_MAX_BYTES. */
char *supervision_log_tail(Supervision *supervision);

typedef struct {
    Supervision *supervision;
    const char *directory;
    char **environment;
    gint64 timeout_s;
} ProcessSetting;

/*
 * Gives its exit status, or -1 if it could not start, was killed or had to be stopped. Any status
 * but 0 sets `error`. Standard output goes to `output`, or if that is NULL to the log. Nothing that
 * it started in its own process group outlives it.
 */
int process_run(const ProcessSetting *setting, char **arguments, GString *output, GError **error);

#endif
