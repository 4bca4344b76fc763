/* A tree's git. Only commits that the recipe's repository offers under `fetch` can be checked out.
 */
#include "tree.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <unistd.h>

#define REMOTE_PREFIX "refs/remotes/origin/"

/* No branch means main, and an unknown commit must not enter main's history. */
#define UNKNOWN_BRANCH "detached"

static const char *const main_branches[] = {"main", "master", "develop"};

/* Its output, trimmed, or NULL. The arguments end with NULL. */
G_GNUC_NULL_TERMINATED
static char *git(const Tree *tree, GError **error, ...)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    va_list words;
    va_start(words, error);
    for (const char *word = "git"; word != NULL; word = va_arg(words, const char *)) {
        g_strv_builder_add(builder, word);
    }
    va_end(words);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autoptr(GString) output = g_string_new(NULL);
    return tree_run_git(tree, arguments, output, error) == 0 ? g_strdup(g_strstrip(output->str))
                                                             : NULL;
}

static char *resolve(const Tree *tree, const char *prefix, const char *name)
{
    g_autofree char *revision = g_strconcat(prefix, name, "^{commit}", NULL);
    return git(tree, NULL, "rev-parse", "--quiet", "--verify", revision, NULL);
}

/* Housekeeping in the background would be killed with git's process group, and leave its locks. */
static bool fetch(const Tree *tree, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "git", "-c", "gc.autoDetach=false", "fetch", "--quiet",
                            "--prune", "--force", "--tags", "--", tree->recipe->repository,
                            "refs/heads/*:" REMOTE_PREFIX "*", NULL);
    g_strv_builder_addv(builder, (const char **)tree->recipe->fetch);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return tree_run_git(tree, arguments, NULL, error) == 0;
}

static char *find_commit(Tree *tree)
{
    Run *code = tree->code;
    if (code->commit != NULL || code->branch != NULL) {
        return code->commit != NULL ? resolve(tree, "", code->commit)
                                    : resolve(tree, REMOTE_PREFIX, code->branch);
    }
    char *tip = NULL;
    for (size_t i = 0; tip == NULL && i < G_N_ELEMENTS(main_branches); i++) {
        tip = resolve(tree, REMOTE_PREFIX, main_branches[i]);
    }
    return tip;
}

bool tree_check_out(Tree *tree, GError **error)
{
    /* Only we use this tree, so a lock in it is from an agent that was killed. */
    g_autofree char *stale_lock = g_build_filename(tree->directory, ".git", "index.lock", NULL);
    unlink(stale_lock);
    g_autofree char *created = git(tree, error, "init", "--quiet", NULL);
    if (created == NULL) {
        return false;
    }

    /* A commit that is here already can be measured while the repository is away. */
    g_autoptr(GError) trouble = NULL;
    bool is_fetched = fetch(tree, &trouble);
    g_autofree char *commit = is_fetched || tree->code->commit != NULL ? find_commit(tree) : NULL;
    if (commit == NULL) {
        const char *wanted = tree->code->commit != NULL ? tree->code->commit : tree->code->branch;
        return is_fetched ? error_fail(error, ERROR_UNAVAILABLE, "the repository has no %s",
                                       wanted != NULL ? wanted : "main, master or develop")
                          : error_fail(error, ERROR_UNAVAILABLE, "%s", trouble->message);
    }
    supervision_note(&tree->attempt->supervision, "checking out %s", commit);
    g_autofree char *said =
        git(tree, error, "checkout", "--quiet", "--force", "--detach", commit, NULL);
    return said != NULL;
}

static const char *branch_containing_head(const Tree *tree)
{
    for (size_t i = 0; i < G_N_ELEMENTS(main_branches); i++) {
        g_autofree char *name = g_strconcat(REMOTE_PREFIX, main_branches[i], NULL);
        g_autofree char *found = git(tree, NULL, "for-each-ref", "--contains", "HEAD", name, NULL);
        if (found != NULL && found[0] != '\0') {
            return main_branches[i];
        }
    }
    return UNKNOWN_BRANCH;
}

bool tree_describe_commit(Tree *tree, GError **error)
{
    Run *code = tree->code;
    g_autofree char *own_git = g_build_filename(tree->directory, ".git", NULL);
    g_autofree char *line =
        g_file_test(own_git, G_FILE_TEST_EXISTS)
            ? git(tree, NULL, "rev-list", "--first-parent", "--max-count=200", "HEAD", "--", NULL)
            : NULL;
    g_auto(GStrv) commits = g_strsplit(line != NULL ? line : "", "\n", -1);
    if (commits[0] == NULL) {
        if (code->commit != NULL && code->branch == NULL) {
            code->branch = g_strdup(UNKNOWN_BRANCH);
        }
        return true;
    }
    if (code->commit != NULL && !g_str_has_prefix(commits[0], code->commit)) {
        return error_invalid(error, "HEAD is at %.12s, not %.12s", commits[0], code->commit);
    }
    text_replace(&code->commit, commits[0]);
    for (guint i = 1; commits[i] != NULL; i++) {
        g_ptr_array_add(code->ancestry, g_strdup(commits[i]));
    }
    if (code->branch == NULL) {
        code->branch = g_strdup(branch_containing_head(tree));
    }
    return true;
}
