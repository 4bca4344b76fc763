#include "gemmwatch/commit.h"

#include "gemmwatch/run.h"
#include "gemmwatch/text.h"

#include <string.h>

#define HEX_LETTERS "abcdef"
#define HEX_DIGITS "0123456789" HEX_LETTERS

enum {
    SHA1_DIGITS = 40,
    SHA256_DIGITS = 64,
};

bool commit_abbreviates(const char *short_commit, const char *long_commit)
{
    return strlen(short_commit) >= COMMIT_ABBREVIATION_MIN &&
           g_str_has_prefix(long_commit, short_commit) &&
           short_commit[strspn(short_commit, HEX_DIGITS)] == '\0';
}

static bool is_spelled_out_by(const char *commit, const char *hash)
{
    if (commit == NULL || hash == NULL || !commit_abbreviates(commit, hash)) {
        return false;
    }
    size_t digits = strspn(hash, HEX_DIGITS);
    return hash[digits] == '\0' && (digits == SHA1_DIGITS || digits == SHA256_DIGITS ||
                                    strpbrk(commit, HEX_LETTERS) != NULL);
}

bool commit_is_same(const char *left, const char *right)
{
    return g_strcmp0(left, right) == 0 || is_spelled_out_by(left, right) ||
           is_spelled_out_by(right, left);
}

static int alphabetically(const void *left, const void *right)
{
    return strcmp((*(Run *const *)left)->commit, (*(Run *const *)right)->commit);
}

void commits_spell_alike(const GPtrArray *runs)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++) {
        if (((const Run *)runs->pdata[i])->commit != NULL) {
            g_ptr_array_add(sorted, runs->pdata[i]);
        }
    }

    /* An abbreviation sorts just before what it abbreviates. */
    g_ptr_array_sort(sorted, alphabetically);
    for (guint i = sorted->len; i-- > 1;) {
        Run *run = sorted->pdata[i - 1];
        const char *next = ((const Run *)sorted->pdata[i])->commit;
        if (!g_str_equal(run->commit, next) && is_spelled_out_by(run->commit, next)) {
            text_replace(&run->commit, next);
        }
    }
}
