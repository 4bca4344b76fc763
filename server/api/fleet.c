/* /api/fleet */
#include "hardware.h"

#include "gemmwatch/report.h"
#include "service/fleets.h"

enum {
    DAYS_MAX = 36500,
};

Selector *request_run_selector(const HttpRequest *request, const char *const *fields,
                               GError **error)
{
    g_autoptr(Selector) selector = selector_parse(request_query(request, "runs"), error);
    if (selector == NULL) {
        g_prefix_error(error, "runs: ");
        return NULL;
    }
    g_autoptr(Selector) within_run = selector_within_run(selector);
    if (selector->is_reference || !selector_is_empty(within_run)) {
        error_set(
            error, ERROR_INVALID_INPUT,
            "runs: takes only a run's fields, such as impl, node, commit, branch and env.NAME");
        return NULL;
    }
    for (const char *const *field = fields; *field != NULL; field++) {
        const char *value = request_query(request, *field);
        if (value != NULL && !selector_add(selector, *field, value, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&selector);
}

/* The report's scripts are inline, so it must never run where a reader's token is kept. */
static void offer_as_download(HttpResponse *response)
{
    response->content_type = "text/html; charset=utf-8";
    fields_set_text(&response->headers, "Content-Disposition", "attachment; filename=fleet.html");
    fields_set_text(&response->headers, "Content-Security-Policy", "sandbox");
}

bool fleet_get(const HttpRequest *request, HttpResponse *response, GError **error)
{
    static const char *const fields[] = {"device", "suite", NULL};
    const char *days_text = request_query(request, "days");
    int64_t days = FLEET_DAYS_DEFAULT;
    if (days_text != NULL && !text_to_integer(days_text, 1, DAYS_MAX, &days)) {
        return error_invalid(error, "days: must be a whole number from 1 to %d", DAYS_MAX);
    }
    const char *job_text = request_query(request, "job");
    int64_t job_id = 0;
    if (job_text != NULL && !text_to_integer(job_text, 1, INT64_MAX, &job_id)) {
        return error_invalid(error, "job: must be the id of a fleet check");
    }
    const char *format_name = request_query(request, "format");
    FleetFormat format = FLEET_AS_JSON;
    g_autoptr(Selector) selector =
        format_name == NULL || fleet_format_parse(format_name, &format, error)
            ? request_run_selector(request, fields, error)
            : NULL;
    g_autoptr(Db) db = selector != NULL ? db_acquire(request_pool(request), error) : NULL;
    g_autoptr(Fleet) fleet = db != NULL && db_begin_snapshot(db, error)
                                 ? fleets_judge(db, selector, job_id, days, error)
                                 : NULL;
    if (fleet == NULL ||
        !fleet_report(fleet, format, request_query(request, "pair"), response->body, error)) {
        return false;
    }
    response->content_type = format == FLEET_AS_JSON ? REPORT_JSON_TYPE : REPORT_TEXT_TYPE;
    if (format == FLEET_AS_HTML) {
        offer_as_download(response);
    }
    fields_set_text(&response->headers, REPORT_GATE_HEADER, fleet_gate(fleet));
    return true;
}
