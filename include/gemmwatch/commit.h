/* The ways in which one commit may be spelled. */
#ifndef GEMMWATCH_COMMIT_H
#define GEMMWATCH_COMMIT_H

#include <glib.h>
#include <stdbool.h>

/* git's shortest default abbreviation. */
enum {
    COMMIT_ABBREVIATION_MIN = 7
};

/* In a search, seven hex digits or more stand for any commit that starts with them. */
bool commit_abbreviates(const char *short_commit, const char *long_commit);

/*
 * Equal, or one abbreviates the other; either may be NULL. A decimal number abbreviates only a
 * whole hash, since builds 2026011 and 20260112 are two. The schema has the same function.
 */
bool commit_is_same(const char *left, const char *right);

/* Gives each Run the longest spelling of its commit that any of them has. */
void commits_spell_alike(const GPtrArray *runs);

#endif
