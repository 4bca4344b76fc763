/* The secrets by which the ranks of one user know each other. */
#ifndef RUNNER_HARNESS_RANK_KEYS_H
#define RUNNER_HARNESS_RANK_KEYS_H

#include <glib.h>

#define RANK_KEY_VARIABLE "GEMMWATCH_RANK_KEY"

/*
 * RANK_KEY_VARIABLE alone, if it is set. Otherwise all that the ranks may have in common, of which
 * one is enough: a file in the user's home, the server's token, and Open MPI's key for the job.
 * Gives char *.
 */
GPtrArray *rank_keys_find(GError **error);

#endif
