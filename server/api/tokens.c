/* /api/tokens */
#include "handlers.h"

#include "gemmwatch/case.h"
#include "monitor/log.h"

#include <string.h>

enum {
    DAYS_MAX = 36500,
    NODE_PATTERNS_MAX = 4096,
};

/* A confined token's entry goes to its project's trail, whichever project the request meant. */
static bool commit_change(Edit *edit, const cJSON *token, GError **error)
{
    const char *name = cJSON_GetStringValue(json_member(token, "project"));
    g_autoptr(Project) project = name != NULL ? projects_get(edit->db, name, error) : NULL;
    edit->id = (int64_t)cJSON_GetNumberValue(json_member(token, "id"));
    edit->project_id = project != NULL ? project->id : 0;
    return (name == NULL || project != NULL) && edit_commit(edit, error);
}

/* Commits, logs who changed which token, and answers with `changed`, which may be NULL. */
static bool respond_with_change(Edit *edit, const char *event, unsigned status, cJSON *changed,
                                HttpResponse *response, GError **error)
{
    static const char *const logged[] = {"id", "name", "scope"};
    g_autoptr(cJSON) token = changed;
    if (token == NULL || !commit_change(edit, token, error)) {
        return false;
    }
    g_auto(Fields) details = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(logged); i++) {
        fields_set_json(&details, logged[i], json_member(token, logged[i]));
    }
    fields_set_text(&details, "by", edit->who);
    log_event(G_LOG_LEVEL_MESSAGE, event, &details);
    return respond_with(response, status, NULL, g_steal_pointer(&token));
}

/* The project whose tokens the request is about, or 0 for all the server's. */
static int64_t project_in_view(const HttpRequest *request)
{
    const Access *access = request_access(request);
    return access_administers_server(access) ? 0 : access->project->id;
}

static bool tokens_index(const HttpRequest *request, HttpResponse *response, GError **error)
{
    g_autoptr(Db) db = request_server_db(request, error);
    return db != NULL && respond_with(response, HTTP_OK, "tokens",
                                      tokens_list(db, project_in_view(request), error));
}

static bool read_nodes(const cJSON *body, int scope, GPtrArray *nodes, GError **error)
{
    const cJSON *list = json_member(body, "nodes");
    if (list == NULL) {
        return true;
    }
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        const char *pattern = cJSON_GetStringValue(item);
        if (pattern == NULL || pattern[0] == '\0' || strlen(pattern) > NAME_MAX_BYTES ||
            strchr(pattern, ',') != NULL ||
            g_regex_match_simple("\\d\\d-|-\\d\\d", strchrnul(pattern, '['), 0, 0)) {
            return error_invalid(
                error, "nodes: each must be a name, or a pattern as the shell has them, such as "
                       "gpu-* or gpu-0[1-8]; expand Slurm's lists with `scontrol show hostnames`");
        }
        g_ptr_array_add(nodes, item->valuestring);
    }
    if (!cJSON_IsArray(list) || nodes->len == 0 || nodes->len > NODE_PATTERNS_MAX) {
        return error_invalid(error, "nodes: must list 1 to %d names or patterns",
                             NODE_PATTERNS_MAX);
    }
    return scope == SCOPE_AGENT || scope == SCOPE_SUBMIT ||
           error_invalid(
               error, "nodes: only a token of the scope agent or submit can be confined to nodes");
}

/* Only the server's admin can choose, so that no one hands out more than they hold. */
static bool choose_project(const HttpRequest *request, Db *db, const char *name, Project **chosen,
                           GError **error)
{
    const Project *own = request_access(request)->project;
    if (project_in_view(request) != 0) {
        if (name != NULL && g_ascii_strcasecmp(name, own->name) != 0) {
            return error_fail(error, ERROR_FORBIDDEN,
                              "project: this request can make tokens for %s alone", own->name);
        }
        name = own->name;
    }
    *chosen = name != NULL ? projects_get(db, name, error) : NULL;
    return name == NULL || *chosen != NULL;
}

static bool tokens_create(const HttpRequest *request, HttpResponse *response, GError **error)
{
    static const char *const members[] = {"name", "scope", "days", "project", "nodes", NULL};
    g_autofree char *name = NULL;
    g_autofree char *project_name = NULL;
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    int scope = -1;
    int64_t days = 0;
    g_autoptr(cJSON) body = request_json(request, error);
    if (body == NULL || !json_expect_object(body, members, error) ||
        !json_read_text(body, "name", NAME_MAX_BYTES, &name, error) ||
        !json_read_text(body, "project", NAME_MAX_BYTES, &project_name, error) ||
        !json_read_choice(body, "scope", scope_names, &scope, error) ||
        !json_read_integer(body, "days", 1, DAYS_MAX, &days, error)) {
        return false;
    }
    if (name == NULL) {
        return error_invalid(error, "name: is required; say who or what will hold the token");
    }
    if (scope < 0) {
        return error_invalid(error, "scope: is required: read, submit, agent or admin");
    }
    if (project_name == NULL && json_member(body, "project") != NULL) {
        return error_invalid(
            error, "project: is empty; leave it out for a token that is confined to none");
    }
    g_auto(Edit) edit = {.kind = EDIT_TOKEN};
    g_autoptr(Project) project = NULL;
    if (!read_nodes(body, scope, nodes, error) || !edit_begin(&edit, request, error) ||
        !choose_project(request, edit.db, project_name, &project, error)) {
        return false;
    }
    NewToken wanted = {.name = name,
                       .scope = scope_names[scope],
                       .days = days,
                       .project_id = project != NULL ? project->id : 0,
                       .project = project != NULL ? project->name : NULL,
                       .nodes = nodes->len > 0 ? nodes : NULL};
    return respond_with_change(&edit, "token added", HTTP_CREATED,
                               tokens_add(edit.db, &wanted, error), response, error);
}

static bool tokens_remove(const HttpRequest *request, HttpResponse *response, GError **error)
{
    g_auto(Edit) edit = {.kind = EDIT_TOKEN};
    return request_id(request, "token", &edit.id, error) && edit_begin(&edit, request, error) &&
           respond_with_change(&edit, "token revoked", HTTP_OK,
                               tokens_revoke(edit.db, project_in_view(request), edit.id, error),
                               response, error);
}

const Route token_routes[] = {
    {.method = HTTP_GET, .path = "/api/tokens", .scope = SCOPE_ADMIN, .handle = tokens_index},
    {
        .method = HTTP_POST,
        .path = "/api/tokens",
        .scope = SCOPE_ADMIN,
        .max_body_bytes = SETTING_BODY_MAX_BYTES,
        .handle = tokens_create,
    },
    {.method = HTTP_DELETE, .path = "/api/tokens/*", .scope = SCOPE_ADMIN, .handle = tokens_remove},
    {0},
};
