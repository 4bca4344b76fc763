/* /api/alerts */
#include "handlers.h"

#include "gemmwatch/report.h"
#include "service/alerts.h"

#include <inttypes.h>

enum {
    PAGE_ALERTS = 100
};

static bool read_filter(const HttpRequest *request, AlertFilter *filter, GError **error)
{
    filter->suite = request_query(request, "suite");
    filter->state = request_query(request, "state");
    if (filter->state != NULL && !g_strv_contains(alert_state_names, filter->state)) {
        return error_invalid(error, "state: must be open, acknowledged, expected or resolved");
    }
    return request_cursor_id(request, &filter->below_id, error);
}

bool alerts_index(const HttpRequest *request, HttpResponse *response, GError **error)
{
    AlertFilter filter = {.adds_progress = true};
    g_autoptr(Db) db =
        read_filter(request, &filter, error) ? db_acquire(request_pool(request), error) : NULL;
    g_autoptr(GPtrArray) alerts =
        db != NULL ? alerts_find(db, &filter, PAGE_ALERTS + 1, error) : NULL;
    if (alerts == NULL) {
        return false;
    }
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(json, "alerts");
    for (guint i = 0; i < MIN(alerts->len, PAGE_ALERTS); i++) {
        cJSON_AddItemToArray(list, report_alert_json(alerts->pdata[i]));
    }
    g_autofree char *next =
        alerts->len > PAGE_ALERTS
            ? g_strdup_printf("%" PRId64, ((const Alert *)alerts->pdata[PAGE_ALERTS - 1])->id)
            : NULL;
    json_add_text_or_null(json, "next_cursor", next);
    http_respond_json(response, HTTP_OK, json);
    return true;
}

bool alerts_get(const HttpRequest *request, HttpResponse *response, GError **error)
{
    int64_t id = 0;
    g_autoptr(Db) db = request_db_for_id(request, "alert", &id, error);
    g_autoptr(Alert) alert = db != NULL ? alerts_load(db, id, error) : NULL;
    return alert != NULL && respond_with(response, HTTP_OK, NULL, report_alert_json(alert));
}

bool alerts_change(const HttpRequest *request, HttpResponse *response, GError **error)
{
    static const char *const members[] = {"state", "note", NULL};
    int64_t id = 0;
    int state = -1;
    g_autofree char *note = NULL;
    g_autoptr(cJSON) body =
        request_id(request, "alert", &id, error) ? request_json(request, error) : NULL;
    if (body == NULL || !json_expect_object(body, members, error) ||
        !json_read_choice(body, "state", alert_state_names, &state, error) ||
        !json_read_text(body, "note", LONG_TEXT_MAX_BYTES, &note, error)) {
        return false;
    }
    if (state < 0) {
        return error_invalid(error, "state: is required: open, acknowledged, expected or resolved");
    }
    g_auto(Edit) edit = {.kind = EDIT_ALERT, .id = id};
    g_autoptr(Alert) alert = edit_begin(&edit, request, error)
                                 ? alerts_triage(edit.db, id, (AlertState)state, note, error)
                                 : NULL;
    return alert != NULL && edit_commit(&edit, error) &&
           respond_with(response, HTTP_OK, NULL, report_alert_json(alert));
}
