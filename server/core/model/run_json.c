/* The run document. */
#include "gemmwatch/run.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <string.h>

#define ENV_PREFIX "env."

/* `id` is passed over, so that a document read from one server can be posted to another. */
static const char *const run_members[] = {
    "id",       "key",          "suite",         "impl",           "device",     "node",
    "nodes",    "device_index", "env",           "commit",         "branch",     "ancestry",
    "rerun_of", "dirty",        "partial",       "time",           "origin",     "credit",
    "results",  "shallow",      "target_branch", "default_branch", "merge_base", NULL};

static bool read_names(const cJSON *json, const char *member, GPtrArray *names, GError **error)
{
    const cJSON *list = json_member(json, member);
    if (list == NULL) {
        return true;
    }
    if (!cJSON_IsArray(list) || cJSON_GetArraySize(list) > RUN_LIST_MAX) {
        return error_invalid(error, "%s: must be a list of at most %d strings", member,
                             RUN_LIST_MAX);
    }
    g_ptr_array_set_size(names, 0);
    const cJSON *name = NULL;
    cJSON_ArrayForEach (name, list) {
        if (!cJSON_IsString(name) || strlen(name->valuestring) > NAME_MAX_BYTES) {
            return error_invalid(error, "%s[%u]: must be a string of at most %d bytes", member,
                                 names->len, NAME_MAX_BYTES);
        }
        g_ptr_array_add(names, g_strdup(name->valuestring));
    }
    return true;
}

static bool read_time(Run *run, const cJSON *json, GError **error)
{
    g_autofree char *text = NULL;
    if (!json_read_text(json, "time", NAME_MAX_BYTES, &text, error)) {
        return false;
    }
    return text == NULL || text_to_time(text, &run->time_us, error) ||
           error_prefix(error, "time: ");
}

/* Members that are absent leave the run as it is. */
static bool read_header(Run *run, const cJSON *json, GError **error)
{
    for (const RunTextField *field = run_text_fields; field->name != NULL; field++) {
        if (!json_read_text(json, field->name, field->max_bytes, run_text_slot(run, field),
                            error)) {
            return false;
        }
    }
    int origin = (int)run->origin;
    bool is_read =
        read_names(json, "nodes", run->nodes, error) &&
        read_names(json, "ancestry", run->ancestry, error) && read_time(run, json, error) &&
        json_read_integer(json, "device_index", 0, G_MAXINT16, &run->device_index, error) &&
        fields_read(&run->env, json, "env", error) &&
        json_read_bool(json, "dirty", &run->dirty, error) &&
        json_read_bool(json, "partial", &run->partial, error) &&
        json_read_bool(json, "shallow", &run->shallow, error) &&
        json_read_choice(json, "origin", origin_names, &origin, error);
    run->origin = (Origin)origin;
    return is_read;
}

static bool check_result_count(size_t count, GError **error)
{
    if (count == 0) {
        return error_invalid(error, "results: must be a list of at least one result, such as "
                                    "{\"op\": \"gemm\", \"unit\": \"us\", \"samples\": [62.7]}");
    }
    return count <= RUN_RESULTS_MAX ||
           error_invalid(error, "results: a run holds at most %d; post them as several runs",
                         RUN_RESULTS_MAX);
}

static Run *read_all_but_results(const cJSON *json, size_t result_count, GError **error)
{
    g_autoptr(Run) run = run_new();
    bool is_read = json_expect_object(json, run_members, error) && read_header(run, json, error) &&
                   check_result_count(result_count, error);
    return is_read ? g_steal_pointer(&run) : NULL;
}

static bool add_result(Run *run, const cJSON *item, GPtrArray *warnings, GError **error)
{
    Result *result = result_from_json(item, warnings, error);
    if (result == NULL) {
        return error_prefix(error, "results[%u]: ", run->results->len);
    }
    g_ptr_array_add(run->results, result);
    return true;
}

Run *run_from_json(const cJSON *json, GPtrArray *warnings, GError **error)
{
    const cJSON *results = json_member(json, "results");
    size_t count = cJSON_IsArray(results) ? (size_t)cJSON_GetArraySize(results) : 0;
    g_autoptr(Run) run = read_all_but_results(json, count, error);
    for (const cJSON *item = run != NULL ? results->child : NULL; item != NULL; item = item->next) {
        if (!add_result(run, item, warnings, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&run);
}

static void supply_absent(cJSON *item, const Fields *defaults)
{
    for (size_t i = 0; defaults != NULL && cJSON_IsObject(item) && i < defaults->count; i++) {
        const Field *field = defaults->items[i];
        if (json_member(item, field->name) == NULL) {
            cJSON_DeleteItemFromObjectCaseSensitive(item, field->name);
            cJSON_AddStringToObject(item, field->name, field->text);
        }
    }
}

Run *run_parse(JsonText *source, const Fields *defaults, GPtrArray *warnings, GError **error)
{
    JsonList list = {0};
    g_autoptr(cJSON) json = json_parse_apart(source, "results", &list, error);
    if (json == NULL || list.count == 0) {
        return json != NULL ? run_from_json(json, warnings, error) : NULL;
    }
    g_autoptr(Run) run = read_all_but_results(json, list.count, error);
    GError *fault = NULL;
    while (run != NULL && json_step(&list.items, run->results->len == 0, &fault)) {
        g_autoptr(cJSON) item = json_parse_item(&list.items, error);
        supply_absent(item, defaults);
        if (item == NULL || !add_result(run, item, warnings, error)) {
            return NULL;
        }
    }
    if (fault != NULL) {
        g_propagate_error(error, fault);
        return NULL;
    }
    return g_steal_pointer(&run);
}

bool run_is_settable(const char *name)
{
    static const char *const not_settable[] = {"id", "env", "results", NULL};
    return g_str_has_prefix(name, ENV_PREFIX) ||
           (text_is_among(run_members, name) && !text_is_among(not_settable, name));
}

/* Goes through the document's own reader, so that --set obeys the same rules. */
bool run_set(Run *run, const char *name, const char *text, GError **error)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    if (g_str_has_prefix(name, ENV_PREFIX)) {
        cJSON_AddStringToObject(cJSON_AddObjectToObject(json, "env"), name + strlen(ENV_PREFIX),
                                text);
    } else if (g_str_equal(name, "nodes") || g_str_equal(name, "ancestry")) {
        g_auto(GStrv) names = g_strsplit(text, ",", -1);
        cJSON_AddItemToObject(
            json, name,
            cJSON_CreateStringArray((const char *const *)names, (int)g_strv_length(names)));
    } else if (g_str_equal(name, "device_index") || g_str_equal(name, "dirty") ||
               g_str_equal(name, "partial") || g_str_equal(name, "shallow")) {
        cJSON *value = json_parse(text, strlen(text), NULL);
        cJSON_AddItemToObject(json, name, value != NULL ? value : cJSON_CreateString(text));
    } else {
        cJSON_AddStringToObject(json, name, text);
    }
    return read_header(run, json, error);
}

cJSON *run_header_to_json(const Run *run)
{
    cJSON *json = cJSON_CreateObject();
    if (run->id != 0) {
        json_add_number(json, "id", (double)run->id);
    }
    for (const RunTextField *field = run_text_fields; field->name != NULL; field++) {
        json_add_text_if_present(json, field->name, run_text(run, field));
    }
    if (run->nodes->len > 0) {
        json_add_text_list(json, "nodes", run->nodes);
    }
    if (run->device_index != DEVICE_INDEX_NONE) {
        json_add_number(json, "device_index", (double)run->device_index);
    }
    if (run->dirty) {
        cJSON_AddTrueToObject(json, "dirty");
    }
    if (run->partial) {
        cJSON_AddTrueToObject(json, "partial");
    }
    if (run->shallow) {
        cJSON_AddTrueToObject(json, "shallow");
    }
    if (run->time_us != RUN_TIME_NONE) {
        g_autofree char *time = text_from_time(run->time_us);
        cJSON_AddStringToObject(json, "time", time);
    }
    if (run->origin != ORIGIN_MEASURED) {
        cJSON_AddStringToObject(json, "origin", origin_names[run->origin]);
    }
    if (run->env.count > 0) {
        fields_add_to_json(&run->env, json, "env");
    }
    return json;
}

static cJSON *all_but_results(const Run *run)
{
    cJSON *json = run_header_to_json(run);
    if (run->ancestry->len > 0) {
        json_add_text_list(json, "ancestry", run->ancestry);
    }
    return json;
}

cJSON *run_to_json(const Run *run)
{
    cJSON *json = all_but_results(run);
    cJSON *results = cJSON_AddArrayToObject(json, "results");
    for (guint i = 0; i < run->results->len; i++) {
        cJSON_AddItemToArray(results, result_to_json(run->results->pdata[i]));
    }
    return json;
}

void run_write_with(const Run *run, ResultExtras *add, const void *data, GString *out)
{
    g_autoptr(cJSON) header = all_but_results(run);
    g_autofree char *members = json_print(header);
    g_string_append_len(out, members, (gssize)strlen(members) - 1);
    json_put_raw(out, "results", "[");
    for (guint i = 0; i < run->results->len; i++) {
        g_autoptr(cJSON) json = result_to_json(run->results->pdata[i]);
        if (add != NULL) {
            add(json, run->results->pdata[i], data);
        }
        g_autofree char *text = json_print(json);
        g_string_append(g_string_append(out, i > 0 ? "," : ""), text);
    }
    g_string_append(out, "]}");
}

void run_write(const Run *run, GString *out)
{
    run_write_with(run, NULL, NULL, out);
}

char *run_print(const Run *run)
{
    GString *out = g_string_new(NULL);
    run_write(run, out);
    return g_string_free(out, FALSE);
}
