/* One measurement in a tree: by `gemmwatch run`, or by a recipe's command whose output is imported.
 */
#include "tree.h"

#include "gemmwatch/error.h"
#include "gemmwatch/pairs.h"
#include "gemmwatch/selector.h"
#include "gemmwatch/text.h"
#include "process/arguments.h"
#include "process/benchmark.h"

#include <string.h>

#define COMPLAINT_PREFIX "\ngemmwatch: "

static GStrv runner_arguments(const Tree *tree, GError **error)
{
    const Offer *device = tree->attempt->device;
    const char *cases = fields_text(&tree->values, "cases");
    if (cases == NULL) {
        error_set(error, ERROR_INVALID_INPUT,
                  "the suite has no definition, so a backend has no cases");
        return NULL;
    }
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *index = g_strdup_printf("%d", device->index);
    g_autofree char *only = tree->job->only ? g_strconcat("--only=", tree->job->only, NULL) : NULL;

    /* After an upgrade, the new program stands where this one did. */
    if (g_str_has_suffix(program, " (deleted)")) {
        *strrchr(program, ' ') = '\0';
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    arguments_add(builder, program, "run", "--no-submit", "--suite", cases, "--backend",
                  tree->recipe->backend != NULL ? tree->recipe->backend : device->backend,
                  "--device", index, only);
    return tree_add_words(tree, tree->recipe->options, builder, error) ? g_strv_builder_end(builder)
                                                                       : NULL;
}

/* What it printed on being stopped, or NULL. */
static GPtrArray *read_stopped_run(const GString *output)
{
    g_autoptr(GPtrArray) runs =
        import_runs(output->str, output->len, &(ImportOptions){0}, NULL, NULL);
    return runs != NULL && run_count_unreached(runs->pdata[0]) > 0 ? g_steal_pointer(&runs) : NULL;
}

static bool fail_with_complaint(const Tree *tree, int status, const GError *trouble, GError **error)
{
    g_autofree char *log = g_strchomp(supervision_log_tail(&tree->attempt->supervision));
    const char *last_line = g_strrstr(log, COMPLAINT_PREFIX);
    return error_fail(
        error, status == STATUS_BAD_INPUT ? ERROR_INVALID_INPUT : (ErrorCode)trouble->code, "%s",
        status > 0 && last_line != NULL ? last_line + strlen(COMPLAINT_PREFIX) : trouble->message);
}

bool tree_relay(const Tree *tree, GError **error)
{
    g_auto(GStrv) arguments = runner_arguments(tree, error);
    g_autoptr(GError) trouble = NULL;
    int status = arguments != NULL ? tree_run(tree, arguments, NULL, &trouble) : 0;
    return arguments != NULL && (status == 0 || fail_with_complaint(tree, status, trouble, error));
}

/* It prints a run even if cases failed, and that run is the job's result. */
static GPtrArray *run_backend(const Tree *tree, GError **error)
{
    g_auto(GStrv) arguments = runner_arguments(tree, error);
    if (arguments == NULL) {
        return NULL;
    }
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GError) trouble = NULL;
    int status = tree_run(tree, arguments, output, &trouble);
    GPtrArray *stopped = status != 0 && output->len > 0 ? read_stopped_run(output) : NULL;
    if (stopped != NULL) {
        tree->attempt->stop_reason = g_strdup(trouble->message);
        return stopped;
    }
    if (status != 0 && (status < 0 || output->len == 0)) {
        fail_with_complaint(tree, status, trouble, error);
        return NULL;
    }
    return import_runs(output->str, output->len, &(ImportOptions){0}, NULL, error);
}

static GPtrArray *run_command(const Tree *tree, GError **error)
{
    const Recipe *recipe = tree->recipe;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(ProcessSetting) setting = tree_setting(tree, false, error);
    if (setting.environment == NULL || !tree_add_words(tree, recipe->command, builder, error)) {
        return NULL;
    }
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autofree char *directory = g_canonicalize_filename(tree->directory, NULL);
    g_autofree char *path =
        recipe->output ? g_canonicalize_filename(recipe->output, directory) : NULL;
    g_autofree char *mapping =
        recipe->mapping ? g_canonicalize_filename(recipe->mapping, directory) : NULL;
    Benchmark benchmark = {.setting = setting,
                           .arguments = arguments,
                           .output = path,
                           .options = {.format = recipe->format,
                                       .encoding = recipe->encoding,
                                       .unit = recipe->unit,
                                       .settings = recipe->settings,
                                       .wording = WORDING_RECIPE},
                           .mappings = {.given = mapping, .suite = &tree->attempt->suite_mapping}};
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) printed = g_string_new(NULL);
    GPtrArray *runs = benchmark_run(&benchmark, printed, warnings, error);
    if (runs == NULL) {
        supervision_note(&tree->attempt->supervision, "%s", printed->str);
    }
    for (guint i = 0; i < warnings->len; i++) {
        supervision_note(&tree->attempt->supervision, "warning: %s", (char *)warnings->pdata[i]);
    }
    return runs;
}

/* A command may measure more than the job asked for. */
static bool keep_asked(const Job *job, GPtrArray *runs, GError **error)
{
    g_autoptr(Selector) only = selector_parse(job->only, NULL);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; job->cases != NULL && i < job->cases->len; i++) {
        g_hash_table_add(keys, case_key(&g_array_index(job->cases, SuiteCase, i).subject));
    }
    for (guint i = runs->len; i-- > 0;) {
        GPtrArray *results = ((Run *)runs->pdata[i])->results;
        for (guint j = results->len; j-- > 0;) {
            const Result *result = results->pdata[j];
            g_autofree char *key = case_key(&result->subject);
            bool is_crash = job->every == EVERY_PAIR && result->check == CHECK_FAILED;
            if (!is_crash && ((job->cases != NULL && !g_hash_table_contains(keys, key)) ||
                              !selector_matches_case(only, &result->subject, result->label))) {
                g_ptr_array_remove_index(results, j);
            }
        }
        if (results->len == 0) {
            g_ptr_array_remove_index(runs, i);
        }
    }
    return runs->len > 0 || error_invalid(error, "the command measured none of the job's cases");
}

/* The server names a pair's nodes. Our own ranks are on both, whatever their hosts are called. */
static bool check_pair(const Tree *tree, GPtrArray *runs, GError **error)
{
    if (recipe_imports(tree->recipe) && !pair_check_runs(runs, error)) {
        return false;
    }
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        g_clear_pointer(&run->node, g_free);
        g_ptr_array_set_size(run->nodes, 0);
    }
    return pair_check_runs(runs, error);
}

static void add_place(const Tree *tree, Run *run)
{
    const Offer *device = tree->attempt->device;
    text_replace(&run->node, tree->attempt->config->node);
    if (run->device == NULL) {
        run->device = g_strdup(device->model);
    }
    if (run->device_index == DEVICE_INDEX_NONE && device->has_siblings &&
        recipe_imports(tree->recipe)) {
        run->device_index = device->index;
    }
    for (size_t i = 0; i < device->env.count; i++) {
        if (fields_find(&run->env, device->env.items[i]->name) == NULL) {
            fields_set(&run->env, device->env.items[i]);
        }
    }
}

GPtrArray *tree_measure(const Tree *tree, GError **error)
{
    const Recipe *recipe = tree->recipe;
    gint64 started_us = g_get_real_time();
    g_autoptr(GPtrArray) runs =
        recipe_imports(recipe) ? run_command(tree, error) : run_backend(tree, error);
    if (runs == NULL || (tree->job->every == EVERY_PAIR && !check_pair(tree, runs, error))) {
        return NULL;
    }

    /* Output that sets several implementations side by side keeps their names. */
    const Run *first = runs->pdata[0];
    bool has_one_impl = true;
    for (guint i = 1; i < runs->len; i++) {
        has_one_impl = has_one_impl && g_strcmp0(((Run *)runs->pdata[i])->impl, first->impl) == 0;
    }
    if (recipe_imports(recipe) && !keep_asked(tree->job, runs, error)) {
        return NULL;
    }
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        g_free(run->key);
        run->key = g_uuid_string_random();
        run->time_us = started_us;
        if (recipe->impl != NULL && has_one_impl) {
            text_replace(&run->impl, recipe->impl);
        }
        add_place(tree, run);
        text_replace(&run->suite, tree->job->suite);
        run_copy_code(run, tree->code);
    }
    return g_steal_pointer(&runs);
}
