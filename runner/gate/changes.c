/*
 * Finds out whether the baseline runs its own code. If the command loads an installed copy, both
 * sides run the same, and would always pass. The sign is that no changed file is ever opened.
 */
#include "baseline.h"

#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#define NEVER_MEASURED "(^|/)(\\.[^/]*|tests?|docs?|examples?)(/|$)|(^|/)test_|\\.(md|rst)$"
#define SOURCE                                                                                     \
    "\\.(py|pyx|c|cc|cpp|cxx|h|hh|hpp|inl|cu|cuh|hip|cl|metal|ptx|s|f|f90|rs|go|jl|js|mjs|ts|sh|"  \
    "mlir|td|cmake|mk)$|(^|/)(Makefile|CMakeLists\\.txt|pyproject\\.toml|requirements.*\\.txt)$"
#define INSTALLS "\\b(pip\\d?|make|ninja|setup\\.py)\\b[^&;|]*\\s(install|develop)\\b|--install\\b"
#define INSTALLS_APART "--target|--prefix|\\s-t\\s|DESTDIR|PREFIX|venv"

/* Well within the kernel's limit on watches. */
enum {
    WATCHED_MAX = 2000
};

struct Watch {
    int fd;
    guint count;
    char *example;
};

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* The files in the worktree that the command's words name. */
static GPtrArray *named_files(const Bench *baseline)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (char **word = baseline->arguments; *word != NULL; word++) {
        g_autofree char *path = g_canonicalize_filename(*word, baseline->directory);
        if (g_str_has_prefix(path, baseline->scratch->worktree) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            g_ptr_array_add(paths, g_steal_pointer(&path));
        }
    }
    return paths;
}

/* That the script itself is read says nothing of the code that it loads. */
Watch *watch_changes(const Checkout *checkout, const Bench *baseline)
{
    Watch *watch = g_new0(Watch, 1);
    watch->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    g_auto(GStrv) changed =
        git_list(&checkout->git, "-c", "diff.autoRefreshIndex=false", "diff", "--name-only",
                 "--no-renames", "--no-relative", baseline->code->commit, "--", NULL);
    g_autoptr(GPtrArray) named = named_files(baseline);
    bool is_of_tree = named->len > 0 || baseline->build != NULL;
    for (char **name = changed; *name != NULL && watch->count < WATCHED_MAX; name++) {
        g_autofree char *path = g_build_filename(baseline->scratch->worktree, *name, NULL);
        if (!matches(NEVER_MEASURED, *name) && (!is_of_tree || matches(SOURCE, *name)) &&
            !text_list_contains(named, path) && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            inotify_add_watch(watch->fd, path, IN_OPEN | IN_ONESHOT) >= 0 && watch->count++ == 0) {
            watch->example = g_strdup(*name);
        }
    }
    return watch;
}

void watch_free(Watch *watch)
{
    if (watch->fd >= 0) {
        close(watch->fd);
    }
    g_free(watch->example);
    g_free(watch);
}

char *watch_why_same_code(const Watch *watch, const Bench *baseline)
{
    const char *build = baseline->build;
    if (build != NULL && matches(INSTALLS, build) && !matches(INSTALLS_APART, build)) {
        return g_strdup("the build installs outside its tree, so both sides would load the same "
                        "installed code, and that always passes; build in place");
    }
    struct inotify_event event;
    if (watch->count == 0 || read(watch->fd, &event, sizeof event) > 0) {
        return NULL;
    }
    return g_strdup_printf("the baseline never read %s%s; if the command loads an installed copy, "
                           "both sides run the same code, and that always passes",
                           watch->example,
                           watch->count > 1 ? ", nor any other source that has changed"
                                            : ", which has changed");
}
