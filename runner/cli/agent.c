/* gemmwatch agent, agent list and agent delete */
#include "job_commands.h"

#include "agent/agent.h"
#include "agent/sandboxed.h"
#include "gemmwatch/project.h"
#include "harness/inventory.h"

#include <string.h>

static bool read_config_file(AgentConfig *config, const char *path, GError **error)
{
    g_autofree char *text = cli_read_text(path, (Encoding){0}, error);
    if (text == NULL) {
        return false;
    }
    g_autoptr(cJSON) json = json_parse(text, strlen(text), error);
    return (json != NULL && agent_config_read(config, json, error)) ||
           error_prefix(error, "%s: ", path);
}

/*
 * Under the node's name, since a cluster's nodes often share one home and one configuration. The
 * agents of two projects may share that name too, and must not measure each other's builds.
 */
static void settle_work_dir(AgentConfig *config)
{
    g_autofree char *node = g_uri_escape_string(config->node, NULL, FALSE);
    g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "gemmwatch", "agents", NULL);
    g_autofree char *root =
        g_canonicalize_filename(config->work_dir ? config->work_dir : usual, NULL);
    g_autofree char *project = client_project();
    bool serves_one = ((const Project *)config->projects->pdata[0])->name == NULL;
    g_autofree char *lower = serves_one && project != NULL && !project_is_default(project)
                                 ? g_ascii_strdown(project, -1)
                                 : NULL;
    g_autofree char *name = g_strjoin("+", node, lower, NULL);
    g_autofree char *path = g_build_filename(root, name, NULL);
    text_replace(&config->work_dir, path);
}

bool agent_command(Invocation *invocation, GError **error)
{
    const char *path = NULL;
    const char *node = NULL;
    GStrv labels = NULL;
    GStrv backends = NULL;
    const GOptionEntry entries[] = {
        {"config", 0, 0, G_OPTION_ARG_STRING, &path,
         "Recipes and settings (default ~/.config/gemmwatch/agent.json, if it exists)", "FILE"},
        {"node", 0, 0, G_OPTION_ARG_STRING, &node, "This node's name (default: the host's)",
         "NAME"},
        {"label", 0, 0, G_OPTION_ARG_STRING_ARRAY, &labels, "A label that jobs can ask for",
         "KEY=VALUE"},
        {"backend", 0, 0, G_OPTION_ARG_STRING_ARRAY, &backends,
         "Offer this backend's devices (default: all that are found)", "NAME"},
        {0},
    };
    cli_add_options(invocation, entries);
    if (!cli_parse(invocation, 0, 0, error)) {
        return false;
    }
    g_autofree char *usual =
        g_build_filename(g_get_user_config_dir(), "gemmwatch", "agent.json", NULL);
    path = path == NULL && g_file_test(usual, G_FILE_TEST_EXISTS) ? usual : path;
    g_autoptr(AgentConfig) config = agent_config_new();
    config->path = path;
    if (!(path != NULL ? read_config_file(config, path, error)
                       : agent_config_read(config, NULL, error)) ||
        !cli_read_labels(labels, &config->labels, error)) {
        return false;
    }
    if (node != NULL && node[0] == '\0') {
        return error_invalid(error, "--node is empty");
    }
    text_replace(&config->node, node != NULL ? node : config->node);
    if (backends != NULL) {
        g_strfreev(config->backends);
        config->backends = g_strdupv(backends);
    }
    if (!inventory_check_backends((const char *const *)config->backends, error)) {
        return false;
    }
    settle_work_dir(config);
    return agent_serve(config, error);
}

bool job_worker_command(Invocation *invocation, GError **error)
{
    return cli_parse(invocation, 0, 0, error) && sandboxed_serve(error);
}

static void add_rows(cJSON *rows, const cJSON *agent)
{
    g_auto(Fields) labels = {0};
    fields_read(&labels, agent, "labels", NULL);
    g_autofree char *label_text = fields_describe(&labels);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json_member(agent, "recipes")) {
        g_ptr_array_add(names, cJSON_GetStringValue(json_member(item, "name")));
    }
    g_autofree char *recipes = text_list_join(names, " ");
    cJSON_ArrayForEach (item, json_member(agent, "devices")) {
        cJSON *row = cJSON_Duplicate(item, true);
        json_add_text_or_null(row, "node", cli_member_text(agent, "node"));
        json_add_text_or_null(row, "state", cli_member_text(agent, "state"));
        cJSON_AddStringToObject(row, "labels", label_text);
        cJSON_AddStringToObject(row, "recipes", recipes);
        cJSON_AddItemToArray(rows, row);
    }
}

bool agent_list_command(Invocation *invocation, GError **error)
{
    static const ListColumn columns[] = {
        {"node", "Node", ALIGN_LEFT, 0},       {"state", "State", ALIGN_LEFT, 0},
        {"backend", "Backend", ALIGN_LEFT, 0}, {"index", "Index", ALIGN_RIGHT, 0},
        {"model", "Device", ALIGN_LEFT, 0},    {"job", "Job", ALIGN_RIGHT, 0},
        {"labels", "Labels", ALIGN_LEFT, 0},   {"recipes", "Recipes", ALIGN_LEFT, 0},
        {"busy", "Other work", ALIGN_LEFT, 0}, {0},
    };
    Call call = {.path = "/api/agents"};
    if (!cli_parse(invocation, 0, 0, error)) {
        return false;
    }
    if (invocation->wants_json) {
        return cli_print_call(&call, error);
    }
    g_autoptr(cJSON) answer = client_call_json(&call, error);
    g_autoptr(cJSON) rows = cJSON_CreateArray();
    const cJSON *agent = NULL;
    cJSON_ArrayForEach (agent, json_member(answer, "agents")) {
        add_rows(rows, agent);
    }
    if (rows->child != NULL) {
        cli_print_table(rows, columns);
    } else if (answer != NULL) {
        cli_warn("no agent has registered; start `gemmwatch agent` on a node");
    }
    return answer != NULL;
}

bool agent_delete_command(Invocation *invocation, GError **error)
{
    return cli_delete(invocation, "/api/agents/", "agent", error);
}
