#include "private_postgres.h"

#include "gemmwatch/error.h"
#include "postgres_programs.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <libpq-fe.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CLUSTER_NAME "postgres"
#define UNFINISHED_CLUSTER_NAME "postgres.new"
#define LOG_NAME "postgres.log"

enum {
    POLL_INTERVAL_US = 10000,
    LOCK_WAIT_S = 10,
    LOG_TAIL_BYTES = 600,
    EXIT_COULD_NOT_RUN = 127,
};

struct PrivatePostgres {
    char *data_dir;
    char *bin_dir;
    char *url;
    int lock_fd;
    int log_fd;
    int cluster_fd;
    uid_t uid;
    gid_t gid;
    pid_t pid; /* 0 unless running */
};

static bool fail_on_path(const char *doing, const char *path, GError **error)
{
    return error_invalid(error, "could not %s %s: %s; choose another place with --data-dir", doing,
                         path, g_strerror(errno));
}

static char *path_in(const PrivatePostgres *postgres, const char *name)
{
    return g_build_filename(postgres->data_dir, name, NULL);
}

/*
 * PostgreSQL reaches its directory through a descriptor that it inherits. That path is short enough
 * for a socket, and works where the real one does not: under root's home, after dropping root.
 */
static char *cluster_path(const PrivatePostgres *postgres)
{
    return g_strdup_printf("/proc/self/fd/%d", postgres->cluster_fd);
}

static bool fail_with_log(const PrivatePostgres *postgres, const char *problem, GError **error)
{
    char tail[LOG_TAIL_BYTES + 1] = {0};
    off_t size_bytes = lseek(postgres->log_fd, 0, SEEK_END);
    ssize_t count =
        pread(postgres->log_fd, tail, LOG_TAIL_BYTES, MAX(size_bytes - LOG_TAIL_BYTES, 0));
    return error_fail(error, ERROR_UNAVAILABLE, "%s; %s/" LOG_NAME " ends:\n%s", problem,
                      postgres->data_dir, count > 0 ? g_strchomp(tail) : "");
}

/*
 * PostgreSQL inherits the lock. After a server is killed, the next one thus waits for the orphan to
 * finish shutting down, which the parent-death signal makes it do.
 */
static bool lock_data_dir(PrivatePostgres *postgres, GError **error)
{
    g_autofree char *lock_path = path_in(postgres, "lock");
    g_autofree char *log_path = path_in(postgres, LOG_NAME);
    if (g_mkdir_with_parents(postgres->data_dir, 0700) != 0) {
        return fail_on_path("create", postgres->data_dir, error);
    }
    postgres->lock_fd = open(lock_path, O_RDWR | O_CREAT, 0600);
    postgres->log_fd = open(log_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (postgres->lock_fd < 0 || postgres->log_fd < 0) {
        return fail_on_path("write in", postgres->data_dir, error);
    }
    gint64 deadline_us = g_get_monotonic_time() + (gint64)LOCK_WAIT_S * G_USEC_PER_SEC;
    while (flock(postgres->lock_fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK) {
            return fail_on_path("lock", lock_path, error);
        }
        if (g_get_monotonic_time() > deadline_us) {
            return error_fail(error, ERROR_UNAVAILABLE,
                              "another gemmwatchd is using %s; stop it, or choose another "
                              "--data-dir",
                              postgres->data_dir);
        }
        g_usleep(POLL_INTERVAL_US);
    }
    return true;
}

/* PostgreSQL refuses to run as root. */
static bool choose_account(PrivatePostgres *postgres, const char *cluster_dir, GError **error)
{
    postgres->uid = geteuid();
    postgres->gid = getegid();
    if (postgres->uid != 0) {
        return true;
    }
    struct stat existing;
    if (stat(cluster_dir, &existing) == 0 && existing.st_uid != 0) {
        postgres->uid = existing.st_uid;
        postgres->gid = existing.st_gid;
        return true;
    }
    const struct passwd *account = getpwnam("postgres");
    account = account != NULL ? account : getpwnam("nobody");
    if (account == NULL) {
        return error_fail(error, ERROR_UNAVAILABLE,
                          "PostgreSQL cannot run as root, and there is no user postgres or nobody");
    }
    postgres->uid = account->pw_uid;
    postgres->gid = account->pw_gid;
    return true;
}

static G_NORETURN void become(const PrivatePostgres *postgres, char **arguments, pid_t parent)
{
    sigset_t no_signals;
    sigemptyset(&no_signals);
    sigprocmask(SIG_SETMASK, &no_signals, NULL);
    dup2(postgres->log_fd, STDOUT_FILENO);
    dup2(postgres->log_fd, STDERR_FILENO);

    /* In its own session Ctrl-C does not reach it, and the server can finish its requests first. */
    bool is_ready = setsid() >= 0 && chdir("/") == 0 && freopen("/dev/null", "r", stdin) != NULL;
    if (is_ready && geteuid() != postgres->uid) {
        is_ready =
            setgroups(0, NULL) == 0 && setgid(postgres->gid) == 0 && setuid(postgres->uid) == 0;
    }
    if (is_ready && prctl(PR_SET_PDEATHSIG, SIGINT) == 0 && getppid() == parent) {
        execv(arguments[0], arguments);
    }
    perror(arguments[0]);
    _exit(EXIT_COULD_NOT_RUN);
}

/* `options` are separated by spaces. */
static bool launch(PrivatePostgres *postgres, const char *program, const char *options,
                   GError **error)
{
    g_autofree char *directory = cluster_path(postgres);
    g_autofree char *line = g_strdup_printf("%s -D %s %s", program, directory, options);
    g_auto(GStrv) arguments = g_strsplit(line, " ", -1);
    g_free(arguments[0]);
    arguments[0] = g_build_filename(postgres->bin_dir, program, NULL);

    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        become(postgres, arguments, parent);
    }
    if (child < 0) {
        return error_fail(error, ERROR_UNAVAILABLE, "could not start %s: %s", program,
                          g_strerror(errno));
    }
    postgres->pid = child;
    return true;
}

static bool wait_for_exit(PrivatePostgres *postgres)
{
    int status = 0;
    pid_t ended = 0;
    do {
        ended = waitpid(postgres->pid, &status, 0);
    } while (ended < 0 && errno == EINTR);
    postgres->pid = 0;
    return ended > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

static bool open_cluster(PrivatePostgres *postgres, const char *directory, GError **error)
{
    postgres->cluster_fd = open(directory, O_RDONLY | O_DIRECTORY);
    return postgres->cluster_fd >= 0 || fail_on_path("open", directory, error);
}

/* Made under another name, so that an interrupted first start is not mistaken for a database. */
static bool create_cluster(PrivatePostgres *postgres, const char *cluster_dir, GError **error)
{
    g_autofree char *unfinished_dir = path_in(postgres, UNFINISHED_CLUSTER_NAME ".XXXXXX");
    if (g_mkdtemp(unfinished_dir) == NULL ||
        chown(unfinished_dir, postgres->uid, postgres->gid) != 0) {
        return fail_on_path("create", unfinished_dir, error);
    }
    if (!open_cluster(postgres, unfinished_dir, error) ||
        !launch(postgres, "initdb", "-U gemmwatch -A trust -E UTF8 --locale=C", error)) {
        return false;
    }
    if (!wait_for_exit(postgres)) {
        return fail_with_log(postgres, "initdb could not create the private database", error);
    }
    return rename(unfinished_dir, cluster_dir) == 0 || fail_on_path("create", cluster_dir, error);
}

bool private_postgres_check(PrivatePostgres *postgres, GError **error)
{
    if (postgres->pid != 0 && waitpid(postgres->pid, NULL, WNOHANG) == 0) {
        return true;
    }
    postgres->pid = 0;
    return fail_with_log(postgres, "the private PostgreSQL stopped", error);
}

/* Anyone who reaches the socket is trusted, so it lies in the cluster's own 0700 directory. */
static bool start_cluster(PrivatePostgres *postgres, GError **error)
{
    g_autofree char *directory = cluster_path(postgres);
    g_autofree char *options = g_strdup_printf(
        "-k %s -p 5432 -c listen_addresses= -c jit=off -c checkpoint_timeout=30min", directory);
    postgres->url = g_strdup_printf(
        "host=%s hostaddr='' port=5432 user=gemmwatch dbname=postgres options=''", directory);
    if (!launch(postgres, "postgres", options, error)) {
        return false;
    }

    /* No deadline: recovery after a crash takes as long as it takes. */
    while (PQping(postgres->url) != PQPING_OK) {
        if (!private_postgres_check(postgres, error)) {
            return false;
        }
        g_usleep(POLL_INTERVAL_US);
    }
    return true;
}

PrivatePostgres *private_postgres_start(const char *data_dir, GError **error)
{
    g_autoptr(PrivatePostgres) postgres = g_new0(PrivatePostgres, 1);
    postgres->data_dir = g_canonicalize_filename(data_dir, NULL);
    postgres->lock_fd = postgres->log_fd = postgres->cluster_fd = -1;
    g_autofree char *cluster_dir = path_in(postgres, CLUSTER_NAME);
    if (!lock_data_dir(postgres, error) || !choose_account(postgres, cluster_dir, error)) {
        return NULL;
    }
    postgres->bin_dir = postgres_programs_find(cluster_dir, error);
    if (postgres->bin_dir == NULL) {
        return NULL;
    }
    bool is_open = g_file_test(cluster_dir, G_FILE_TEST_EXISTS)
                       ? open_cluster(postgres, cluster_dir, error)
                       : create_cluster(postgres, cluster_dir, error);
    return is_open && start_cluster(postgres, error) ? g_steal_pointer(&postgres) : NULL;
}

const char *private_postgres_url(const PrivatePostgres *postgres)
{
    return postgres->url;
}

void private_postgres_stop(PrivatePostgres *postgres)
{
    if (postgres->pid != 0) {
        kill(postgres->pid, SIGINT); /* its "fast" shutdown */
        wait_for_exit(postgres);
    }
    const int descriptors[] = {postgres->cluster_fd, postgres->log_fd, postgres->lock_fd};
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++) {
        if (descriptors[i] >= 0) {
            close(descriptors[i]);
        }
    }
    g_free(postgres->data_dir);
    g_free(postgres->bin_dir);
    g_free(postgres->url);
    g_free(postgres);
}
