/* Predictions held against measurements that they did not see. */
#include "gemmwatch/predictor.h"

#include "gemmwatch/error.h"
#include "gemmwatch/report.h"
#include "gemmwatch/stats.h"
#include "gemmwatch/table.h"
#include "gemmwatch/text.h"

#include <math.h>

typedef struct {
    char *name;
    GArray *errors; /* double */
    guint covered_count;
} Score;

static void score_clear(gpointer data)
{
    g_free(((Score *)data)->name);
    g_array_unref(((Score *)data)->errors);
}

static Score *score_for(GArray *scores, const Case *subject)
{
    const char *dtype = fields_text(&subject->params, "dtype");
    g_autofree char *name = g_strjoin(" ", subject->op, dtype, NULL);
    for (guint i = 0; i < scores->len; i++) {
        if (g_str_equal(g_array_index(scores, Score, i).name, name)) {
            return &g_array_index(scores, Score, i);
        }
    }
    Score score = {g_steal_pointer(&name), g_array_new(FALSE, FALSE, sizeof(double)), 0};
    g_array_append_val(scores, score);
    return &g_array_index(scores, Score, scores->len - 1);
}

/* Gives how many results could not be predicted. */
static guint score_run(Predictor *predictor, const Run *run, GArray *scores)
{
    guint unpredicted_count = 0;
    for (guint i = 0; i < run->results->len; i++) {
        const Result *result = run->results->pdata[i];
        double time_s = result_usable_value(result);
        g_auto(Estimate) estimate = {0};
        if (!result_is_time(result) || !(time_s > 0) ||
            !predictor_estimate(predictor, &result->subject, &estimate, NULL)) {
            unpredicted_count++;
        } else if (!estimate.is_measured) {
            Score *score = score_for(scores, &result->subject);
            double error = fabs(estimate.time_s / time_s - 1);
            g_array_append_val(score->errors, error);
            score->covered_count += time_s >= estimate.low_s && time_s <= estimate.high_s;
        }
    }
    return unpredicted_count;
}

static void add_score(const Score *score, cJSON *item, Table *table)
{
    const double *errors = (const double *)score->errors->data;
    guint count = score->errors->len;
    const struct {
        const char *name;
        double share;
    } figures[] = {
        {"median_error", stats_median(errors, count)},
        {"p90_error", stats_quantile(errors, count, 0.9)},
        {"coverage", (double)score->covered_count / count},
    };
    cJSON_AddStringToObject(item, "work", score->name);
    json_add_number(item, "case_count", count);
    table_add(table, score->name);
    table_add_printf(table, "%u", count);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        json_add_number(item, figures[i].name, figures[i].share);
        table_add_printf(table, "%.1f%%", 100 * figures[i].share);
    }
}

bool accuracy_report(Predictor *predictor, const GPtrArray *runs, bool as_text, GString *out,
                     GError **error)
{
    g_autoptr(GArray) scores = g_array_new(FALSE, FALSE, sizeof(Score));
    g_array_set_clear_func(scores, score_clear);
    guint unpredicted_count = 0;
    for (guint i = 0; i < runs->len; i++) {
        unpredicted_count += score_run(predictor, runs->pdata[i], scores);
    }
    if (scores->len == 0) {
        return error_invalid(error, "there is nothing to check: each case is either among those "
                                    "that it predicts from, or unlike them all");
    }
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(json, "errors");
    g_autoptr(Table) table = table_with_titles("Work", ">Cases", ">Median error", ">90th centile",
                                               ">Within the interval", NULL);
    for (guint i = 0; i < scores->len; i++) {
        add_score(&g_array_index(scores, Score, i), json_append_object(list), table);
    }
    json_add_number(json, "unpredicted_count", unpredicted_count);
    if (!as_text) {
        report_append_json(out, json);
        return true;
    }
    table_write_text(table, out);
    if (unpredicted_count > 0) {
        g_string_append_printf(out, "\n%u other result%s could not be predicted.\n",
                               unpredicted_count, text_plural(unpredicted_count));
    }
    return true;
}
