/* Asks the server for the verdict on a stored run. */
#include "cli.h"

#include "gemmwatch/report.h"

ExitStatus cli_status_for_gate(const char *gate)
{
    if (g_strcmp0(gate, gate_names[GATE_PASS]) == 0) {
        return STATUS_DONE;
    }
    return g_strcmp0(gate, gate_names[GATE_FAIL]) == 0 ? STATUS_FAILED : STATUS_INCONCLUSIVE;
}

/* No suite is named, so that no definition can hide a result from the gate. */
static Fields query_for(double run_id, const char *threshold)
{
    g_autofree char *candidate = g_strdup_printf("run:%.0f", run_id);
    Fields query = {0};
    fields_set_text(&query, "candidate", candidate);
    if (threshold != NULL) {
        fields_set_text(&query, "threshold", threshold);
    }
    return query;
}

cJSON *cli_compare_run(double run_id, const char *threshold, GError **error)
{
    g_auto(Fields) query = query_for(run_id, threshold);
    return client_call_json(&(Call){.path = "/api/compare", .query = &query}, error);
}

Reply *cli_report_run(double run_id, const char *threshold, const char *format, GError **error)
{
    g_auto(Fields) query = query_for(run_id, threshold);
    fields_set_text(&query, "format", format);
    return client_call(&(Call){.path = "/api/compare", .query = &query}, error);
}

char *cli_run_page(double run_id, const char *threshold)
{
    g_auto(Fields) query = query_for(run_id, threshold);
    return client_url("/compare", &query);
}

bool cli_show_run(const Invocation *invocation, double run_id, ExitStatus *status, GError **error)
{
    g_autoptr(Reply) reply =
        cli_report_run(run_id, NULL, invocation->wants_json ? "json" : "text", error);
    if (reply == NULL) {
        return false;
    }
    cli_write(reply->body);
    if (!invocation->wants_json) {
        g_autofree char *page = cli_run_page(run_id, NULL);
        cli_say("%s", page);
    }
    *status = cli_status_for_gate(reply->gate);
    return true;
}

size_t cli_count_reason(const cJSON *comparison, Reason reason)
{
    const cJSON *finding = NULL;
    cJSON_ArrayForEach (finding, json_member(comparison, "findings")) {
        if (g_strcmp0(cli_member_text(finding, "code"), report_reason_code(reason)) == 0) {
            return (size_t)cJSON_GetNumberValue(json_member(finding, "count"));
        }
    }
    return 0;
}
