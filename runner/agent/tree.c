#include "tree.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <errno.h>

#define NO_RECIPE_DIRECTORY ".none" /* which no recipe can be named */

void tree_free(Tree *tree)
{
    g_free(tree->directory);
    fields_clear(&tree->values);
    run_unref(tree->code);
    g_free(tree);
}

/* What a commit builds must not take the agent for one rank of a launch. */
static GStrv environment_for(const Tree *tree, bool omits_unknown, GError **error)
{
    static const char *const withheld[] = {"GIT_DIR",  "GIT_WORK_TREE",        "RANK",
                                           "PMI_RANK", "OMPI_COMM_WORLD_RANK", "SLURM_PROCID"};
    g_auto(GStrv) environment = process_environment();
    for (size_t i = 0; i < G_N_ELEMENTS(withheld); i++) {
        environment = g_environ_unsetenv(environment, withheld[i]);
    }
    for (size_t i = 0; i < tree->recipe->env.count; i++) {
        const Field *variable = tree->recipe->env.items[i];
        g_autofree char *value =
            placeholders_fill(variable->text, &tree->values, omits_unknown ? NULL : error);
        if (value != NULL) {
            environment = g_environ_setenv(environment, variable->name, value, TRUE);
        } else if (!omits_unknown) {
            return NULL;
        }
    }
    return g_steal_pointer(&environment);
}

ProcessSetting tree_setting(const Tree *tree, bool omits_unknown, GError **error)
{
    return (ProcessSetting){.supervision = &tree->attempt->supervision,
                            .directory = tree->directory,
                            .environment = environment_for(tree, omits_unknown, error),
                            .timeout_s = tree->recipe->timeout_s};
}

int tree_run(const Tree *tree, char **arguments, GString *output, GError **error)
{
    g_auto(ProcessSetting) setting = tree_setting(tree, false, error);
    return setting.environment != NULL ? process_run(&setting, arguments, output, error) : -1;
}

bool tree_add_words(const Tree *tree, char *const *words, GStrvBuilder *arguments, GError **error)
{
    for (char *const *word = words; *word != NULL; word++) {
        g_autofree char *filled = placeholders_fill(*word, &tree->values, error);
        if (filled == NULL) {
            return false;
        }
        g_strv_builder_add(arguments, filled);
    }
    return true;
}

/* Gives the status of the first that fails, or 0. */
static int run_commands(const Tree *tree, const GPtrArray *commands, GError **error)
{
    int status = 0;
    for (guint i = 0; status == 0 && i < commands->len; i++) {
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        if (!tree_add_words(tree, commands->pdata[i], builder, error)) {
            return -1;
        }
        g_auto(GStrv) arguments = g_strv_builder_end(builder);
        g_autofree char *line = g_strjoinv(" ", arguments);
        supervision_note(&tree->attempt->supervision, "+ %s", line);
        status = tree_run(tree, arguments, NULL, error);
    }
    return status;
}

static void set_if_plain(Tree *tree, const char *name, const char *value)
{
    if (value != NULL && job_is_plain_word(value)) {
        fields_set_text(&tree->values, name, value);
    }
}

/* As a suite's definition, which `gemmwatch run` reads and a recipe's command may. */
static bool write_cases(Tree *tree, const char *home, GError **error)
{
    const cJSON *suite_cases = json_member(tree->attempt->claim, "suite_cases");
    g_autoptr(Job) whole = job_new();
    if (!job_read_cases(whole, suite_cases, error)) {
        return false;
    }
    const GArray *cases = tree->job->cases != NULL ? tree->job->cases : whole->cases;
    if (cases == NULL) {
        return true;
    }
    g_autoptr(cJSON) json = job_cases_to_json(cases);
    g_autofree char *list = json_print(json);
    g_autofree char *text = g_strdup_printf("{\"name\": \"job\", \"cases\": %s}\n", list);
    g_autofree char *path = g_build_filename(home, "cases.json", NULL);
    g_autoptr(GError) trouble = NULL;
    fields_set_text(&tree->values, "cases", path);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644,
                                    &trouble) ||
           error_fail(error, ERROR_UNAVAILABLE, "%s", trouble->message);
}

/* Each device has its own trees, so that jobs can run side by side and builds stay incremental. */
static bool make_directory(Tree *tree, const char *name, GError **error)
{
    const Recipe *recipe = tree->recipe;
    g_autofree char *home = g_strdup_printf(
        "%s/%s/%d", tree->attempt->config->work_dir,
        recipe->name != NULL ? recipe->name : NO_RECIPE_DIRECTORY, tree->attempt->position);
    g_autofree char *own = g_build_filename(home, name, NULL);
    tree->directory = g_strdup(recipe->directory != NULL ? recipe->directory : own);
    return (g_mkdir_with_parents(own, 0700) == 0 ||
            error_fail(error, ERROR_UNAVAILABLE, "could not make %s: %s", own,
                       g_strerror(errno))) &&
           write_cases(tree, home, error);
}

static bool check_out(Tree *tree, GError **error)
{
    const Recipe *recipe = tree->recipe;
    set_if_plain(tree, "commit", tree->code->commit);
    set_if_plain(tree, "branch", tree->code->branch);
    if (!recipe_checks_out(recipe)) {
        return true;
    }
    bool is_there = recipe->repository != NULL ? tree_check_out(tree, error)
                                               : run_commands(tree, recipe->checkout, error) == 0;
    if (!is_there || !tree_describe_commit(tree, error)) {
        return error_prefix(error, "could not check the commit out: ");
    }
    set_if_plain(tree, "commit", tree->code->commit);
    set_if_plain(tree, "branch", tree->code->branch);
    return true;
}

static bool build(const Tree *tree, GError **error)
{
    int status = run_commands(tree, tree->recipe->build, error);
    if (status > 0) {
        tree->attempt->outcome = OUTCOME_BUILD_FAILED;
    }
    return status == 0 || error_prefix(error, "%.12s did not build: ",
                                       tree->code->commit != NULL ? tree->code->commit : "it");
}

Tree *tree_prepare(Attempt *attempt, const Job *job, const Recipe *recipe, const char *name,
                   const char *commit, const char *branch, GError **error)
{
    g_autoptr(Tree) tree = g_new(Tree, 1);
    *tree = (Tree){.attempt = attempt, .job = job, .recipe = recipe, .code = run_new()};
    tree->code->commit = g_strdup(commit);
    tree->code->branch = g_strdup(branch);
    tree->code->target_branch = commit == job->commit ? g_strdup(job->target_branch) : NULL;
    set_if_plain(tree, "suite", job->suite);
    fields_set_number(&tree->values, "device_index", attempt->device->index);
    fields_set_number(&tree->values, "job", (double)attempt->id);
    return make_directory(tree, name, error) && check_out(tree, error) && build(tree, error)
               ? g_steal_pointer(&tree)
               : NULL;
}
