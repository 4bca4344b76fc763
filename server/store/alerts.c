#include "alerts.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <inttypes.h>

const char *const alert_state_names[] = {"open", "acknowledged", "expected", "resolved", NULL};

static const char *const place_fields[] = {"suite", "impl", "device", "node"};

Alert *alert_new(void)
{
    Alert *alert = g_new0(Alert, 1);
    alert->place = run_new();
    return alert;
}

void alert_free(Alert *alert)
{
    run_unref(alert->place);
    g_free(alert->title);
    g_free(alert->good.commit);
    g_free(alert->bad.commit);
    cause_clear(&alert->cause);
    g_free(alert->note);
    g_free(alert->confirmation);
    g_free(alert->bisection);
    g_free(alert);
}

bool alert_is_wanted(const Alert *alert)
{
    return alert->state == ALERT_OPEN || alert->state == ALERT_ACKNOWLEDGED;
}

static void add_edge(cJSON *parent, const char *name, const AlertEdge *edge)
{
    cJSON *json = cJSON_AddObjectToObject(parent, name);
    json_add_number(json, "run", (double)edge->run_id);
    json_add_text_or_null(json, "commit", edge->commit);
}

static void add_cases(cJSON *parent, const GPtrArray *cases)
{
    cJSON *list = cJSON_AddArrayToObject(parent, "cases");
    for (guint i = 0; i < cases->len; i++) {
        const Result *levels = cases->pdata[i];
        cJSON *json = json_append_object(list);
        case_add_to_json(&levels->subject, json);
        json_add_text_if_present(json, "label", levels->label);
        cJSON_AddStringToObject(json, "unit", levels->unit);
        json_add_number(json, "before", g_array_index(levels->samples, double, LEVEL_BEFORE));
        json_add_number(json, "after", g_array_index(levels->samples, double, LEVEL_AFTER));
    }
}

cJSON *alert_to_json(const Alert *alert)
{
    cJSON *json = cJSON_CreateObject();
    json_add_number(json, "id", (double)alert->id);
    cJSON_AddStringToObject(json, "state", alert_state_names[alert->state]);
    cJSON_AddStringToObject(json, "title", alert->title);
    json_add_number(json, "change", alert->change);
    for (size_t i = 0; i < G_N_ELEMENTS(place_fields); i++) {
        json_add_text_or_null(json, place_fields[i],
                              run_text(alert->place, run_text_field_find(place_fields[i])));
    }
    cJSON_AddStringToObject(json, "origin", origin_names[alert->place->origin]);
    cause_add_to_json(&alert->cause, json, "cause");
    add_edge(json, "last_good", &alert->good);
    add_edge(json, "first_bad", &alert->bad);
    json_add_text_or_null(json, "note", alert->note);
    g_autofree char *created = text_from_time(alert->created_us);
    g_autofree char *updated = text_from_time(alert->updated_us);
    cJSON_AddStringToObject(json, "created", created);
    cJSON_AddStringToObject(json, "updated", updated);
    cJSON_AddRawToObject(json, "confirmation", alert->confirmation ? alert->confirmation : "null");
    cJSON_AddRawToObject(json, "bisection", alert->bisection ? alert->bisection : "null");
    add_cases(json, alert->place->results);
    return json;
}

static void read_stamps(DbRow row, Alert *alert)
{
    alert->id = db_integer(row, "id");
    alert->created_us = db_time_us(row, "created");
    alert->updated_us = db_time_us(row, "updated");
}

static Alert *read_alert(DbRow row, GError **error)
{
    g_autoptr(Alert) alert = alert_new();
    read_stamps(row, alert);
    alert->state = (AlertState)db_choice(row, "state", alert_state_names);
    for (size_t i = 0; i < G_N_ELEMENTS(place_fields); i++) {
        text_replace(run_text_slot(alert->place, run_text_field_find(place_fields[i])),
                     db_text(row, place_fields[i]));
    }
    alert->place->origin = (Origin)db_choice(row, "origin", origin_names);
    if (db_text(row, "cause") != NULL) {
        alert->cause.kind =
            (CauseKind)(CAUSE_CODE + db_choice(row, "cause", cause_names + CAUSE_CODE));
        alert->cause.reason = g_strdup(db_text(row, "cause_reason"));
    }
    alert->title = g_strdup(db_text(row, "title"));
    alert->change = db_double(row, "change");
    alert->good =
        (AlertEdge){db_integer(row, "good_run_id"), g_strdup(db_text(row, "good_commit"))};
    alert->bad = (AlertEdge){db_integer(row, "bad_run_id"), g_strdup(db_text(row, "bad_commit"))};
    alert->restored_run_id = db_integer(row, "restored_run_id");
    alert->found_run_id = db_integer(row, "found_run_id");
    alert->note = g_strdup(db_text(row, "note"));
    alert->confirmation = g_strdup(db_text(row, "confirmation"));
    alert->bisection = g_strdup(db_text(row, "bisection"));

    g_autoptr(cJSON) cases = cJSON_Parse(db_text(row, "cases"));
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, cases) {
        Result *levels = result_from_json(item, NULL, error);
        if (levels == NULL) {
            return NULL;
        }
        g_ptr_array_add(alert->place->results, levels);
    }
    return g_steal_pointer(&alert);
}

GPtrArray *alerts_find(Db *db, const AlertFilter *filter, int64_t limit, GError **error)
{
    const Run *place = filter->same_place;
    g_auto(DbParams) params = {0};
    db_bind_id(&params, filter->id);
    db_bind_text(&params, filter->state);
    void (*bind)(DbParams *, const char *) = place != NULL ? db_bind_name : db_bind_text;
    bind(&params, place != NULL ? place->suite : filter->suite);
    bind(&params, place != NULL ? place->impl : NULL);
    bind(&params, place != NULL ? place->device : NULL);
    db_bind_id(&params, filter->below_id);
    db_bind_integer(&params, limit);
    db_bind_bool(&params, filter->adds_progress);
    g_autoptr(DbRows) rows = db_query(db, "alert_find", &params, error);
    if (rows == NULL) {
        return NULL;
    }
    g_autoptr(GPtrArray) alerts = g_ptr_array_new_with_free_func((GDestroyNotify)alert_free);
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        Alert *alert = read_alert(row, error);
        if (alert == NULL) {
            return NULL;
        }
        g_ptr_array_add(alerts, alert);
    }
    return g_steal_pointer(&alerts);
}

Alert *alerts_load(Db *db, int64_t id, GError **error)
{
    g_autoptr(GPtrArray) found =
        alerts_find(db, &(AlertFilter){.id = id, .adds_progress = true}, 1, error);
    if (found == NULL || (found->len == 0 &&
                          !error_fail(error, ERROR_NOT_FOUND, "there is no alert %" PRId64, id))) {
        return NULL;
    }
    return g_ptr_array_steal_index(found, 0);
}

static void bind_place_and_range(DbParams *params, const Alert *alert)
{
    for (size_t i = 0; i < G_N_ELEMENTS(place_fields); i++) {
        db_bind_name(params, run_text(alert->place, run_text_field_find(place_fields[i])));
    }
    db_bind_integer(params, alert->good.run_id);
    db_bind_name(params, alert->good.commit);
    db_bind_integer(params, alert->bad.run_id);
    db_bind_name(params, alert->bad.commit);
}

bool alerts_save(Db *db, Alert *alert, GError **error)
{
    g_autoptr(cJSON) document = run_to_json(alert->place);
    g_autofree char *cases = json_print(json_member(document, "results"));
    g_auto(DbParams) params = {0};
    db_bind_id(&params, alert->id);
    db_bind_text(&params, alert_state_names[alert->state]);
    db_bind_text(&params, alert->title);
    db_bind_double(&params, alert->change);
    db_bind_text(&params, cases);
    db_bind_integer(&params, alert->restored_run_id);
    db_bind_name(&params, alert->note);
    bind_place_and_range(&params, alert);
    db_bind_text(&params, cause_names[alert->cause.kind]);
    db_bind_text(&params, alert->cause.reason);
    g_autoptr(DbRows) rows = db_query(db, "alert_save", &params, error);
    if (rows != NULL) {
        read_stamps((DbRow){rows, 0}, alert);
    }
    return rows != NULL;
}

bool alerts_lock(Db *db, GError **error)
{
    return db_execute(db, "alert_lock", NULL, error);
}

bool alerts_queue_scan(Db *db, int64_t run_id, GError **error)
{
    return db_execute_on_id(db, "scan_queue", run_id, NULL, error);
}

cJSON *alerts_find_unsettled_runs(Db *db, int64_t settled_id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_id(&params, settled_id);
    return db_query_json(db, "scan_unsettled_runs", &params, error);
}

bool alerts_take_scan(Db *db, int64_t *run_id, GError **error)
{
    g_autoptr(DbRows) rows = db_query(db, "scan_take", NULL, error);
    *run_id = rows != NULL && db_row_count(rows) > 0 ? db_integer((DbRow){rows, 0}, "run_id") : 0;
    return rows != NULL;
}
