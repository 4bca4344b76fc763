/* What `run` and `submit` do with a run once it is stored: show it, and ask the gate. */
#include "cli.h"

ExitStatus cli_status_for_gate(const char *gate)
{
    if (g_strcmp0(gate, gate_names[GATE_PASS]) == 0) {
        return STATUS_DONE;
    }
    return g_strcmp0(gate, gate_names[GATE_FAIL]) == 0 ? STATUS_FAILED : STATUS_INCONCLUSIVE;
}

/* No suite is named, so that no definition can hide a result from the gate. */
static Fields query_for(double run_id)
{
    g_autofree char *candidate = g_strdup_printf("run:%.0f", run_id);
    Fields query = {0};
    fields_set_text(&query, "candidate", candidate);
    return query;
}

cJSON *cli_compare_run(double run_id, GError **error)
{
    g_auto(Fields) query = query_for(run_id);
    return client_call_json(&(Call){.path = "/api/compare", .query = &query}, error);
}

bool cli_show_run(const Invocation *invocation, double run_id, ExitStatus *status, GError **error)
{
    g_auto(Fields) query = query_for(run_id);
    g_autofree char *page = client_url("/compare", &query);
    fields_set_text(&query, "format", invocation->wants_json ? "json" : "text");
    g_autoptr(Reply) reply = client_call(&(Call){.path = "/api/compare", .query = &query}, error);
    if (reply == NULL) {
        return false;
    }
    cli_write(reply->body);
    if (!invocation->wants_json) {
        cli_say("%s", page);
    }
    *status = cli_status_for_gate(reply->gate);
    return true;
}

void cli_call_off_reruns(double run_id)
{
    g_autofree char *path = g_strdup_printf("/api/confirmations/%.0f/cancel", run_id);
    cJSON_Delete(client_call_json(&(Call){.method = "POST", .path = path, .body = ""}, NULL));
}
