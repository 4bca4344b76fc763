/* Whole run documents: stored or previewed, and plain or with what follows from their samples. */
#include "handlers.h"

#include "gemmwatch/report.h"
#include "gemmwatch/roofline.h"
#include "store/devices.h"
#include "store/runs.h"

#include <math.h>
#include <string.h>

static void add_figures(cJSON *json, const Result *result, const Device *profile)
{
    double median = result_usable_value(result);
    double time_s = result_is_time(result) ? median : NAN;
    json_add_number(json, "median", median);
    json_add_number(json, "tflops", case_flop(&result->subject) / time_s / 1e12);
    json_add_number(json, "bus_bytes_per_s", case_bus_bytes(&result->subject) / time_s);
    g_autofree char *impossible = result_why_impossible(profile, result);
    json_add_text_if_present(json, "impossible", impossible);
}

/* Takes the object over, and leaves out its closing brace. */
static void append_open(GString *out, cJSON *taken)
{
    g_autoptr(cJSON) object = taken;
    g_autofree char *text = json_print(object);
    g_string_append_len(out, text, (gssize)strlen(text) - 1);
}

/* A result at a time, since a tree of them all is many times the size of its text. */
static void append_run(GString *out, const Run *run, bool has_figures, const Device *profile)
{
    cJSON *header = run_header_to_json(run);
    if (run->ancestry->len > 0) {
        json_add_text_list(header, "ancestry", run->ancestry);
    }
    append_open(out, header);
    json_put_raw(out, "results", "[");
    for (guint i = 0; i < run->results->len; i++) {
        cJSON *json = result_to_json(run->results->pdata[i]);
        if (has_figures) {
            add_figures(json, run->results->pdata[i], profile);
        }
        append_open(out, json);
        g_string_append(out, i + 1 < run->results->len ? "}," : "}");
    }
    g_string_append(out, "]}");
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
    append_run(response->body, run, has_figures, profile);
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
        append_run(out, runs->pdata[i], true, profile);
    }
    g_autoptr(cJSON) rest = cJSON_CreateObject();
    json_add_text_list(rest, "warnings", warnings);
    cJSON_AddItemToObject(rest, "explanation", g_steal_pointer(&explanation));
    g_autofree char *members = json_print(rest);
    g_string_append_printf(out, "],%s\n", members + strlen("{"));
    response->content_type = REPORT_JSON_TYPE;
    return true;
}
