/* Opens a checkout: its state, and the name of its default branch. */
#include "checkout.h"

#include "gemmwatch/text.h"

#include <string.h>

#define SYMBOLIC_PREFIX "ref: " HEADS_PREFIX

enum {
    GIT_TIMEOUT_S = 600
};

static const char *const usual_names[] = {"main", "master", "develop"};

static bool is_under_git(const char *directory)
{
    g_autofree char *path = g_canonicalize_filename(directory != NULL ? directory : ".", NULL);
    for (char *end = path + strlen(path); end != NULL; end = strrchr(path, '/')) {
        *end = '\0';
        g_autofree char *own = g_strconcat(path, "/.git", NULL);
        if (g_file_test(own, G_FILE_TEST_EXISTS)) {
            return true;
        }
    }
    return false;
}

static void warn_of_git(Checkout *checkout, const GError *trouble, const char *consequence)
{
    g_autofree char *said = supervision_log_tail(checkout->git.supervision);
    g_strdelimit(g_strstrip(said), "\n", ' ');
    text_list_add(checkout->warnings, "%s: %s", consequence,
                  said[0] != '\0' ? said : trouble->message);
}

static char *after_prefix(const char *text, const char *prefix)
{
    return text != NULL && g_str_has_prefix(text, prefix)
               ? g_utf8_make_valid(text + strlen(prefix),
                                   (gssize)strcspn(text + strlen(prefix), "\t"))
               : NULL;
}

/* The HEAD of somebody's working copy is whatever they were working on. */
static bool is_remote_a_working_copy(const Checkout *checkout)
{
    g_autofree char *url =
        git_ask(&checkout->git, NULL, "ls-remote", "--get-url", "--", checkout->remote, NULL);
    g_autofree char *path = after_prefix(url, "file://");
    g_autofree char *own = g_strconcat(path != NULL ? path : url, "/.git", NULL);
    return url != NULL && (g_str_has_suffix(url, "/.git") || g_file_test(own, G_FILE_TEST_EXISTS));
}

static char *ask_remote_for_default(const Checkout *checkout, bool is_working_copy)
{
    g_auto(GStrv) lines = git_list(&checkout->git, "ls-remote", "--symref", "--", checkout->remote,
                                   "HEAD", "refs/heads/main", "refs/heads/master", NULL);
    for (char **line = lines; *line != NULL && is_working_copy; line++) {
        if (strstr(*line, "\trefs/heads/") != NULL) {
            return NULL;
        }
    }
    return after_prefix(lines[0], SYMBOLIC_PREFIX);
}

/* Only for a repository that was made here, and has no remote to ask. */
static char *guess_default(const Checkout *checkout)
{
    const char *const *refs = (const char *const *)checkout->refs;
    g_autofree char *remotes = git_ask(&checkout->git, NULL, "remote", NULL);
    if (g_strcmp0(remotes, "") != 0 || g_strv_contains(refs, HEADS_PREFIX "main") ||
        g_strv_contains(refs, HEADS_PREFIX "master") || checkout->may_fetch) {
        return NULL;
    }
    g_autofree char *fetched = git_find_commit(&checkout->git, "FETCH_HEAD");
    g_autofree char *configured =
        git_ask(&checkout->git, NULL, "config", "init.defaultBranch", NULL);
    g_autofree char *first = g_strconcat(HEADS_PREFIX, configured, NULL);
    const char *likely = g_strv_contains(refs, first) ? first : HEADS_PREFIX "trunk";
    likely = g_strv_length(checkout->refs) == 1 ? refs[0] : likely;
    return fetched == NULL && g_strv_contains(refs, likely) ? after_prefix(likely, HEADS_PREFIX)
                                                            : NULL;
}

static char *find_default(const Checkout *checkout)
{
    if (checkout->ci.default_branch != NULL) {
        return g_strdup(checkout->ci.default_branch);
    }
    bool is_working_copy = is_remote_a_working_copy(checkout);
    g_autofree char *known =
        git_ask(&checkout->git, NULL, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD", NULL);
    char *name = is_working_copy ? NULL : after_prefix(known, ORIGIN_PREFIX);
    bool may_ask = checkout->may_fetch || !g_str_equal(checkout->remote, "origin");
    if (name == NULL && (is_working_copy || may_ask)) {
        name = ask_remote_for_default(checkout, is_working_copy);
    }
    return name != NULL ? name : guess_default(checkout);
}

static void read_state(Checkout *checkout)
{
    const ProcessSetting *git = &checkout->git;
    checkout->fetched = g_ptr_array_new_with_free_func(g_free);
    checkout->warnings = g_ptr_array_new_with_free_func(g_free);
    if (!is_under_git(git->directory) && g_environ_getenv(git->environment, "GIT_DIR") == NULL) {
        return;
    }
    g_autoptr(GError) trouble = NULL;
    checkout->root = git_ask(git, &trouble, "rev-parse", "--show-toplevel", NULL);
    if (checkout->root == NULL) {
        checkout->is_refused = checkout->is_modified = true;
        warn_of_git(checkout, trouble,
                    "git cannot read this checkout, so its runs join no history");
        return;
    }
    checkout->head = git_find_commit(git, "HEAD");
    g_autofree char *ref = git_ask(git, NULL, "symbolic-ref", "--quiet", "HEAD", NULL);
    checkout->branch = after_prefix(ref, HEADS_PREFIX);
    g_autofree char *changes =
        git_ask(git, &trouble, "status", "--porcelain", "--untracked-files=no", NULL);
    checkout->is_modified = changes == NULL || changes[0] != '\0';
    if (changes == NULL) {
        warn_of_git(checkout, trouble, "git status failed, so the tree counts as modified");
    }
    checkout_read_refs(checkout);
    checkout->may_fetch |= checkout->is_shallow;
    checkout->default_branch = find_default(checkout);
}

Checkout *checkout_open_here(void)
{
    Checkout *checkout = g_new0(Checkout, 1);
    supervision_init(&checkout->own_supervision);
    checkout->git = (ProcessSetting){.supervision = &checkout->own_supervision,
                                     .environment = process_environment(),
                                     .timeout_s = GIT_TIMEOUT_S};
    checkout->ci = ci_detect();
    checkout->remote = "origin";
    checkout->may_fetch = checkout->ci.kind != CI_NONE;
    read_state(checkout);
    return checkout;
}

Checkout *checkout_open(const ProcessSetting *git, const char *remote, bool may_fetch)
{
    Checkout *checkout = g_new0(Checkout, 1);
    supervision_init(&checkout->own_supervision);
    checkout->git = *git;
    checkout->git.environment = g_strdupv(git->environment);
    checkout->remote = remote != NULL ? remote : "origin";
    checkout->may_fetch = may_fetch;
    read_state(checkout);
    return checkout;
}

void checkout_free(Checkout *checkout)
{
    supervision_clear(&checkout->own_supervision);
    g_strfreev(checkout->git.environment);
    ci_clear(&checkout->ci);
    g_strfreev(checkout->refs);
    g_free(checkout->root);
    g_free(checkout->head);
    g_free(checkout->branch);
    g_free(checkout->default_branch);
    g_ptr_array_unref(checkout->fetched);
    g_ptr_array_unref(checkout->warnings);
    g_free(checkout);
}

static void add_name(GPtrArray *names, const char *name)
{
    if (name != NULL && !text_list_contains(names, name)) {
        g_ptr_array_add(names, (char *)name);
    }
}

GPtrArray *checkout_long_lived(const Checkout *checkout)
{
    GPtrArray *names = g_ptr_array_new();
    add_name(names, checkout->default_branch);
    for (size_t i = 0; i < G_N_ELEMENTS(usual_names); i++) {
        add_name(names, usual_names[i]);
    }
    add_name(names, checkout->ci.is_protected ? checkout->ci.branch : NULL);
    return names;
}

void checkout_read_refs(Checkout *checkout)
{
    g_autofree char *answer =
        git_ask(&checkout->git, NULL, "rev-parse", "--is-shallow-repository", NULL);
    checkout->is_shallow = g_strcmp0(answer, "true") == 0;
    g_strfreev(checkout->refs);
    checkout->refs = git_list(&checkout->git, "for-each-ref", "--format=%(refname)", "refs/heads",
                              "refs/remotes", NULL);
}
