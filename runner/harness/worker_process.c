#include "worker.h"

#include "gemmwatch/error.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_GRACE_S 5.0

enum {
    POLL_INTERVAL_US = 2000,
    READ_BYTES = 65536,
};

struct WorkerProcess {
    GPid pid; /* 0 once it has been waited for */
    int status;
    int plan_fd;
    int output_fd;
    GString *unread;
};

/* Ranks on this machine alone, over shared memory. The user's own settings take precedence. */
static const char *const mpi_defaults[][2] = {
    {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
    {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
    {"OMPI_MCA_mpi_yield_when_idle", "1"}, /* two ranks spinning on one core wait out time slices */
    {"OMPI_MCA_pml", "ob1"},
    {"OMPI_MCA_btl", "self,vader"},
    {"OMPI_MCA_oob_tcp_if_include", "lo"},
    {"OMPI_MCA_plm_rsh_agent", "false"}, /* or mpirun wants an ssh that it will never use */
};

static GStrv worker_environment(int mpi_ranks)
{
    GStrv environment = g_get_environ();
    for (size_t i = 0; mpi_ranks > 0 && i < G_N_ELEMENTS(mpi_defaults); i++) {
        environment = g_environ_setenv(environment, mpi_defaults[i][0], mpi_defaults[i][1], FALSE);
    }
    return environment;
}

/* The plan is a file in this process's memory, so nothing is left behind however the run ends. */
static GStrv worker_arguments(const WorkerProcess *worker, int mpi_ranks)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *plan_path = g_strdup_printf("/proc/%d/fd/%d", (int)getpid(), worker->plan_fd);
    g_autofree char *ranks = g_strdup_printf("%d", mpi_ranks);
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    if (mpi_ranks > 0) {
        g_strv_builder_add_many(arguments, "mpirun", "--oversubscribe", "--bind-to", "none", "-np",
                                ranks, NULL);
    }
    g_strv_builder_add_many(arguments, program, WORKER_COMMAND, plan_path, NULL);
    return g_strv_builder_end(arguments);
}

/* Outside the terminal's group it gets one signal, not two; a second makes mpirun skip its
 * clean-up. */
static void end_with_parent(G_GNUC_UNUSED gpointer data)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

WorkerProcess *worker_start(const cJSON *plan, int mpi_ranks, GError **error)
{
    g_autoptr(WorkerProcess) worker = g_new0(WorkerProcess, 1);
    worker->unread = g_string_new(NULL);
    worker->output_fd = -1;
    worker->plan_fd = memfd_create("gemmwatch-plan", MFD_CLOEXEC);
    g_autofree char *text = json_print(plan);
    if (worker->plan_fd < 0 || dprintf(worker->plan_fd, "%s", text) < 0) {
        error_set(error, ERROR_UNAVAILABLE, "could not write the plan: %s", g_strerror(errno));
        return NULL;
    }

    g_auto(GStrv) arguments = worker_arguments(worker, mpi_ranks);
    g_auto(GStrv) environment = worker_environment(mpi_ranks);
    g_autoptr(GError) spawn_error = NULL;
    if (!g_spawn_async_with_pipes(
            NULL, arguments, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
            end_with_parent, NULL, &worker->pid, NULL, &worker->output_fd, NULL, &spawn_error)) {
        error_set(error, ERROR_UNAVAILABLE, "%s%s", spawn_error->message,
                  mpi_ranks > 0 ? "; install Open MPI (the package openmpi-bin)" : "");
        return NULL;
    }
    return g_steal_pointer(&worker);
}

static gint64 deadline_after(double seconds)
{
    return g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
}

static bool wait_for_exit(WorkerProcess *worker, double timeout_s)
{
    gint64 deadline_us = deadline_after(timeout_s);
    while (worker->pid != 0 && waitpid(worker->pid, &worker->status, WNOHANG) == 0) {
        if (g_get_monotonic_time() > deadline_us) {
            return false;
        }
        g_usleep(POLL_INTERVAL_US);
    }
    worker->pid = 0;
    return true;
}

/* SIGTERM first, which lets mpirun end its ranks. */
static void terminate(WorkerProcess *worker)
{
    static const int signals[] = {SIGTERM, SIGKILL};
    for (size_t i = 0; worker->pid != 0 && i < G_N_ELEMENTS(signals); i++) {
        kill(worker->pid, signals[i]);
        wait_for_exit(worker, EXIT_GRACE_S);
    }
}

static bool fail_with_exit(WorkerProcess *worker, GError **error)
{
    if (!wait_for_exit(worker, EXIT_GRACE_S)) {
        terminate(worker);
    }
    if (WIFSIGNALED(worker->status)) {
        return error_fail(error, ERROR_UNAVAILABLE, "crashed: %s%s",
                          g_strsignal(WTERMSIG(worker->status)),
                          WTERMSIG(worker->status) == SIGKILL ? " (out of memory?)" : "");
    }
    return error_fail(error, ERROR_UNAVAILABLE, "crashed: exit status %d",
                      WEXITSTATUS(worker->status));
}

static bool read_more(WorkerProcess *worker, gint64 deadline_us, double timeout_s, GError **error)
{
    struct pollfd output = {.fd = worker->output_fd, .events = POLLIN};
    gint64 remaining_ms = (deadline_us - g_get_monotonic_time()) / 1000;
    if (remaining_ms <= 0) {
        terminate(worker);
        return error_fail(error, ERROR_UNAVAILABLE, "timed out after %g s", timeout_s);
    }
    if (poll(&output, 1, (int)MIN(remaining_ms, G_MAXINT)) <= 0) {
        return true;
    }
    char buffer[READ_BYTES];
    ssize_t count = read(worker->output_fd, buffer, sizeof buffer);
    if (count <= 0) {
        return fail_with_exit(worker, error);
    }
    g_string_append_len(worker->unread, buffer, count);
    return true;
}

cJSON *worker_read(WorkerProcess *worker, double timeout_s, GError **error)
{
    gint64 deadline_us = deadline_after(timeout_s);
    for (;;) {
        const char *end = memchr(worker->unread->str, '\n', worker->unread->len);
        if (end == NULL) {
            if (!read_more(worker, deadline_us, timeout_s, error)) {
                return NULL;
            }
            continue;
        }
        g_autofree char *line = g_strndup(worker->unread->str, (size_t)(end - worker->unread->str));
        g_string_erase(worker->unread, 0, end + 1 - worker->unread->str);

        /* What a backend prints is not data, and may have left its line unfinished. */
        const char *mark = strstr(line, WORKER_MARK);
        if (mark != line) {
            fprintf(stderr, "%.*s\n", (int)(mark != NULL ? (size_t)(mark - line) : strlen(line)),
                    line);
        }
        if (mark != NULL) {
            return json_parse(mark + strlen(WORKER_MARK), strlen(mark + strlen(WORKER_MARK)),
                              error);
        }
    }
}

void worker_stop(WorkerProcess *worker)
{
    if (!wait_for_exit(worker, EXIT_GRACE_S)) {
        terminate(worker);
    }
    if (worker->output_fd >= 0) {
        close(worker->output_fd);
    }
    if (worker->plan_fd >= 0) {
        close(worker->plan_fd);
    }
    g_string_free(worker->unread, TRUE);
    g_free(worker);
}
