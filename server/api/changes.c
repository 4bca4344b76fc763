/* /api/changes: the steps in the history that a run belongs to. */
#include "handlers.h"

#include "gemmwatch/steps.h"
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
    json_add_text_if_present(json, "config", step->series->config);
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
    const History *history = comparison->context.history;
    const Selector *selector = comparison->sides[CANDIDATE].selector;
    const char *config = comparison_config(comparison);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    for (guint i = 0; i < history->series->len; i++) {
        const Series *series = history->series->pdata[i];
        if (selector_matches_case(selector, &series->subject, series->label) &&
            (config == NULL || g_strcmp0(config, series->config) == 0)) {
            series_find_steps(series, history->runs->len, history->series->len, steps);
        }
    }

    g_autoptr(cJSON) json = cJSON_CreateObject();
    json_add_number(json, "run_count", history->runs->len);
    cJSON *list = cJSON_AddArrayToObject(json, "changes");
    for (guint i = 0; i < steps->len; i++) {
        add_step(list, history, &g_array_index(steps, Step, i));
    }
    http_respond_json(response, HTTP_OK, json);
    return true;
}
