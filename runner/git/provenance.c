#include "provenance.h"

#include "gemmwatch/commit.h"
#include "gemmwatch/core.h"
#include "gemmwatch/text.h"

#include <string.h>
#include <sys/utsname.h>

enum {
    HASH_MIN_DIGITS = 4
};

static bool is_hash(const char *commit)
{
    return commit != NULL && strlen(commit) >= HASH_MIN_DIGITS &&
           commit[strspn(commit, "0123456789abcdef")] == '\0';
}

char *provenance_find_commit(const Checkout *checkout, const Run *run)
{
    g_autofree char *found = checkout->head != NULL && is_hash(run->commit)
                                 ? git_find_commit(&checkout->git, run->commit)
                                 : NULL;
    return found != NULL && g_str_has_prefix(found, run->commit) ? g_steal_pointer(&found) : NULL;
}

static bool is_long_lived(const Checkout *checkout, const char *branch)
{
    g_autoptr(GPtrArray) names = checkout_long_lived(checkout);
    return branch != NULL && text_list_contains(names, branch);
}

bool provenance_is_long_lived(const Checkout *checkout, const Run *run)
{
    return run->target_branch != NULL ? g_strcmp0(run->target_branch, run->branch) == 0
                                      : is_long_lived(checkout, run->branch);
}

/* Where there is no such branch to look at, only signs that this is other work refute a claim. */
static bool is_believed(Checkout *checkout, const char *branch, const char *commit)
{
    const Ci *ci = &checkout->ci;
    if (!ci->is_pull_request && g_strcmp0(ci->branch, branch) == 0 && ci->commit != NULL &&
        commit_is_same(ci->commit, commit)) {
        return true;
    }
    Holding holding = checkout->head != NULL && commit != NULL
                          ? checkout_holds(checkout, branch, commit)
                          : HOLDS_UNKNOWN;
    bool is_other_work = ci->is_pull_request || ci->commit != NULL ||
                         (checkout->branch != NULL && !is_long_lived(checkout, checkout->branch));
    bool matters = is_long_lived(checkout, branch) || g_strcmp0(branch, ci->target_branch) == 0;
    return holding == HOLDS || (holding == HOLDS_UNKNOWN && !(is_other_work && matters));
}

static char *branch_holding(Checkout *checkout, const char *commit)
{
    g_autoptr(GPtrArray) names = checkout_long_lived(checkout);
    if (checkout->branch != NULL) {
        g_ptr_array_add(names, checkout->branch);
    }
    for (guint i = 0; i < names->len; i++) {
        if (checkout_holds(checkout, names->pdata[i], commit) == HOLDS) {
            return g_strdup(names->pdata[i]);
        }
    }
    return NULL;
}

/* `commit` is NULL where there is no checkout to tell it. */
static char *find_branch(Checkout *checkout, const char *commit)
{
    const Ci *ci = &checkout->ci;
    bool is_head = g_strcmp0(commit, checkout->head) == 0;

    /* A job that resets a new repository to some topic finds itself on master. */
    bool is_doubted = ci->kind != CI_NONE && is_long_lived(checkout, checkout->branch);
    if (is_head && !ci->is_pull_request && checkout->branch != NULL &&
        (!is_doubted || is_believed(checkout, checkout->branch, commit))) {
        return g_strdup(checkout->branch);
    }
    if (is_head && ci->branch != NULL &&
        (ci->is_pull_request ||
         is_believed(checkout, ci->branch, commit != NULL ? commit : ci->commit))) {
        return g_strdup(ci->branch);
    }
    char *holder = commit != NULL ? branch_holding(checkout, commit) : NULL;
    if (ci->is_pull_request && !is_long_lived(checkout, holder)) {
        text_replace(&holder, ci->branch);
    }
    bool is_under_git = commit != NULL || checkout->is_refused;
    return holder != NULL || !is_under_git ? holder : g_strdup(BRANCH_DETACHED);
}

static void settle_branch(Checkout *checkout, const char *commit, Run *run)
{
    const Ci *ci = &checkout->ci;
    if (run->branch == NULL) {
        run->branch = find_branch(checkout, commit);
    } else if (!is_believed(checkout, run->branch, commit != NULL ? commit : ci->commit)) {
        g_autofree char *claimed = g_steal_pointer(&run->branch);
        bool is_topic = checkout->branch != NULL && !is_long_lived(checkout, checkout->branch);
        run->branch = ci->is_pull_request ? g_strdup(ci->branch)
                      : is_topic && g_strcmp0(commit, checkout->head) == 0
                          ? g_strdup(checkout->branch)
                          : g_strdup(BRANCH_DETACHED);
        text_list_add_once(checkout->warnings,
                           "this commit is not on %s, by first parents, so it is recorded as on %s",
                           claimed, run->branch);
        if (run->target_branch == NULL && ci->target_branch == NULL &&
            is_long_lived(checkout, claimed)) {
            run->target_branch = g_steal_pointer(&claimed);
        }
    }
    if (run->target_branch == NULL && ci->is_pull_request &&
        !is_long_lived(checkout, run->branch)) {
        run->target_branch = g_strdup(ci->target_branch);
    }
    if (run->target_branch == NULL && ci->is_protected && g_strcmp0(run->branch, ci->branch) == 0) {
        run->target_branch = g_strdup(run->branch);
    }
    if (run->default_branch == NULL) {
        run->default_branch = g_strdup(checkout->default_branch != NULL ? checkout->default_branch
                                                                        : ci->default_branch);
    }
}

static void add_ancestry(Checkout *checkout, const char *commit, Run *run)
{
    bool is_topic = !provenance_is_long_lived(checkout, run);
    g_autofree char *base =
        is_topic ? checkout_merge_base(checkout, commit, run->target_branch) : NULL;
    checkout_list_ancestry(checkout, commit, run->ancestry);
    if (run->merge_base == NULL && g_strcmp0(base, commit) != 0) {
        run->merge_base = g_strdup(base);
    }
    run->shallow |= is_topic && base == NULL && checkout->is_shallow;
}

void provenance_complete(Checkout *checkout, Run *run)
{
    const Ci *ci = &checkout->ci;
    if (run->commit == NULL) {
        bool takes_ci_commit = checkout->head == NULL && !ci->is_pull_request;
        run->commit = g_strdup(takes_ci_commit ? ci->commit : checkout->head);
    }

    /* A name of the user's own, such as a build number, stands for what is checked out. */
    g_autofree char *commit = provenance_find_commit(checkout, run);
    settle_branch(checkout, commit != NULL ? commit : checkout->head, run);
    run->dirty |= checkout->is_modified;
    if (commit != NULL && run->ancestry->len == 0) {
        text_replace(&run->commit, commit); /* in full, as its descendants will spell it */
        add_ancestry(checkout, commit, run);
    }
    bool is_cut_off = checkout->is_refused || (commit == NULL && ci->is_pull_request);
    run->shallow |= is_cut_off && run->ancestry->len == 0;
}

void provenance_add_node(Run *run)
{
    run->time_us = g_get_real_time();
    if (run->node == NULL && run->nodes->len == 0) {
        run->node = g_strdup(g_get_host_name());
    }
    fields_set_text(&run->env, ENV_VERSION, GEMMWATCH_VERSION);
    struct utsname system;
    if (fields_find(&run->env, "kernel") == NULL && uname(&system) == 0) {
        fields_set_text(&run->env, "kernel", system.release);
    }
}
