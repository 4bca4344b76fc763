#include "process.h"

#include "gemmwatch/error.h"
#include "gemmwatch/job.h"
#include "gemmwatch/text.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OUTPUT_MAX_BYTES = 128 * 1024 * 1024,
    READ_BYTES = 65536,
    POLL_MS = 50,
    EXIT_POLL_MS = 1,
    GRACE_US = 5 * G_USEC_PER_SEC,
    LAST_READS = 64, /* more than a pipe holds; a daemon that was left may write for ever */
    PIPE_COUNT = 2,
};

void supervision_init(Supervision *supervision)
{
    *supervision = (Supervision){.log = g_string_new(NULL)};
    g_mutex_init(&supervision->lock);
}

void supervision_clear(Supervision *supervision)
{
    g_mutex_clear(&supervision->lock);
    g_string_free(supervision->log, TRUE);
}

/* Each stream has its own `pending` line, so that no other's output lands within a secret. */
static void append_to_log(Supervision *supervision, GString *pending, const char *bytes,
                          size_t size_bytes, bool is_last)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    mask_feed(supervision->mask, pending, bytes, size_bytes, lines);
    if (is_last) {
        mask_flush(supervision->mask, pending, lines);
    }
    if (supervision->echo != NULL) {
        fputs(lines->str, supervision->echo);
    }
    g_mutex_lock(&supervision->lock);
    GString *log = g_string_append(supervision->log, lines->str);
    if (log->len > JOB_LOG_MAX_BYTES) {
        g_string_erase(log, 0, (gssize)(log->len - JOB_LOG_MAX_BYTES));
    }
    g_mutex_unlock(&supervision->lock);
}

void supervision_note(Supervision *supervision, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    g_autoptr(GString) pending = g_string_new(NULL);
    append_to_log(supervision, pending, line, strlen(line), true);
}

char *supervision_log_tail(Supervision *supervision)
{
    g_mutex_lock(&supervision->lock);
    g_autofree char *valid =
        g_utf8_make_valid(supervision->log->str, (gssize)supervision->log->len);
    g_mutex_unlock(&supervision->lock);
    g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_autofree char *printable = text_printable(*line);
        text_replace(line, printable);
    }
    g_autofree char *text = g_strjoinv("\n", lines);
    const char *start = text;
    for (const char *end = text + strlen(text); end - start > JOB_LOG_MAX_BYTES;) {
        start = g_utf8_next_char(start);
    }
    return g_strdup(start);
}

typedef struct {
    const ProcessSetting *setting;
    GPid pid;
    struct pollfd pipes[PIPE_COUNT]; /* standard output, then standard error; -1 once closed */
    GString *output;
    GString *pending[PIPE_COUNT];
} Child;

static void detach(gpointer data)
{
    if (((const ProcessSetting *)data)->wraps_supervisor) {
        signal(SIGTERM, SIG_IGN);
    }
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* Gives whether there was anything to read. */
static bool read_pipes(Child *child, int wait_ms)
{
    bool is_ready = poll(child->pipes, PIPE_COUNT, wait_ms) > 0;
    for (size_t i = 0; is_ready && i < PIPE_COUNT; i++) {
        struct pollfd *stream = &child->pipes[i];
        char buffer[READ_BYTES];
        ssize_t count = stream->revents != 0 ? read(stream->fd, buffer, sizeof buffer) : 0;
        if (count > 0 && i == 0 && child->output != NULL) {
            g_string_append_len(child->output, buffer, count);
        } else if (count > 0) {
            append_to_log(child->setting->supervision, child->pending[i], buffer, (size_t)count,
                          false);
        } else if (stream->revents != 0) {
            close(stream->fd);
            stream->fd = -1;
        }
    }
    return is_ready;
}

/* It is left unreaped, so that its id still names its process group. */
static bool has_exited(const Child *child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

static const char *reason_to_stop(const Child *child, gint64 started_us)
{
    Supervision *supervision = child->setting->supervision;
    if (g_atomic_int_get(&supervision->must_stop) ||
        (supervision->is_interrupted != NULL && supervision->is_interrupted())) {
        return "was stopped";
    }
    if (child->output != NULL && child->output->len > OUTPUT_MAX_BYTES) {
        return "printed more than 128 MiB";
    }
    return g_get_monotonic_time() - started_us > child->setting->timeout_s * G_USEC_PER_SEC
               ? "ran past its time-out"
               : NULL;
}

/* Gives why it had to be stopped, or NULL. */
static const char *watch(Child *child, int *status)
{
    const char *stop_reason = NULL;
    gint64 started_us = g_get_monotonic_time();
    gint64 kill_at_us = G_MAXINT64;
    int group_fd = child->setting->supervision->group_fd;
    if (group_fd != 0) {
        dprintf(group_fd, "%d\n", child->pid);
    }
    while (!has_exited(child) && g_get_monotonic_time() < kill_at_us) {
        read_pipes(child,
                   child->pipes[0].fd < 0 && child->pipes[1].fd < 0 ? EXIT_POLL_MS : POLL_MS);
        const char *reason = stop_reason == NULL ? reason_to_stop(child, started_us) : NULL;
        if (reason != NULL) {
            stop_reason = reason;
            kill(-child->pid, SIGTERM);
            kill_at_us = g_get_monotonic_time() +
                         (gint64)GRACE_US * (child->setting->wraps_supervisor ? 2 : 1);
        }
        if (child->output != NULL && child->output->len > OUTPUT_MAX_BYTES) {
            child->output = NULL;
        }
    }
    kill(-child->pid, SIGKILL);
    if (group_fd != 0) {
        dprintf(group_fd, "\n");
    }
    waitpid(child->pid, status, 0);
    for (int i = 0; i < LAST_READS && read_pipes(child, 0); i++) {
    }
    for (size_t i = 0; i < PIPE_COUNT; i++) {
        append_to_log(child->setting->supervision, child->pending[i], "", 0, true);
        if (child->pipes[i].fd >= 0) {
            close(child->pipes[i].fd);
        }
    }
    return stop_reason;
}

const char *process_variable(const char *name)
{
    const char *value = g_getenv(name);
    return value != NULL && value[0] != '\0' ? value : NULL;
}

GStrv process_environment(void)
{
    static const char *const withheld[] = {"GEMMWATCH_TOKEN", "GEMMWATCH_ADMIN_TOKEN",
                                           "GEMMWATCH_FORGE_TOKEN"};
    GStrv environment = g_environ_setenv(g_get_environ(), "GIT_TERMINAL_PROMPT", "0", TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(withheld); i++) {
        environment = g_environ_unsetenv(environment, withheld[i]);
    }
    return environment;
}

int process_run(const ProcessSetting *setting, char **arguments, GString *output, GError **error)
{
    g_autoptr(GString) printed = g_string_new(NULL);
    g_autoptr(GString) complained = g_string_new(NULL);
    Child child = {
        setting, 0, {{.events = POLLIN}, {.events = POLLIN}}, output, {printed, complained}};
    g_autofree char *name = g_path_get_basename(arguments[0]);
    g_autoptr(GError) trouble = NULL;
    if (!g_spawn_async_with_pipes_and_fds(
            setting->directory, (const char *const *)arguments,
            (const char *const *)setting->environment,
            G_SPAWN_SEARCH_PATH_FROM_ENVP | G_SPAWN_DO_NOT_REAP_CHILD, detach, (gpointer)setting,
            setting->input_fd != 0 ? setting->input_fd : -1, -1, -1, NULL, NULL, 0, &child.pid,
            NULL, &child.pipes[0].fd, &child.pipes[1].fd, &trouble)) {
        error_set(error, ERROR_UNAVAILABLE, "%s", trouble->message);
        return -1;
    }
    int status = 0;
    const char *stop_reason = watch(&child, &status);
    if (stop_reason != NULL) {
        error_set(error, ERROR_UNAVAILABLE, "%s %s", name, stop_reason);
        return -1;
    }
    if (WIFSIGNALED(status)) {
        error_set(error, ERROR_UNAVAILABLE, "%s crashed: %s", name, g_strsignal(WTERMSIG(status)));
        return -1;
    }
    if (WEXITSTATUS(status) != 0) {
        error_set(error, ERROR_UNAVAILABLE, "%s exited with status %d", name, WEXITSTATUS(status));
    }
    return WEXITSTATUS(status);
}
