/* /api/tuning: the fastest known configuration of each GEMM on each device. */
#include "handlers.h"

#include "gemmwatch/roofline.h"
#include "gemmwatch/suite.h"
#include "store/devices.h"
#include "store/tuning.h"

#include <inttypes.h>
#include <math.h>

enum {
    PAGE_CASES = 1000
};

static const Result *result_of(const Run *run)
{
    return run->results->pdata[0];
}

static bool are_rivals(const Run *one, const Run *other)
{
    return g_strcmp0(one->impl, other->impl) == 0 && g_strcmp0(one->device, other->device) == 0 &&
           case_equal(&result_of(one)->subject, &result_of(other)->subject);
}

/* NAN for one that failed, that cannot be true, or that was not measured as the newest was. */
static double fair_time_s(const Run *run, const Run *newest, const Device *profile)
{
    double time_s = result_usable_value(result_of(run));
    bool is_alike = runs_share_a_method(run, newest);
    return is_alike && time_s >= least_possible_time_s(profile, &result_of(run)->subject) ? time_s
                                                                                          : NAN;
}

static void add_entry(cJSON *list, Run *const *rivals, guint count, const Device *profile)
{
    const Run *best = NULL;
    double best_s = INFINITY;
    double default_s = NAN;
    for (guint i = 0; i < count; i++) {
        double time_s = fair_time_s(rivals[i], rivals[0], profile);
        default_s =
            g_strcmp0(result_of(rivals[i])->config, CONFIG_DEFAULT) == 0 ? time_s : default_s;
        best = time_s < best_s ? rivals[i] : best;
        best_s = fmin(time_s, best_s);
    }
    if (best == NULL) {
        return;
    }
    const Result *result = result_of(best);
    g_autofree char *description = case_describe(&result->subject);
    cJSON *entry = json_append_object(list);
    json_add_text_or_null(entry, "device", best->device);
    json_add_text_or_null(entry, "impl", best->impl);
    case_add_to_json(&result->subject, entry);
    cJSON_AddStringToObject(entry, "description", description);
    json_add_text_or_null(entry, "config", result->config);
    json_add_text_or_null(entry, "algorithm", fields_text(&result->tags, TAG_ALGORITHM));
    json_add_number(entry, "time_s", best_s);
    json_add_number(entry, "speedup", default_s / best_s);
    json_add_number(entry, "run", (double)best->id);
    fields_add_to_json(&result->tags, entry, "tags");
    fields_add_to_json(&best->env, entry, "env");
}

static bool tuning_index(const HttpRequest *request, HttpResponse *response, GError **error)
{
    TuningFilter filter = {request_query(request, "device"),
                           request_query(request, "impl"),
                           request_query(request, "branch"),
                           0,
                           PAGE_CASES,
                           NULL};
    if (!request_cursor_id(request, &filter.after_case_id, error)) {
        return false;
    }
    int64_t next_id = 0;
    g_autoptr(Db) db = db_acquire(request_pool(request), error);
    g_autoptr(GPtrArray) runs = db != NULL ? tuning_find(db, &filter, &next_id, error) : NULL;
    g_autoptr(GPtrArray) profiles = runs != NULL ? devices_list(db, error) : NULL;
    if (profiles == NULL) {
        return false;
    }

    cJSON *json = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(json, "entries");
    Run *const *all = (Run *const *)runs->pdata;
    for (guint first = 0, end = 0; first < runs->len; first = end) {
        while (end < runs->len && are_rivals(all[first], all[end])) {
            end++;
        }
        add_entry(list, all + first, end - first, devices_match(profiles, all[first]->device));
    }
    g_autofree char *next = next_id != 0 ? g_strdup_printf("%" PRId64, next_id) : NULL;
    json_add_text_or_null(json, "next_cursor", next);
    return respond_with(response, HTTP_OK, NULL, json);
}

static const char *const tuning_query[] = {"device", "impl", "branch", "cursor", NULL};

const Route tuning_routes[] = {
    {.method = HTTP_GET,
     .path = "/api/tuning",
     .query_names = tuning_query,
     .is_browsing = true,
     .handle = tuning_index},
    {0},
};
