#include "scratch.h"

#include "gemmwatch/error.h"

#include <sys/wait.h>
#include <unistd.h>

/*
 * It waits for its input to close, which happens even if we are killed outright. The last line
 * names the process group that was still running then, if any.
 */
static char cleaner[] =
    "group=; while read -r line; do group=$line; done; "
    "[ -z \"$group\" ] || kill -s KILL -- \"-$group\" 2>/dev/null; "
    "chmod -R u+w \"$1\"; rm -rf \"$1\" || { sleep 1; rm -rf \"$1\"; }; "
    "[ -z \"$3\" ] || git -C \"$3\" worktree remove --force --force \"$2\" 2>/dev/null";

/* A signal to our process group must not reach it. */
static void leave_group(G_GNUC_UNUSED gpointer data)
{
    setsid();
}

Scratch *scratch_new(const Checkout *checkout, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    g_autofree char *made = g_dir_make_tmp("gemmwatch-XXXXXX", &trouble);
    g_autofree char *directory = made != NULL ? realpath(made, NULL) : NULL;
    g_autofree char *worktree =
        directory != NULL ? g_build_filename(directory, "baseline", NULL) : NULL;
    char *arguments[] = {"/bin/sh", "-c", cleaner, "sh", directory, worktree, checkout->root, NULL};
    Scratch scratch = {0};
    if (directory == NULL ||
        !g_spawn_async_with_pipes("/", arguments, checkout->git.environment,
                                  G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, leave_group,
                                  NULL, &scratch.cleaner, &scratch.cleaner_fd, NULL, NULL,
                                  &trouble)) {
        error_set(error, ERROR_UNAVAILABLE, "could not make a temporary directory: %s",
                  trouble != NULL ? trouble->message : made);
        return NULL;
    }
    scratch.directory = g_steal_pointer(&directory);
    scratch.worktree = g_steal_pointer(&worktree);
    return g_memdup2(&scratch, sizeof scratch);
}

void scratch_free(Scratch *scratch)
{
    close(scratch->cleaner_fd);
    waitpid(scratch->cleaner, NULL, 0);
    g_free(scratch->directory);
    g_free(scratch->worktree);
    g_free(scratch);
}
