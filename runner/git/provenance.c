#include "provenance.h"

#include "gemmwatch/commit.h"
#include "gemmwatch/core.h"
#include "gemmwatch/text.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

/* Its presence shows that this code has already worked out a run's provenance. */
#define ENV_VERSION "gemmwatch"

enum {
    HASH_MIN_DIGITS = 4,
    CLOCK_SKEW_S = 60,
};

static bool is_hash(const char *commit)
{
    return commit != NULL && strlen(commit) >= HASH_MIN_DIGITS &&
           commit[strspn(commit, "0123456789abcdef")] == '\0';
}

/* The whole hash of the run's commit, if the checkout has it. */
static char *find_commit(const Checkout *checkout, const Run *run)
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
    bool is_other_work = ci->is_pull_request ||
                         (ci->commit != NULL && !commit_is_same(ci->commit, commit)) ||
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
    if (is_head && !ci->is_pull_request && checkout->branch != NULL &&
        (ci->kind == CI_NONE || !is_long_lived(checkout, checkout->branch) ||
         is_believed(checkout, checkout->branch, commit))) {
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
                           "this commit is not on %s, so it is recorded as on %s", claimed,
                           run->branch);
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

/* A branch that has merged its target is judged from that merge, and not from where it began. */
static void add_ancestry(Checkout *checkout, const char *commit, Run *run)
{
    bool is_topic = !provenance_is_long_lived(checkout, run);
    g_autofree char *base =
        is_topic ? checkout_merge_base(checkout, commit, run->target_branch) : NULL;
    checkout_list_ancestry(checkout, commit, run->ancestry);
    if (base != NULL && !g_str_equal(base, commit) && !text_list_contains(run->ancestry, base)) {
        g_ptr_array_set_size(run->ancestry, 0);
        g_ptr_array_add(run->ancestry, g_strdup(base));
        checkout_list_ancestry(checkout, base, run->ancestry);
    }
    run->shallow |= is_topic && base == NULL && checkout_is_shallow(checkout);
}

void provenance_complete(Checkout *checkout, Run *run)
{
    const Ci *ci = &checkout->ci;
    if (run->commit == NULL) {
        bool takes_ci_commit = checkout->head == NULL && !ci->is_pull_request;
        run->commit = g_strdup(takes_ci_commit ? ci->commit : checkout->head);
    }

    /* A name of the user's own, such as a build number, stands for what is checked out. */
    g_autofree char *commit = find_commit(checkout, run);
    settle_branch(checkout, commit != NULL ? commit : checkout->head, run);
    run->dirty |= checkout->is_modified;
    if (commit != NULL && run->ancestry->len == 0) {
        text_replace(&run->commit, commit); /* in full, as its descendants will spell it */
        add_ancestry(checkout, commit, run);
    }
    bool is_cut_off = checkout->is_refused || (commit == NULL && ci->is_pull_request);
    run->shallow |= is_cut_off && run->ancestry->len == 0;
}

/* When the oldest code that this checkout's results could be of was committed. */
static int64_t earliest_us(Checkout *checkout)
{
    g_autofree char *base = is_long_lived(checkout, checkout->branch)
                                ? g_strdup(checkout->head)
                                : checkout_merge_base(checkout, checkout->head, NULL);
    g_autofree char *text = base != NULL
                                ? git_ask(&checkout->git, NULL, "show", "--no-patch",
                                          "--no-show-signature", "--format=%ct", base, NULL)
                                : NULL;
    int64_t seconds = 0;
    return text != NULL && text_to_integer(text, 0, G_MAXUINT32, &seconds)
               ? (seconds - CLOCK_SKEW_S) * G_USEC_PER_SEC
               : INT64_MIN;
}

/*
 * Results that name no commit are taken to be of the checkout, unless they are older than its
 * code. A file from elsewhere is given no commit where it would join the main history anyway.
 */
static bool may_be_of_checkout(Checkout *checkout, const Source *source, const Run *run)
{
    struct stat file;
    bool is_file = stat(source->path, &file) == 0 && S_ISREG(file.st_mode);
    int64_t made_us = is_file ? file.st_mtime * G_USEC_PER_SEC : INT64_MAX;
    made_us = run->time_us != RUN_TIME_NONE ? run->time_us + G_TIME_SPAN_DAY : made_us;
    if (checkout->head == NULL || checkout->ci.kind != CI_NONE) {
        return true;
    }
    g_autofree char *path = is_file ? realpath(source->path, NULL) : NULL;
    g_autofree char *inside = g_strconcat(checkout->root, "/", NULL);
    g_autoptr(GPtrArray) names = checkout_long_lived(checkout);
    bool is_main = g_strcmp0(checkout->branch, names->pdata[0]) == 0 ||
                   (checkout->default_branch == NULL && g_strcmp0(checkout->branch, "master") == 0);
    return made_us >= earliest_us(checkout) &&
           (path == NULL || g_str_has_prefix(path, inside) || !is_main || checkout->is_modified);
}

static bool is_of_checkout(Checkout *checkout, const Source *source, const Run *run)
{
    if (run->commit == NULL) {
        return may_be_of_checkout(checkout, source, run);
    }

    /* A pull request's job may well name a commit that its shallow clone lacks. */
    g_autofree char *commit = find_commit(checkout, run);
    return commit != NULL || checkout->ci.is_pull_request ||
           (source->states_commit && (checkout->is_refused || !is_hash(run->commit)));
}

void provenance_complete_imported(Checkout *checkout, const Source *source, Run *run)
{
    bool is_complete = fields_find(&run->env, ENV_VERSION) != NULL && !source->states_commit &&
                       !source->states_branch;
    if (run->origin != ORIGIN_MEASURED || is_complete || !is_of_checkout(checkout, source, run)) {
        return;
    }

    /* The state of the tree says nothing of a commit that is not the one checked out. */
    bool was_dirty = run->dirty;
    provenance_complete(checkout, run);
    g_autofree char *commit = find_commit(checkout, run);
    run->dirty = commit != NULL && !g_str_equal(commit, checkout->head) ? was_dirty : run->dirty;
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
