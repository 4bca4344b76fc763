/* The processes of the private PostgreSQL. */
#ifndef SERVER_DB_POSTGRES_PROCESS_H
#define SERVER_DB_POSTGRES_PROCESS_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    char *bin_dir;
    int lock_fd;
    int log_fd;
    int cluster_fd;
    uid_t uid;
    gid_t gid;
    pid_t pid; /* 0 unless running */
} PostgresProcess;

/*
 * PostgreSQL reaches its directory through a descriptor that it inherits. That path is short enough
 * for a socket, and works where the real one does not: under root's home, after dropping root.
 */
char *postgres_cluster_path(const PostgresProcess *process);

/* Starts one of PostgreSQL's programs on the cluster. `options` are separated by spaces. */
bool postgres_launch(PostgresProcess *process, const char *program, const char *options,
                     GError **error);

/* Whether it succeeded. */
bool postgres_wait(PostgresProcess *process);
bool postgres_is_running(PostgresProcess *process);

/* The options that start the server with our settings, less those that its owner has chosen. */
char *postgres_server_options(PostgresProcess *process);

#endif
