#include "recipe.h"

#include "gemmwatch/error.h"
#include "gemmwatch/job.h"
#include "gemmwatch/text.h"

#include <string.h>

#define PLACEHOLDER_PATTERN "(?<![$%])\\{[a-z_]+\\}" /* not a shell's ${name}, say */

const char *const placeholder_names[] = {"commit", "branch", "suite",  "cases", "device_index",
                                         "job",    "first",  "second", NULL};

static const struct {
    const char *name;
    size_t offset;
} recipe_texts[] =
    {
        {"impl", offsetof(Recipe, impl)},           {"devices", offsetof(Recipe, devices)},
        {"directory", offsetof(Recipe, directory)}, {"repository", offsetof(Recipe, repository)},
        {"backend", offsetof(Recipe, backend)},     {"output", offsetof(Recipe, output)},
        {"format", offsetof(Recipe, format)},       {"unit", offsetof(Recipe, unit)},
        {"encoding", offsetof(Recipe, encoding)},   {"mapping", offsetof(Recipe, mapping)},
},
  recipe_lists[] = {
      {"suites", offsetof(Recipe, suites)},
      {"fetch", offsetof(Recipe, fetch)},
      {"options", offsetof(Recipe, options)},
      {"command", offsetof(Recipe, command)},
};

Recipe *recipe_new(void)
{
    Recipe *recipe = g_new0(Recipe, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(recipe_lists); i++) {
        G_STRUCT_MEMBER(GStrv, recipe, recipe_lists[i].offset) = g_new0(char *, 1);
    }
    recipe->checkout = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    recipe->build = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    recipe->directory_lock = g_new(GMutex, 1);
    g_mutex_init(recipe->directory_lock);
    recipe->timeout_s = JOB_DEADLINE_MAX_S;
    return recipe;
}

void recipe_free(Recipe *recipe)
{
    for (size_t i = 0; i < G_N_ELEMENTS(recipe_texts); i++) {
        g_free(G_STRUCT_MEMBER(char *, recipe, recipe_texts[i].offset));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(recipe_lists); i++) {
        g_strfreev(G_STRUCT_MEMBER(GStrv, recipe, recipe_lists[i].offset));
    }
    g_free(recipe->name);
    cJSON_Delete(recipe->json);
    g_mutex_clear(recipe->directory_lock);
    g_free(recipe->directory_lock);
    g_ptr_array_unref(recipe->checkout);
    g_ptr_array_unref(recipe->build);
    fields_clear(&recipe->env);
    fields_clear(&recipe->settings);
    g_free(recipe);
}

bool recipe_checks_out(const Recipe *recipe)
{
    return recipe->repository != NULL || recipe->checkout->len > 0;
}

bool recipe_imports(const Recipe *recipe)
{
    return recipe->command[0] != NULL;
}

typedef struct {
    const Fields *values; /* NULL only checks the names */
    GError *error;
} Filling;

static gboolean fill_one(const GMatchInfo *match, GString *out, gpointer data)
{
    Filling *filling = data;
    g_autofree char *braced = g_match_info_fetch(match, 0);
    g_autofree char *name = g_strndup(braced + 1, strlen(braced) - 2);
    const char *value = filling->values != NULL ? fields_text(filling->values, name) : "";
    if (!g_strv_contains(placeholder_names, name)) {
        g_autofree char *names = g_strjoinv(", ", (char **)placeholder_names);
        return !error_invalid(&filling->error, "{%s} is not one of %s", name, names);
    }
    if (value == NULL) {
        return !error_invalid(&filling->error,
                              "the recipe uses {%s}, and the job has none that is a plain word",
                              name);
    }
    g_string_append(out, value);
    return FALSE;
}

char *placeholders_fill(const char *text, const Fields *values, GError **error)
{
    g_autoptr(GRegex) pattern = g_regex_new(PLACEHOLDER_PATTERN, 0, 0, NULL);
    Filling filling = {values, NULL};
    g_autofree char *filled =
        g_regex_replace_eval(pattern, text, -1, 0, 0, fill_one, &filling, NULL);
    if (filling.error != NULL) {
        g_propagate_error(error, filling.error);
        return NULL;
    }
    return g_steal_pointer(&filled);
}

GStrv placeholders_split(const char *text)
{
    return g_regex_split_simple(PLACEHOLDER_PATTERN, text, 0, 0);
}

static bool check_placeholders(const char *text, GError **error)
{
    g_autofree char *filled = placeholders_fill(text, NULL, error);
    return filled != NULL;
}

bool recipe_read_words(const cJSON *list, const char *name, GStrv *words, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    bool is_sound = list == NULL || cJSON_IsArray(list);
    const cJSON *word = NULL;
    cJSON_ArrayForEach (word, list) {
        is_sound = is_sound && cJSON_IsString(word);
        if (is_sound && !check_placeholders(word->valuestring, error)) {
            return error_prefix(error, "%s: ", name);
        }
        g_strv_builder_add(builder, is_sound ? word->valuestring : "");
    }
    g_strfreev(*words);
    *words = g_strv_builder_end(builder);
    return is_sound || error_invalid(error,
                                     "%s: must be a list of strings; a command is a list of its "
                                     "words, such as [\"make\", \"-j8\"]",
                                     name);
}

/* One command, or a list of them. */
static bool read_commands(const cJSON *json, const char *name, GPtrArray *commands, GError **error)
{
    const cJSON *list = json_member(json, name);
    bool has_several = cJSON_IsArray(list) && !cJSON_IsString(list->child);
    for (const cJSON *item = has_several ? list->child : list; item != NULL;
         item = has_several ? item->next : NULL) {
        g_auto(GStrv) words = NULL;
        if (!recipe_read_words(item, name, &words, error)) {
            return false;
        }
        if (words[0] == NULL) {
            return error_invalid(error, "%s: has a command with no words", name);
        }
        g_ptr_array_add(commands, g_steal_pointer(&words));
    }
    return true;
}

bool recipe_read_env(Recipe *recipe, const cJSON *json, GError **error)
{
    bool is_sound = fields_read(&recipe->env, json, "env", error);
    for (size_t i = 0; is_sound && i < recipe->env.count; i++) {
        is_sound = check_placeholders(recipe->env.items[i]->text, error);
    }
    return is_sound;
}

static bool read_settings(Recipe *recipe, const cJSON *json, GError **error)
{
    g_auto(Fields) typed = {0};
    ImportOptions options = {0};
    bool is_sound = fields_read(&typed, json, "set", error);
    for (size_t i = 0; is_sound && i < typed.count; i++) {
        is_sound = import_options_set(&options, typed.items[i]->name, typed.items[i]->text, error);
    }
    recipe->settings = options.settings;
    return is_sound && recipe_read_env(recipe, json, error);
}

static bool check_recipe(const Recipe *recipe, GError **error)
{
    if ((recipe->backend != NULL) == recipe_imports(recipe)) {
        return error_invalid(error, "give either a backend to run or a command to import");
    }
    if (recipe_imports(recipe) && recipe->options[0] != NULL) {
        return error_invalid(error, "options: are for a backend; add them to the command");
    }
    if (!recipe_imports(recipe) &&
        (recipe->output != NULL || recipe->format != NULL || recipe->encoding != NULL ||
         recipe->unit != NULL || recipe->mapping != NULL || recipe->settings.count > 0)) {
        return error_invalid(error,
                             "output, format, encoding, unit, mapping and set are for a command");
    }
    if (fields_find(&recipe->settings, "impl") != NULL) {
        return error_invalid(error, "set: give impl beside set, not in it");
    }
    if (recipe->fetch[0] != NULL && recipe->repository == NULL) {
        return error_invalid(error, "fetch: is for a repository");
    }
    if (recipe->directory != NULL && recipe_checks_out(recipe)) {
        return error_invalid(error, "directory: the agent chooses where it checks commits out");
    }
    return recipe->repository == NULL || recipe->checkout->len == 0 ||
           error_invalid(error, "give either a repository or a checkout command");
}

bool recipe_read(Recipe *recipe, const char *name, const cJSON *json, GError **error)
{
    static const char *const members[] = {
        "repository", "fetch",  "checkout",  "build",      "backend",  "options", "command",
        "output",     "format", "unit",      "set",        "impl",     "devices", "suites",
        "directory",  "env",    "timeout_s", "takes_node", "encoding", "mapping", NULL};
    recipe->name = g_strdup(name);
    recipe->impl = g_strdup(name);
    recipe->json = cJSON_Duplicate(json, true);
    if (!job_is_plain_word(recipe->name) || strchr(recipe->name, '/') != NULL) {
        return error_invalid(error, "a recipe's name has only letters, digits and _ . + @ -");
    }
    bool is_sound = json_expect_object(json, members, error);
    for (size_t i = 0; is_sound && i < G_N_ELEMENTS(recipe_texts); i++) {
        is_sound = json_read_text(json, recipe_texts[i].name, LONG_TEXT_MAX_BYTES,
                                  G_STRUCT_MEMBER_P(recipe, recipe_texts[i].offset), error);
    }
    for (size_t i = 0; is_sound && i < G_N_ELEMENTS(recipe_lists); i++) {
        is_sound = recipe_read_words(json_member(json, recipe_lists[i].name), recipe_lists[i].name,
                                     G_STRUCT_MEMBER_P(recipe, recipe_lists[i].offset), error);
    }

    /* The agent runs git elsewhere. */
    if (recipe->repository != NULL && g_file_test(recipe->repository, G_FILE_TEST_EXISTS)) {
        g_autofree char *path = g_canonicalize_filename(recipe->repository, NULL);
        text_replace(&recipe->repository, path);
    }
    return is_sound && read_commands(json, "checkout", recipe->checkout, error) &&
           read_commands(json, "build", recipe->build, error) &&
           json_read_integer(json, "timeout_s", 1, JOB_DEADLINE_MAX_S, &recipe->timeout_s, error) &&
           json_read_bool(json, "takes_node", &recipe->takes_node, error) &&
           read_settings(recipe, json, error) && check_recipe(recipe, error);
}
