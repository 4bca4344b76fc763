#include "agents.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

enum {
    OFFERS_MAX = 256,
    LEASE_MAX_S = 3600,
};

static bool fail_no_such_agent(const char *node, GError **error)
{
    g_autofree char *excerpt = text_excerpt(node);
    return error_fail(error, ERROR_NOT_FOUND, "no agent has registered as node %s", excerpt);
}

static bool fail_replaced(const char *node, GError **error)
{
    return error_fail(error, ERROR_CONFLICT,
                      "another agent has since started as node %s; give each its own --node", node);
}

bool agents_read_session(const cJSON *json, char **session, GError **error)
{
    return json_read_text(json, "session", NAME_MAX_BYTES, session, error) &&
           ((*session != NULL && g_uuid_string_is_valid(*session)) ||
            error_invalid(error, "session: must be a UUID"));
}

static bool bind_required(DbParams *params, const cJSON *json, const char *name, GError **error)
{
    g_autofree char *text = NULL;
    bool is_read = json_read_text(json, name, LONG_NAME_MAX_BYTES, &text, error) &&
                   (text != NULL || error_invalid(error, "%s: is required", name));
    db_bind_text(params, text);
    return is_read;
}

static bool bind_flag(DbParams *params, const cJSON *json, const char *name, GError **error)
{
    bool flag = false;
    bool is_read = json_read_bool(json, name, &flag, error);
    db_bind_bool(params, flag);
    return is_read;
}

static bool insert_device(Db *db, const char *node, int position, const cJSON *json, GError **error)
{
    int64_t index = 0;
    g_auto(Fields) env = {0};
    g_autofree char *busy = NULL;
    g_auto(DbParams) params = {0};
    db_bind_text(&params, node);
    db_bind_integer(&params, position);
    if (!bind_required(&params, json, "backend", error) ||
        !bind_required(&params, json, "model", error) ||
        !json_read_integer(json, "index", 0, G_MAXINT16, &index, error) ||
        !fields_read(&env, json, "env", error) ||
        !json_read_text(json, "busy", LONG_TEXT_MAX_BYTES, &busy, error)) {
        return false;
    }
    db_bind_integer(&params, index);
    db_bind_text(&params, fields_json(&env));
    db_bind_name(&params, busy);
    return db_execute(db, "agent_device_insert", &params, error);
}

static bool insert_recipe(Db *db, const char *node, G_GNUC_UNUSED int position, const cJSON *json,
                          GError **error)
{
    g_autoptr(GPtrArray) suites = g_ptr_array_new();
    const cJSON *suite = NULL;
    cJSON_ArrayForEach (suite, json_member(json, "suites")) {
        if (!cJSON_IsString(suite)) {
            return error_invalid(error, "suites: must be a list of names");
        }
        g_ptr_array_add(suites, suite->valuestring);
    }
    g_auto(DbParams) params = {0};
    db_bind_text(&params, node);
    db_bind_list(&params, suites);
    return bind_required(&params, json, "name", error) &&
           bind_required(&params, json, "impl", error) &&
           bind_required(&params, json, "backend", error) &&
           bind_flag(&params, json, "checks_out", error) &&
           bind_flag(&params, json, "imports", error) &&
           bind_flag(&params, json, "takes_node", error) &&
           db_execute(db, "agent_recipe_insert", &params, error);
}

static bool insert_each(Db *db, const char *node, const cJSON *registration, const char *name,
                        bool (*insert)(Db *, const char *, int, const cJSON *, GError **),
                        GError **error)
{
    const cJSON *list = json_member(registration, name);
    if (list != NULL && (!cJSON_IsArray(list) || cJSON_GetArraySize(list) > OFFERS_MAX)) {
        return error_invalid(error, "%s: must be a list of at most %d", name, OFFERS_MAX);
    }
    int position = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        if (!insert(db, node, position, item, error)) {
            return error_prefix(error, "%s[%d]: ", name, position);
        }
        position++;
    }
    return true;
}

static bool save(Db *db, const char *node, const char *caller, const cJSON *registration,
                 GError **error)
{
    g_autofree char *session = NULL;
    g_auto(Fields) labels = {0};
    int64_t lease_s = 60;
    if (!agents_read_session(registration, &session, error) ||
        !job_read_labels(registration, &labels, error) ||
        !json_read_integer(registration, "lease_s", 1, LEASE_MAX_S, &lease_s, error)) {
        return false;
    }
    g_auto(DbParams) params = {0};
    db_bind_text(&params, node);
    db_bind_text(&params, session);
    db_bind_text(&params, caller);
    db_bind_text(&params, fields_json(&labels));
    db_bind_integer(&params, lease_s);
    g_autoptr(DbRows) rows = bind_required(&params, registration, "version", error) &&
                                     bind_flag(&params, registration, "is_starting", error)
                                 ? db_query(db, "agent_save", &params, error)
                                 : NULL;
    if (rows == NULL || db_row_count(rows) > 0) {
        return rows != NULL;
    }
    return cJSON_IsTrue(json_member(registration, "is_starting"))
               ? error_fail(error, ERROR_CONFLICT,
                            "an agent with another token is online as node %s; stop it, or give "
                            "this one its own --node",
                            node)
               : fail_replaced(node, error);
}

bool agents_register(Db *db, const char *node, const char *caller, const cJSON *registration,
                     GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, node);
    return save(db, node, caller, registration, error) &&
           db_execute(db, "agent_clear", &params, error) &&
           insert_each(db, node, registration, "devices", insert_device, error) &&
           insert_each(db, node, registration, "recipes", insert_recipe, error);
}

bool agents_touch(Db *db, const char *node, const char *caller, const char *session, bool is_last,
                  GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, node);
    db_bind_text(&params, session);
    db_bind_bool(&params, is_last);
    db_bind_text(&params, caller);
    g_autoptr(DbRows) rows = db_query(db, "agent_touch", &params, error);
    return rows != NULL && (db_row_count(rows) > 0 || fail_no_such_agent(node, error)) &&
           (db_bool((DbRow){rows, 0}, "is_own") || fail_replaced(node, error));
}

cJSON *agents_list(Db *db, GError **error)
{
    return db_query_json_by_name(db, "agent_list", NULL, error);
}

cJSON *agents_describe(Db *db, const char *node, GError **error)
{
    g_autoptr(cJSON) list = db_query_json_by_name(db, "agent_list", node, error);
    bool is_found = list != NULL && (list->child != NULL || fail_no_such_agent(node, error));
    return is_found ? cJSON_DetachItemFromArray(list, 0) : NULL;
}

bool agents_delete(Db *db, const char *node, GError **error)
{
    g_autoptr(cJSON) deleted = db_query_json_by_name(db, "agent_delete", node, error);
    return deleted != NULL && (deleted->child != NULL || fail_no_such_agent(node, error));
}

bool agents_plan_like_run(Db *db, const Run *run, int64_t from_job_id, Job **job, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, run->id);
    db_bind_id(&params, from_job_id);
    g_autoptr(DbRows) rows = db_query(db, "agent_for_run", &params, error);
    *job = rows != NULL && db_row_count(rows) > 0 ? job_new() : NULL;
    if (*job != NULL) {
        DbRow row = {rows, 0};
        (*job)->suite = g_strdup(run->suite);
        (*job)->commit = g_strdup(db_bool(row, "checks_out") ? run->commit : NULL);
        (*job)->recipe = g_strdup(db_text(row, "recipe"));
        (*job)->node = g_strdup(run->node);
        (*job)->backend = g_strdup(db_text(row, "backend"));
        (*job)->device_index = db_integer(row, "device_index");
    }
    return rows != NULL;
}
