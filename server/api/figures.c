/* Whole run documents: stored or previewed, and plain or with what follows from their samples. */
#include "handlers.h"

#include "gemmwatch/report.h"
#include "gemmwatch/roofline.h"
#include "store/devices.h"
#include "store/runs.h"

#include <math.h>
#include <string.h>

static void add_figures(cJSON *json, const Result *result, const void *profile)
{
    double median = result_usable_value(result);
    double time_s = result_is_time(result) ? median : NAN;
    json_add_number(json, "median", median);
    json_add_number(json, "tflops", case_flop(&result->subject) / time_s / 1e12);
    json_add_number(json, "bus_bytes_per_s", case_bus_bytes(&result->subject) / time_s);
    g_autofree char *impossible = result_why_impossible(profile, result);
    json_add_text_if_present(json, "impossible", impossible);
}

static bool answer_with_run(const HttpRequest *request, bool has_figures, HttpResponse *response,
                            GError **error)
{
    int64_t id = 0;
    g_autoptr(Db) db = request_db_for_id(request, "run", &id, error);
    g_autoptr(Run) run =
        db != NULL && db_begin_snapshot(db, error) ? runs_load(db, id, error) : NULL;
    g_autoptr(Device) profile = NULL;
    if (run == NULL || (has_figures && !devices_find(db, run->device, &profile, error))) {
        return false;
    }
    g_clear_pointer(&db, db_release);
    response->content_type = REPORT_JSON_TYPE;
    run_write_with(run, has_figures ? add_figures : NULL, profile, response->body);
    g_string_append_c(response->body, '\n');
    return true;
}

bool runs_get(const HttpRequest *request, HttpResponse *response, GError **error)
{
    return answer_with_run(request, false, response, error);
}

bool figures_get(const HttpRequest *request, HttpResponse *response, GError **error)
{
    return answer_with_run(request, true, response, error);
}

static bool find_profile(const HttpRequest *request, const Run *run, Device **profile,
                         GError **error)
{
    g_autoptr(Db) db = db_acquire(request_pool(request), error);
    return db != NULL && devices_find(db, run->device, profile, error);
}

bool figures_preview(const HttpRequest *request, HttpResponse *response, GError **error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(cJSON) explanation = cJSON_CreateObject();
    g_autoptr(GPtrArray) runs = request_imported_runs(request, explanation, warnings, error);
    if (runs == NULL) {
        response->error_members = cJSON_CreateObject();
        cJSON_AddItemToObject(response->error_members, "explanation",
                              g_steal_pointer(&explanation));
        return false;
    }
    GString *out = response->body;
    g_string_append(out, "{\"runs\":[");
    for (guint i = 0; i < runs->len; i++) {
        g_autoptr(Device) profile = NULL;
        if (!find_profile(request, runs->pdata[i], &profile, error)) {
            return false;
        }
        run_warn_of_impossible(profile, runs->pdata[i], warnings);
        g_string_append(out, i > 0 ? "," : "");
        run_write_with(runs->pdata[i], add_figures, profile, out);
    }
    g_autoptr(cJSON) rest = cJSON_CreateObject();
    json_add_text_list(rest, "warnings", warnings);
    cJSON_AddItemToObject(rest, "explanation", g_steal_pointer(&explanation));
    g_autofree char *members = json_print(rest);
    g_string_append_printf(out, "],%s\n", members + strlen("{"));
    response->content_type = REPORT_JSON_TYPE;
    return true;
}
