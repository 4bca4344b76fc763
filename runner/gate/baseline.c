#include "baseline.h"

#include <string.h>

static bool exists(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool add_worktree(const Checkout *checkout, const Bench *baseline, GError **error)
{
    const char *worktree = baseline->scratch->worktree;
    ProcessSetting git = checkout->git;
    git.environment = baseline->environment;
    g_autofree char *added =
        git_ask(&git, NULL, "-c", "core.hooksPath=/dev/null", "worktree", "add", "--quiet",
                "--detach", worktree, baseline->code->commit, NULL);
    if (added == NULL) {
        g_autofree char *said = g_strchomp(supervision_log_tail(git.supervision));
        const char *last_line = strrchr(said, '\n');
        return error_fail(error, ERROR_UNAVAILABLE, "git could not check it out: %s",
                          last_line != NULL ? last_line + 1 : said);
    }

    /* Without --init it takes those that the user has, and changes none of their settings. */
    g_autofree char *modules = g_build_filename(worktree, ".gitmodules", NULL);
    git.directory = worktree;
    g_autofree char *updated = exists(modules)
                                   ? git_ask(&git, NULL, "submodule", "--quiet", "update", NULL)
                                   : g_strdup("");
    g_autofree char *nested = exists(modules)
                                  ? git_ask(&git, NULL, "submodule", "--quiet", "foreach",
                                            "git submodule --quiet update --init --recursive", NULL)
                                  : g_strdup("");
    if (updated == NULL || nested == NULL) {
        bench_warn(baseline, "the baseline's submodules could not all be checked out");
    }
    return true;
}

/* A benchmark that is new in this change can still measure the old code. A program cannot. */
static void lend_file(const Checkout *checkout, const Bench *candidate, const Bench *baseline,
                      const char *word)
{
    g_autofree char *own = g_canonicalize_filename(word, candidate->directory);
    g_autofree char *inside = g_strconcat(checkout->root, "/", NULL);
    g_autofree char *output =
        candidate->output ? g_canonicalize_filename(candidate->output, candidate->directory) : NULL;
    if (!g_str_has_prefix(own, inside) || !g_file_test(own, G_FILE_TEST_IS_REGULAR) ||
        g_strcmp0(own, output) == 0) {
        return;
    }
    g_autofree char *copy =
        g_build_filename(baseline->scratch->worktree, own + strlen(inside), NULL);
    g_autofree char *ignored = git_ask(&checkout->git, NULL, "check-ignore", "--", own, NULL);
    g_autoptr(GMappedFile) file =
        ignored == NULL && !exists(copy) ? g_mapped_file_new(own, FALSE, NULL) : NULL;
    gsize size_bytes = file != NULL ? g_mapped_file_get_length(file) : 0;
    if (size_bytes == 0 || memchr(g_mapped_file_get_contents(file), '\0', size_bytes) != NULL) {
        return;
    }
    g_autofree char *parent = g_path_get_dirname(copy);
    g_mkdir_with_parents(parent, 0700);
    if (g_file_set_contents_full(copy, g_mapped_file_get_contents(file), (gssize)size_bytes,
                                 G_FILE_SET_CONTENTS_NONE, 0700, NULL)) {
        bench_warn(baseline, "the baseline has no %s, so it runs a copy of this tree's", word);
    }
}

/* A virtual environment in the tree is no part of any commit. */
static void lend_interpreter(const Bench *candidate, Bench *baseline)
{
    char **program = &baseline->arguments[0];
    g_autofree char *name = g_path_get_basename(*program);
    g_autofree char *there = g_canonicalize_filename(*program, baseline->directory);
    if (baseline->build == NULL && g_str_has_prefix(name, "python") &&
        strchr(*program, '/') != NULL && !exists(there)) {
        g_free(*program);
        *program = g_canonicalize_filename(candidate->arguments[0], candidate->directory);
    }
}

bool baseline_check_out(const Checkout *checkout, const Bench *candidate, const char *commit,
                        Bench *baseline, GError **error)
{
    static const char *const repository_variables[] = {"GIT_DIR", "GIT_WORK_TREE",
                                                       "GIT_INDEX_FILE"};
    bool is_inside = g_str_has_prefix(candidate->directory, checkout->root);
    *baseline = (Bench){
        .scratch = candidate->scratch,
        .import = candidate->import,
        .build = candidate->build,
        .timeout_s = candidate->timeout_s,
        .warnings = candidate->warnings,
        .directory =
            g_strconcat(candidate->scratch->worktree,
                        is_inside ? candidate->directory + strlen(checkout->root) : "", NULL),
        .arguments = g_strdupv(candidate->arguments),
        .environment = g_strdupv(candidate->environment),
        .output = g_strdup(candidate->output),
        .code = run_new(),
    };
    baseline->code->suite = g_strdup(candidate->code->suite);
    baseline->code->commit = g_strdup(commit);

    /* A git hook has these set, and they would turn a checkout there on the user's own index. */
    for (size_t i = 0; i < G_N_ELEMENTS(repository_variables); i++) {
        baseline->environment = g_environ_unsetenv(baseline->environment, repository_variables[i]);
    }
    if (!add_worktree(checkout, baseline, error)) {
        return false;
    }
    g_mkdir_with_parents(baseline->directory, 0700);
    for (char **word = candidate->arguments; *word != NULL; word++) {
        lend_file(checkout, candidate, baseline, *word);
    }
    lend_interpreter(candidate, baseline);
    baseline->environment =
        g_environ_setenv(baseline->environment, "PWD", baseline->directory, TRUE);
    baseline_redirect(checkout, baseline);
    return true;
}

static gboolean redirect_path(const GMatchInfo *match, GString *result, gpointer worktree)
{
    g_autofree char *whole = g_match_info_fetch(match, 0);
    g_autofree char *rest = g_match_info_fetch(match, 1);
    g_autofree char *there = g_strconcat(worktree, rest, NULL);
    bool is_moved = exists(there) && !g_str_has_prefix(whole, worktree);
    g_string_append(result, is_moved ? there : whole);
    return FALSE;
}

static bool redirect(const GRegex *paths, const Bench *baseline, char **text)
{
    g_autofree char *old = *text;
    *text = g_regex_replace_eval(paths, old, -1, 0, 0, redirect_path, baseline->scratch->worktree,
                                 NULL);
    return !g_str_equal(old, *text);
}

void baseline_redirect(const Checkout *checkout, Bench *baseline)
{
    g_autofree char *root = g_regex_escape_string(checkout->root, -1);
    g_autofree char *pattern =
        g_strdup_printf("(?<![\\w./-])%s((?:/[^\\s:;,'\"]*)?)(?![\\w.-])", root);
    g_autoptr(GRegex) paths = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (char **word = baseline->arguments; *word != NULL; word++) {
        redirect(paths, baseline, word);
    }
    if (baseline->output != NULL) {
        redirect(paths, baseline, &baseline->output);
    }
    for (char **variable = baseline->environment; *variable != NULL; variable++) {
        g_autofree char *name = g_strndup(*variable, strcspn(*variable, "="));
        bool is_search_path = g_str_has_suffix(name, "PATH") && !g_str_has_prefix(name, "GITHUB_");
        if (redirect(paths, baseline, variable) && is_search_path) {
            bench_warn(baseline,
                       "%s names this tree, so both sides would load the same code; for the "
                       "baseline it names the baseline's tree",
                       name);
        }
    }
}
