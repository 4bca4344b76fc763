#include "postgres_process.h"

#include "gemmwatch/error.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PID_FILE "postmaster.pid"
#define SOCKET_LOCK_FILE ".s.PGSQL.5432.lock"

enum {
    EXIT_COULD_NOT_RUN = 127
};

typedef struct {
    const PostgresProcess *process;
    pid_t parent;
    const char *claimant_directory; /* where the process in the pid file works, or NULL */
} Launch;

char *postgres_cluster_path(const PostgresProcess *process)
{
    return g_strdup_printf("/proc/self/fd/%d", process->cluster_fd);
}

static char *claimant_directory(const char *cluster)
{
    g_autofree char *path = g_build_filename(cluster, PID_FILE, NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL)
               ? g_strdup_printf("/proc/%d/cwd", ABS((int)g_ascii_strtoll(text, NULL, 10)))
               : NULL;
}

/*
 * PostgreSQL believes its pid file while any process of its user has that number, as a zombie has,
 * or another PostgreSQL after a reboot. Only one that works in this cluster is to be believed.
 */
static void drop_stale_claim(const Launch *launch)
{
    int cluster_fd = launch->process->cluster_fd;
    struct stat ours;
    struct stat theirs;
    if (launch->claimant_directory == NULL || fstat(cluster_fd, &ours) != 0) {
        return;
    }
    if (stat(launch->claimant_directory, &theirs) != 0 || theirs.st_dev != ours.st_dev ||
        theirs.st_ino != ours.st_ino) {
        unlinkat(cluster_fd, PID_FILE, 0);
        unlinkat(cluster_fd, SOCKET_LOCK_FILE, 0);
    }
}

/* Between fork and exec, where only system calls are safe. */
static void prepare_child(gpointer data)
{
    const Launch *launch = data;
    const PostgresProcess *process = launch->process;
    sigset_t no_signals;
    sigemptyset(&no_signals);
    sigprocmask(SIG_SETMASK, &no_signals, NULL);

    /* In its own session Ctrl-C does not reach it, and the server can finish its requests first. */
    bool is_ready = setsid() >= 0 && fcntl(process->lock_fd, F_SETFD, 0) == 0 &&
                    fcntl(process->cluster_fd, F_SETFD, 0) == 0;
    if (is_ready && geteuid() != process->uid) {
        is_ready =
            setgroups(0, NULL) == 0 && setgid(process->gid) == 0 && setuid(process->uid) == 0;
    }
    if (!is_ready || prctl(PR_SET_PDEATHSIG, SIGINT) != 0 || getppid() != launch->parent) {
        static const char complaint[] = "could not become PostgreSQL's user\n";
        G_GNUC_UNUSED ssize_t count = write(STDERR_FILENO, complaint, sizeof complaint - 1);
        _exit(EXIT_COULD_NOT_RUN);
    }
    drop_stale_claim(launch);
}

bool postgres_launch(PostgresProcess *process, const char *program, const char *options,
                     GError **error)
{
    g_autofree char *directory = postgres_cluster_path(process);
    g_autofree char *line = g_strdup_printf("%s -D %s %s", program, directory, options);
    g_auto(GStrv) arguments = g_strsplit(line, " ", -1);
    g_free(arguments[0]);
    arguments[0] = g_build_filename(process->bin_dir, program, NULL);

    g_autofree char *claimant = claimant_directory(directory);
    Launch launch = {.process = process, .parent = getpid(), .claimant_directory = claimant};
    g_autoptr(GError) trouble = NULL;
    if (!g_spawn_async_with_fds("/", arguments, NULL, G_SPAWN_DO_NOT_REAP_CHILD, prepare_child,
                                &launch, &process->pid, -1, process->log_fd, process->log_fd,
                                &trouble)) {
        return error_fail(error, ERROR_UNAVAILABLE, "could not start %s: %s", program,
                          trouble->message);
    }
    return true;
}

bool postgres_wait(PostgresProcess *process)
{
    int status = 0;
    pid_t ended = 0;
    do {
        ended = waitpid(process->pid, &status, 0);
    } while (ended < 0 && errno == EINTR);
    process->pid = 0;
    return ended > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

bool postgres_is_running(PostgresProcess *process)
{
    if (process->pid != 0 && waitpid(process->pid, NULL, WNOHANG) != 0) {
        process->pid = 0;
    }
    return process->pid != 0;
}
