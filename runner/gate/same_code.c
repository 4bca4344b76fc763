/* Finds out whether the baseline runs its own code, by the files that it opens and writes. */
#include "baseline.h"

#include <glob.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEVER_MEASURED "(^|/)(\\.[^/]*|tests?|docs?|examples?)(/|$)|(^|/)test_|\\.(md|rst)$"
#define SOURCE                                                                                     \
    "\\.(py|pyx|c|cc|cpp|cxx|h|hh|hpp|inl|cu|cuh|hip|cl|metal|ptx|s|f|f90|rs|go|jl|js|mjs|ts|sh|"  \
    "mlir|td|cmake|mk)$|(^|/)(Makefile|CMakeLists\\.txt|pyproject\\.toml|requirements.*\\.txt)$"

/* Commands that install the tree's own code, and the signs that they do so within the tree. */
#define INSTALLS                                                                                   \
    "pip\\d?\\s+install\\b[^&;|\\n]*\\s['\"]?(-e\\b|\\.(?!\\w)|\\S*\\.whl)|--install\\b|"          \
    "\\b(make|ninja|cmake|setup\\.py|maturin)\\b[^&;|\\n]*\\s(install|develop)\\b"
#define INSTALLS_WITHIN                                                                            \
    "((pip.*--target|prefix|DESTDIR)[= "                                                           \
    "]\"?(\\$PWD|[\\w.]))|(^|\\s)(\\./)?\\.?\\w+/bin/(pip|python)"

#define SAME_CODE "so both sides would load the same installed code, and that always passes"

/* Well within the kernel's limit on watches. */
enum {
    CHANGES_MAX = 1000
};

/* A changed file, and the watches on each side's copy of it. */
typedef struct {
    char *name;
    int baseline_watch;
    GArray *own_watches; /* int; also of what Python has compiled of it */
} Change;

struct Watch {
    const Sides *sides;
    int fd;
    GArray *changes;
    char *programs; /* the state of the candidate's files that its command names */
};

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static void change_clear(gpointer data)
{
    g_free(((Change *)data)->name);
    g_array_unref(((Change *)data)->own_watches);
}

void watch_free(Watch *watch)
{
    if (watch->fd >= 0) {
        close(watch->fd);
    }
    g_array_unref(watch->changes);
    g_free(watch->programs);
    g_free(watch);
}

static char *describe_programs(const Bench *candidate)
{
    g_autoptr(GPtrArray) paths = bench_named_paths(candidate);
    g_ptr_array_add(paths, g_find_program_in_path(candidate->arguments[0]));
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < paths->len; i++) {
        struct stat file;
        if (paths->pdata[i] != NULL && stat(paths->pdata[i], &file) == 0 && S_ISREG(file.st_mode)) {
            g_string_append_printf(text, "%ld.%ld ", file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
        }
    }
    return g_string_free(text, FALSE);
}

static int watch_file(const Watch *watch, const char *path)
{
    return inotify_add_watch(watch->fd, path, IN_OPEN | IN_ONESHOT);
}

static bool names_worktree_file(const GPtrArray *named, const char *worktree)
{
    for (guint i = 0; i < named->len; i++) {
        if (g_str_has_prefix(named->pdata[i], worktree) &&
            g_file_test(named->pdata[i], G_FILE_TEST_IS_REGULAR)) {
            return true;
        }
    }
    return false;
}

/* That the script itself is read says nothing of the code that it loads, so it is left out. */
static void list_changes(Watch *watch)
{
    const Bench *baseline = watch->sides->baseline;
    const char *worktree = baseline->scratch->worktree;

    /* Unlike a list of names, the counts compare contents without refreshing the user's index. */
    g_auto(GStrv) lines =
        git_list(&watch->sides->checkout->git, "-c", "diff.autoRefreshIndex=false", "diff",
                 "--numstat", "--no-renames", "--no-relative", baseline->code->commit, "--", NULL);
    g_autoptr(GPtrArray) named = bench_named_paths(baseline);
    bool takes_sources_only = baseline->build != NULL || names_worktree_file(named, worktree);
    for (char **line = lines; *line != NULL && watch->changes->len < CHANGES_MAX; line++) {
        const char *name = strrchr(*line, '\t') + 1;
        g_autofree char *path = g_build_filename(worktree, name, NULL);
        if (!matches(NEVER_MEASURED, name) && (!takes_sources_only || matches(SOURCE, name)) &&
            !text_list_contains(named, path) && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            Change change = {g_strdup(name), -1, g_array_new(FALSE, FALSE, sizeof(int))};
            g_array_append_val(watch->changes, change);
        }
    }
}

/* A compiler's reading of a file counts. Python must be read by the run itself. */
static void watch_baseline(const Watch *watch, bool is_python)
{
    for (guint i = 0; i < watch->changes->len; i++) {
        Change *change = &g_array_index(watch->changes, Change, i);
        g_autofree char *path =
            g_build_filename(watch->sides->baseline->scratch->worktree, change->name, NULL);
        if (g_str_has_suffix(path, ".py") == is_python) {
            change->baseline_watch = watch_file(watch, path);
        }
    }
}

Watch *watch_before_build(const Sides *sides, GError **error)
{
    const char *build = sides->candidate->build;
    if (build != NULL && matches(INSTALLS, build) && !matches(INSTALLS_WITHIN, build)) {
        error_set(error, ERROR_CONFLICT,
                  "the build installs outside its tree, " SAME_CODE "; build in place");
        return NULL;
    }
    Watch *watch = g_new(Watch, 1);
    *watch =
        (Watch){sides, inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
                g_array_new(FALSE, FALSE, sizeof(Change)), describe_programs(sides->candidate)};
    g_array_set_clear_func(watch->changes, change_clear);
    list_changes(watch);
    watch_baseline(watch, false);
    return watch;
}

static void watch_own_copy(const Watch *watch, const Change *change)
{
    g_autofree char *path = g_build_filename(watch->sides->checkout->root, change->name, NULL);
    int own = watch_file(watch, path);
    g_array_append_val(change->own_watches, own);
    if (!g_str_has_suffix(path, ".py")) {
        return;
    }
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *pattern = g_strdup_printf("%s/__pycache__/%.*s.*.pyc", directory,
                                               (int)(strlen(name) - strlen(".py")), name);
    glob_t compiled = {0};
    glob(pattern, 0, NULL, &compiled);
    for (size_t i = 0; i < compiled.gl_pathc; i++) {
        own = watch_file(watch, compiled.gl_pathv[i]);
        g_array_append_val(change->own_watches, own);
    }
    globfree(&compiled);
}

bool watch_before_run(Watch *watch, GError **error)
{
    g_autofree char *programs = describe_programs(watch->sides->candidate);
    if (!g_str_equal(programs, watch->programs)) {
        return error_fail(error, ERROR_CONFLICT,
                          "its build replaced this tree's program, " SAME_CODE
                          "; build within the tree, and build this side again");
    }
    watch_baseline(watch, true);
    for (guint i = 0; i < watch->changes->len; i++) {
        watch_own_copy(watch, &g_array_index(watch->changes, Change, i));
    }
    return true;
}

/* The events of files have no names, and so are all of one size. */
static GHashTable *read_opened(const Watch *watch)
{
    GHashTable *opened = g_hash_table_new(NULL, NULL);
    struct inotify_event event;
    while (read(watch->fd, &event, sizeof event) > 0) {
        if ((event.mask & IN_OPEN) != 0) {
            g_hash_table_add(opened, GINT_TO_POINTER(event.wd));
        }
    }
    return opened;
}

bool watch_after_run(Watch *watch, char **doubt, GError **error)
{
    g_autoptr(GHashTable) opened = read_opened(watch);
    const Change *unread = NULL;
    bool has_read_any = false;
    for (guint i = 0; i < watch->changes->len; i++) {
        const Change *change = &g_array_index(watch->changes, Change, i);
        bool was_read = g_hash_table_contains(opened, GINT_TO_POINTER(change->baseline_watch));
        for (guint j = 0; !was_read && j < change->own_watches->len; j++) {
            if (g_hash_table_contains(
                    opened, GINT_TO_POINTER(g_array_index(change->own_watches, int, j)))) {
                return error_fail(error, ERROR_CONFLICT,
                                  "it read this tree's %s and not its own, " SAME_CODE
                                  "; import from the current directory, or set PYTHONPATH to it",
                                  change->name);
            }
        }
        has_read_any |= was_read;
        unread = unread == NULL && change->baseline_watch >= 0 ? change : unread;
    }
    if (unread != NULL && !has_read_any) {
        *doubt = g_strdup_printf("the baseline never read %s%s; if the command loads an installed "
                                 "copy, both sides run the same code, and that always passes",
                                 unread->name,
                                 watch->changes->len > 1 ? ", nor any other source that has changed"
                                                         : ", which has changed");
    }
    return true;
}
