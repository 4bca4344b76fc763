/* Child processes, and the log that they write. No shell is involved. */
#ifndef RUNNER_PROCESS_PROCESS_H
#define RUNNER_PROCESS_PROCESS_H

#include "mask.h"

#include <stdbool.h>
#include <stdio.h>

/* What the thread that runs them shares with the one that watches it. */
typedef struct {
    GMutex lock;
    GString *log;     /* its tail */
    const Mask *mask; /* applied to each line before it joins the log; may be NULL */
    FILE *echo;       /* also gets the log; may be NULL */
    gint must_stop;
    bool (*is_interrupted)(void); /* another reason to stop; may be NULL */
    int group_fd; /* unless 0, gets a line with each process group's id, and an empty one at its end
                   */
} Supervision;

void supervision_init(Supervision *supervision);
void supervision_clear(Supervision *supervision);
void supervision_note(Supervision *supervision, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Valid, printable UTF-8 within JOB_LOG_MAX_BYTES. */
char *supervision_log_tail(Supervision *supervision);

typedef struct {
    Supervision *supervision;
    const char *directory; /* NULL for our own, like the next */
    char **environment;
    gint64 timeout_s;
    int input_fd; /* its standard input; 0 for none */

    /* SIGTERM is for the program within, which needs time to stop processes of its own. */
    bool wraps_supervisor;
} ProcessSetting;

/* For one that owns its environment. */
static inline void process_setting_clear(ProcessSetting *setting)
{
    g_strfreev(setting->environment);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProcessSetting, process_setting_clear)

/* One of our own. CI sets those that do not apply to the empty string, which gives NULL too. */
const char *process_variable(const char *name);

/* Ours, less the tokens, which the code that is measured must not get. */
GStrv process_environment(void);

/*
 * Gives its exit status, or -1 if it could not start, was killed or had to be stopped. Any status
 * but 0 sets `error`. Standard output goes to `output`, or if that is NULL to the log. Nothing that
 * it started in its own process group outlives it.
 */
int process_run(const ProcessSetting *setting, char **arguments, GString *output, GError **error);

#endif
