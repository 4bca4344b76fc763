/* /api/changes: the steps in the history that a run belongs to. */
#include "handlers.h"

#include "service/comparisons.h"

static void add_edge(cJSON *parent, const char *name, const Run *run, double level)
{
    cJSON *json = cJSON_AddObjectToObject(parent, name);
    json_add_number(json, "run", (double)run->id);
    json_add_text_or_null(json, "commit", run->commit);
    json_add_number(json, "level", level);
}

static void add_step(cJSON *list, const History *history, const Step *step)
{
    cJSON *json = json_append_object(list);
    case_add_to_json(&step->series->subject, json);
    json_add_text_if_present(json, "label", step->series->label);
    cJSON_AddStringToObject(json, "unit", step->series->unit);
    cJSON_AddStringToObject(json, "verdict",
                            verdict_names[step->is_worse ? VERDICT_SLOWER : VERDICT_FASTER]);
    add_edge(json, "before", history->runs->pdata[step->last_before], step->before);
    add_edge(json, "after", history->runs->pdata[step->first_after], step->after);
}

bool changes_get(const HttpRequest *request, HttpResponse *response, GError **error)
{
    CompareRequest asked = {.suite = request_query(request, "suite"),
                            .candidate = request_query(request, "candidate")};
    g_autoptr(Comparison) comparison =
        comparisons_find_history(request_pool(request), &asked, error);
    if (comparison == NULL) {
        return false;
    }
    g_autoptr(Selector) selector = selector_within_run(comparison->sides[CANDIDATE].selector);
    g_autoptr(GPtrArray) all_series = history_best_series(comparison->history, selector, NULL);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    for (guint i = 0; i < all_series->len; i++) {
        const Result *series = all_series->pdata[i];
        if (selector_matches_case(selector, &series->subject, series->label)) {
            history_find_steps(series, all_series->len, steps);
        }
    }

    g_autoptr(cJSON) json = cJSON_CreateObject();
    json_add_number(json, "run_count", comparison->history->runs->len);
    cJSON *list = cJSON_AddArrayToObject(json, "changes");
    for (guint i = 0; i < steps->len; i++) {
        add_step(list, comparison->history, &g_array_index(steps, Step, i));
    }
    http_respond_json(response, HTTP_OK, json);
    return true;
}
