#include "config.h"

#include "gemmwatch/error.h"
#include "gemmwatch/job.h"
#include "gemmwatch/project.h"
#include "gemmwatch/text.h"

#include <string.h>

#define POLL_MIN_S 0.01

enum {
    LEASE_MAX_S = 3600
};

static void project_free(Project *project)
{
    g_free(project->name);
    g_free(project->token);
    g_ptr_array_unref(project->recipes);
    recipe_free(project->plain);
    g_strfreev(project->read);
    g_strfreev(project->write);
    g_free(project);
}

AgentConfig *agent_config_new(void)
{
    AgentConfig *config = g_new0(AgentConfig, 1);
    config->node = g_strdup(g_get_host_name());
    config->backends = g_new0(char *, 1);
    config->poll_s = 2;
    config->lease_s = 60;
    config->read = g_new0(char *, 1);
    config->projects = g_ptr_array_new_with_free_func((GDestroyNotify)project_free);
    return config;
}

void agent_config_free(AgentConfig *config)
{
    g_free(config->node);
    fields_clear(&config->labels);
    g_strfreev(config->backends);
    g_free(config->work_dir);
    g_strfreev(config->read);
    g_ptr_array_unref(config->projects);
    g_free(config);
}

static bool read_recipes(Project *project, const cJSON *recipes, GError **error)
{
    if (recipes != NULL && !cJSON_IsObject(recipes)) {
        return error_invalid(error, "recipes: must be an object, with each under its name");
    }
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, recipes) {
        Recipe *recipe = recipe_new();
        g_ptr_array_add(project->recipes, recipe);
        recipe->env = fields_copy(&project->plain->env);
        if (!recipe_read(recipe, item->string, item, error)) {
            return error_prefix(error, "recipes.%s: ", item->string);
        }
    }
    return true;
}

static Project *add_project(AgentConfig *config, const char *name)
{
    Project *project = g_new(Project, 1);
    *project = (Project){.name = g_strdup(name),
                         .recipes = g_ptr_array_new_with_free_func((GDestroyNotify)recipe_free),
                         .plain = recipe_new()};
    g_ptr_array_add(config->projects, project);
    return project;
}

/* A line end within a token would start a header of its own. */
static bool read_project(Project *project, const cJSON *json, GError **error)
{
    static const char *const members[] = {"token", "env", "recipes", "read", "write", NULL};
    return project_check_name(project->name, error) && json_expect_object(json, members, error) &&
           json_read_text(json, "token", NAME_MAX_BYTES, &project->token, error) &&
           (project->token == NULL || strpbrk(project->token, "\r\n") == NULL ||
            error_invalid(error, "token: has more than one line")) &&
           recipe_read_env(project->plain, json, error) &&
           recipe_read_words(json_member(json, "read"), "read", &project->read, error) &&
           recipe_read_words(json_member(json, "write"), "write", &project->write, error) &&
           read_recipes(project, json_member(json, "recipes"), error);
}

/* Recipes beside the projects were written for one team, and must not pass to the others. */
static bool read_projects(AgentConfig *config, const cJSON *json, GError **error)
{
    const cJSON *projects = json_member(json, "projects");
    const cJSON *recipes = json_member(json, "recipes");
    if (projects == NULL) {
        return (config->read[0] == NULL || error_invalid(error, "read: is for projects")) &&
               read_recipes(add_project(config, NULL), recipes, error);
    }
    if (!cJSON_IsObject(projects) || projects->child == NULL) {
        return error_invalid(error, "projects: must be an object, with each under its name, such "
                                    "as {\"default\": {}}");
    }
    if (recipes != NULL) {
        return error_invalid(error, "recipes: move them into the projects that they are for");
    }
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, projects) {
        if (cJSON_GetObjectItem(projects, item->string) != item) {
            return error_invalid(error, "projects: %s is there twice", item->string);
        }
        if (!read_project(add_project(config, item->string), item, error)) {
            return error_prefix(error, "projects.%s: ", item->string);
        }
    }
    return true;
}

bool agent_config_read(AgentConfig *config, const cJSON *json, GError **error)
{
    static const char *const members[] = {"node",     "labels",  "backends",  "work_dir",
                                          "poll_s",   "lease_s", "when_busy", "recipes",
                                          "projects", "read",    NULL};
    static const char *const busy_choices[] = {"wait", "measure", NULL};
    int when_busy = 0;
    if ((json != NULL && !json_expect_object(json, members, error)) ||
        !recipe_read_words(json_member(json, "read"), "read", &config->read, error) ||
        !json_read_text(json, "node", NAME_MAX_BYTES, &config->node, error) ||
        !job_read_labels(json, &config->labels, error) ||
        !recipe_read_words(json_member(json, "backends"), "backends", &config->backends, error) ||
        !json_read_text(json, "work_dir", LONG_TEXT_MAX_BYTES, &config->work_dir, error) ||
        !json_read_integer(json, "lease_s", 1, LEASE_MAX_S, &config->lease_s, error) ||
        !json_read_choice(json, "when_busy", busy_choices, &when_busy, error)) {
        return false;
    }
    config->measures_when_busy = when_busy == 1;
    const cJSON *poll = json_member(json, "poll_s");
    config->poll_s = poll != NULL ? cJSON_GetNumberValue(poll) : config->poll_s;
    return (config->poll_s >= POLL_MIN_S ||
            error_invalid(error, "poll_s: must be a number of seconds from %g", POLL_MIN_S)) &&
           read_projects(config, json, error);
}

const Recipe *project_recipe(const Project *project, const char *name)
{
    if (name == NULL) {
        return project->plain;
    }
    for (guint i = 0; i < project->recipes->len; i++) {
        const Recipe *recipe = project->recipes->pdata[i];
        if (g_str_equal(recipe->name, name)) {
            return recipe;
        }
    }
    return NULL;
}
