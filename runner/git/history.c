/* Places a commit in a checkout's history, fetching what a shallow or stale clone lacks. */
#include "checkout.h"

#include "gemmwatch/text.h"

#include <string.h>

#define PARENT_PREFIX "parent "

/* Enough to reach the last commit that was measured. */
enum {
    ANCESTRY_COMMITS = 200
};

/* `depth` is an option such as --unshallow. */
static bool fetch(Checkout *checkout, const char *depth, const char *refspec)
{
    g_autofree char *said =
        git_ask(&checkout->git, NULL, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules",
                "--no-write-fetch-head", depth, "--", checkout->remote, refspec, NULL);
    checkout_read_refs(checkout);
    return said != NULL;
}

static char *refspec_of(const char *branch)
{
    return g_strdup_printf("+refs/heads/%s:" ORIGIN_PREFIX "%s", branch, branch);
}

static bool is_first_try(Checkout *checkout, const char *name)
{
    bool is_first = !text_list_contains(checkout->fetched, name);
    text_list_add_once(checkout->fetched, "%s", name);
    return is_first;
}

/* Gives whether it was fetched just now. A --depth could cut off history that the clone has. */
static bool refresh(Checkout *checkout, const char *branch)
{
    g_autofree char *refspec = refspec_of(branch);
    return checkout->may_fetch && strpbrk(branch, ":*") == NULL && is_first_try(checkout, branch) &&
           fetch(checkout, "--no-prune", refspec);
}

static void add_ref(const Checkout *checkout, const char *prefix, const char *branch,
                    GPtrArray *refs)
{
    g_autofree char *ref = g_strconcat(prefix, branch, NULL);
    if (g_strv_contains((const char *const *)checkout->refs, ref)) {
        g_ptr_array_add(refs, g_steal_pointer(&ref));
    }
}

/* Any other remote may be somebody's fork. In CI so may a local branch, whatever its name. */
static GPtrArray *refs_of(const Checkout *checkout, const char *branch)
{
    const Ci *ci = &checkout->ci;
    GPtrArray *refs = g_ptr_array_new_with_free_func(g_free);
    add_ref(checkout, ORIGIN_PREFIX, branch, refs);
    add_ref(checkout, "refs/remotes/upstream/", branch, refs);
    bool was_moved = g_strcmp0(branch, checkout->branch) == 0 && ci->commit != NULL;
    if (ci->kind == CI_NONE || (refs->len == 0 && !was_moved)) {
        add_ref(checkout, HEADS_PREFIX, branch, refs);
    }
    return refs;
}

static Holding look_for(const Checkout *checkout, const char *branch, const char *commit)
{
    g_autoptr(GPtrArray) refs = refs_of(checkout, branch);
    for (guint i = 0; i < refs->len; i++) {
        g_autofree char *older = g_strconcat(commit, "^@", NULL);
        g_autofree char *line = git_ask(&checkout->git, NULL, "rev-list", "--first-parent",
                                        refs->pdata[i], "--not", older, "--", NULL);
        if (line != NULL && strstr(line, commit) != NULL) {
            return HOLDS;
        }
    }
    return refs->len > 0 ? HOLDS_NOT : HOLDS_UNKNOWN;
}

static GStrv list_line(const Checkout *checkout, const char *commit)
{
    g_autofree char *limit = g_strdup_printf("--max-count=%d", ANCESTRY_COMMITS);
    return git_list(&checkout->git, "rev-list", "--first-parent", limit, commit, "--", NULL);
}

/* The commit at which a shallow clone ends still names its parents. */
static GPtrArray *stated_parents(const Checkout *checkout, const char *commit)
{
    g_auto(GStrv) lines = git_list(&checkout->git, "cat-file", "commit", commit, NULL);
    GPtrArray *parents = g_ptr_array_new_with_free_func(g_free);
    for (char **line = lines; *line != NULL && **line != '\0'; line++) {
        if (g_str_has_prefix(*line, PARENT_PREFIX)) {
            g_ptr_array_add(parents, g_strdup(*line + strlen(PARENT_PREFIX)));
        }
    }
    return parents;
}

/* The first parent that a line of commits names and the clone lacks, or NULL. */
static char *parent_beyond(const Checkout *checkout, GStrv line)
{
    guint length = g_strv_length(line);
    g_autoptr(GPtrArray) parents = checkout->is_shallow && length > 0 && length < ANCESTRY_COMMITS
                                       ? stated_parents(checkout, line[length - 1])
                                       : NULL;
    return parents != NULL && parents->len > 0 ? g_strdup(parents->pdata[0]) : NULL;
}

/* It comes before a branch is fetched, which then stops where the two meet. */
static bool deepen(Checkout *checkout, const char *commit)
{
    if (!checkout->is_shallow || !is_first_try(checkout, commit)) {
        return false;
    }
    g_auto(GStrv) line = list_line(checkout, commit);
    g_autofree char *beyond = parent_beyond(checkout, line);
    g_autofree char *depth = g_strdup_printf("--deepen=%d", ANCESTRY_COMMITS);
    return beyond != NULL && (fetch(checkout, depth, commit) || fetch(checkout, depth, "HEAD"));
}

Holding checkout_holds(Checkout *checkout, const char *branch, const char *commit)
{
    Holding holding = look_for(checkout, branch, commit);
    if (holding == HOLDS) {
        return holding;
    }
    bool has_more = deepen(checkout, commit);
    has_more |= refresh(checkout, branch);
    return has_more ? look_for(checkout, branch, commit) : holding;
}

void checkout_list_ancestry(Checkout *checkout, const char *commit, GPtrArray *ancestry)
{
    deepen(checkout, commit);
    g_auto(GStrv) line = list_line(checkout, commit);
    for (guint i = 1; i < g_strv_length(line); i++) {
        g_ptr_array_add(ancestry, g_strdup(line[i]));
    }
    char *beyond = parent_beyond(checkout, line);
    if (beyond != NULL) {
        g_ptr_array_add(ancestry, beyond);
    }
}

/* Keeps the later of two commits that are both ancestors of a third. */
static void keep_later(const Checkout *checkout, char **kept, const char *other)
{
    g_autofree char *is_older = *kept != NULL ? git_ask(&checkout->git, NULL, "merge-base",
                                                        "--is-ancestor", *kept, other, NULL)
                                              : NULL;
    if (*kept == NULL || is_older != NULL) {
        text_replace(kept, other);
    }
}

static char *look_for_base(const Checkout *checkout, const char *commit, const GPtrArray *targets,
                           bool takes_revisions)
{
    char *latest = NULL;
    for (guint i = 0; i < targets->len; i++) {
        g_autoptr(GPtrArray) refs = refs_of(checkout, targets->pdata[i]);
        if (refs->len == 0 && takes_revisions) {
            g_ptr_array_add(refs, git_find_commit(&checkout->git, targets->pdata[i]));
        }
        for (guint j = 0; j < refs->len && refs->pdata[j] != NULL; j++) {
            g_autofree char *base =
                git_ask(&checkout->git, NULL, "merge-base", commit, refs->pdata[j], NULL);
            if (base != NULL) {
                keep_later(checkout, &latest, base);
            }
        }
    }
    return latest;
}

/* GitHub checks out the merge of a pull request into its target, which is then the first parent. */
static char *base_of_trial_merge(const Checkout *checkout, const char *commit, const char *target)
{
    const Ci *ci = &checkout->ci;
    if (ci->kind != CI_GITHUB || ci->number == NULL || g_strcmp0(ci->commit, commit) != 0 ||
        g_strcmp0(ci->target_branch, target) != 0 ||
        g_strcmp0(g_getenv("GITHUB_REF_NAME"), ci->branch) != 0) {
        return NULL;
    }
    g_autoptr(GPtrArray) parents = stated_parents(checkout, commit);
    return parents->len == 2 ? git_find_commit(&checkout->git, parents->pdata[0]) : NULL;
}

char *checkout_merge_base(Checkout *checkout, const char *commit, const char *target)
{
    g_autoptr(GPtrArray) targets = checkout_long_lived(checkout);
    if (target != NULL) {
        g_ptr_array_set_size(targets, 0);
        g_ptr_array_add(targets, (char *)target +
                                     (g_str_has_prefix(target, "origin/") ? strlen("origin/") : 0));
    }

    deepen(checkout, commit);

    /* A runner that keeps its workspace has the target as it was when some earlier job ran. */
    for (guint i = 0; i < targets->len; i++) {
        refresh(checkout, targets->pdata[i]);
    }
    char *base = look_for_base(checkout, commit, targets, target != NULL);
    if (base == NULL && checkout->is_shallow && is_first_try(checkout, "--unshallow") &&
        fetch(checkout, "--unshallow", commit)) {
        base = look_for_base(checkout, commit, targets, target != NULL);
    }
    return base != NULL ? base : base_of_trial_merge(checkout, commit, target);
}
