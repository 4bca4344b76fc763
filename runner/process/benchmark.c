#include "benchmark.h"

#include "gemmwatch/error.h"

#include <sys/stat.h>
#include <unistd.h>

/* Figures that an earlier run left must not pass for this one's. */
static char *read_output(const char *path, const struct stat *before, const char *old_content,
                         gsize *size_bytes, GError **error)
{
    struct stat after;
    g_autofree char *content = NULL;
    if (stat(path, &after) != 0 ||
        (after.st_ino == before->st_ino && after.st_ctim.tv_sec == before->st_ctim.tv_sec &&
         after.st_ctim.tv_nsec == before->st_ctim.tv_nsec) ||
        !g_file_get_contents(path, &content, size_bytes, NULL)) {
        error_set(error, ERROR_INVALID_INPUT, "the command did not write %s", path);
        return NULL;
    }
    if (before->st_size > 0 && after.st_size > before->st_size && old_content != NULL &&
        g_str_has_prefix(content, old_content)) {
        error_set(error, ERROR_INVALID_INPUT,
                  "the command added to %s, which had earlier results; delete it first", path);
        return NULL;
    }
    return g_steal_pointer(&content);
}

static bool has_failed_result(const GPtrArray *runs)
{
    for (guint i = 0; i < runs->len; i++) {
        if (run_count_checks(runs->pdata[i], CHECK_FAILED) > 0) {
            return true;
        }
    }
    return false;
}

/* A tool that exits with an error is believed only if its output says which results failed. */
GPtrArray *benchmark_run(const Benchmark *benchmark, GString *printed, GPtrArray *warnings,
                         GError **error)
{
    const char *path = benchmark->output;
    struct stat before = {0};
    g_autofree char *old_content = NULL;
    if (path != NULL && !benchmark->spares_old_output) {
        unlink(path);
    }
    if (path != NULL && stat(path, &before) == 0) {
        g_file_get_contents(path, &old_content, NULL, NULL);
    }
    g_autoptr(GError) trouble = NULL;
    int status = process_run(&benchmark->setting, benchmark->arguments,
                             path == NULL ? printed : NULL, &trouble);

    GError **read_error = status == 0 ? error : NULL;
    gsize size_bytes = printed->len;
    g_autofree char *saved = path != NULL && status >= 0
                                 ? read_output(path, &before, old_content, &size_bytes, read_error)
                                 : NULL;
    ImportOptions options = benchmark->options;
    options.file_name = path != NULL ? path : benchmark->arguments[0];
    g_autoptr(GPtrArray) runs = status >= 0 && (path == NULL || saved != NULL)
                                    ? import_runs(path != NULL ? saved : printed->str, size_bytes,
                                                  &options, warnings, read_error)
                                    : NULL;
    if (runs != NULL && (status == 0 || has_failed_result(runs))) {
        return g_steal_pointer(&runs);
    }
    if (trouble != NULL) {
        g_propagate_error(error, g_steal_pointer(&trouble));
    }
    return NULL;
}
