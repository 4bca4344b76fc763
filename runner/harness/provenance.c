/* Where and on what code a run was made, found without asking. */
#include "harness.h"

#include "gemmwatch/core.h"
#include "gemmwatch/text.h"

#include <string.h>
#include <sys/utsname.h>

/* Enough to reach the last commit that was measured. */
#define ANCESTRY_COMMITS "200"

/* Its output, trimmed; NULL if git is absent or fails. `arguments` are separated by spaces. */
static char *git(const char *arguments)
{
    g_autofree char *command = g_strconcat("git ", arguments, NULL);
    g_auto(GStrv) words = g_strsplit(command, " ", -1);
    g_autofree char *output = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                      NULL, &output, NULL, &status, NULL) ||
        status != 0) {
        return NULL;
    }
    return g_utf8_make_valid(g_strstrip(output), -1);
}

/* Merge requests come first: a fork's own "main" must not pass for ours. */
static char *branch_from_ci(void)
{
    static const char *const variables[][2] = {
        {"CI_MERGE_REQUEST_IID", "merge-request/"},
        {"CI_COMMIT_REF_NAME", ""},
        {"GITHUB_REF_NAME", ""}, /* "12/merge" for a pull request */
        {"BRANCH_NAME", ""},     /* Jenkins; "PR-12" for a pull request */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *value = g_getenv(variables[i][0]);
        if (value != NULL && value[0] != '\0') {
            return g_strconcat(variables[i][1], value, NULL);
        }
    }
    return NULL;
}

static char *main_branch_containing_head(void)
{
    static const char *const branches[] = {"main", "master", "develop"};
    static const char *const places[] = {"refs/heads", "refs/remotes/origin"};
    for (size_t i = 0; i < G_N_ELEMENTS(branches); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(places); j++) {
            g_autofree char *arguments =
                g_strdup_printf("merge-base --is-ancestor HEAD %s/%s", places[j], branches[i]);
            g_autofree char *answer = git(arguments);
            if (answer != NULL) {
                return g_strdup(branches[i]);
            }
        }
    }
    return NULL;
}

/* Never NULL: no branch means main, and an unknown commit must not enter main's history. */
static char *current_branch(void)
{
    char *branch = git("symbolic-ref --quiet --short HEAD");
    branch = branch != NULL ? branch : branch_from_ci();
    branch = branch != NULL ? branch : main_branch_containing_head();
    return branch != NULL ? branch : g_strdup("detached");
}

void provenance_record(Run *run)
{
    run->time_us = g_get_real_time();
    text_replace(&run->node, g_get_host_name());
    fields_set_text(&run->env, "gemmwatch", GEMMWATCH_VERSION);
    struct utsname system;
    if (uname(&system) == 0) {
        fields_set_text(&run->env, "kernel", system.release);
    }

    run->commit = git("rev-parse --verify HEAD");
    if (run->commit != NULL) {
        g_autofree char *changes =
            git("--no-optional-locks status --porcelain --untracked-files=no");
        run->dirty = changes != NULL && changes[0] != '\0';
        run->branch = current_branch();
    }
}

void provenance_add_ancestry(Run *run)
{
    /* Only hex digits are handed to git: the commit may have come from a file. */
    if (run->commit == NULL || run->ancestry->len > 0 ||
        run->commit[strspn(run->commit, "0123456789abcdef")] != '\0') {
        return;
    }
    g_autofree char *arguments = g_strdup_printf(
        "rev-list --first-parent --max-count=" ANCESTRY_COMMITS " %s --", run->commit);
    g_autofree char *output = git(arguments);
    g_auto(GStrv) commits = g_strsplit(output != NULL ? output : "", "\n", -1);
    if (commits[0] == NULL || !g_str_has_prefix(commits[0], run->commit)) {
        return;
    }

    /* In full, as its descendants' ancestries will spell it. */
    text_replace(&run->commit, commits[0]);
    for (char **ancestor = commits + 1; *ancestor != NULL; ancestor++) {
        g_ptr_array_add(run->ancestry, g_strdup(*ancestor));
    }
}
