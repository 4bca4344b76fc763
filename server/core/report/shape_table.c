/* GEMMs with passes as a table: one line a shape. */
#include "tables.h"

#include "gemmwatch/text.h"

#include <inttypes.h>
#include <math.h>

static void add_tflops(Table *table, const CompareRow *row, SideKind side, int decimals)
{
    double tflops = row != NULL ? figure_tflops(row->figures[side]) : NAN;
    if (isnan(tflops)) {
        table_add(table, report_absence(row, side));
    } else {
        table_add_printf(table, "%.*f", decimals, tflops);
    }
}

static void add_difference(Table *table, double baseline_tflops, double candidate_tflops,
                           int decimals)
{
    if (isnan(baseline_tflops + candidate_tflops)) {
        table_add(table, "-");
        return;
    }
    g_autofree char *percent =
        g_strdup_printf("%+.1f%%", 100 * (candidate_tflops / baseline_tflops - 1));
    table_add_printf(table, "%+.*f %7s", decimals, candidate_tflops - baseline_tflops, percent);
}

static void add_row_difference(Table *table, const CompareRow *row, int decimals)
{
    add_difference(table, row ? figure_tflops(row->figures[BASELINE]) : NAN,
                   row ? figure_tflops(row->figures[CANDIDATE]) : NAN, decimals);
}

/* The verdict most in need of attention, with its passes unless all share it. */
static void add_shape_verdict(Table *table, const CompareShape *shape)
{
    Verdict worst = VERDICT_SAME;
    guint counted = 0;
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        if (shape->rows[pass] != NULL && shape->rows[pass]->is_counted) {
            worst = MIN(worst, row_verdict(shape->rows[pass]));
            counted++;
        }
    }
    g_autoptr(GPtrArray) passes = g_ptr_array_new();
    for (Pass pass = PASS_FWD; pass < PASS_NONE; pass++) {
        const CompareRow *row = shape->rows[pass];
        if (row != NULL && row->is_counted && row_verdict(row) == worst) {
            g_ptr_array_add(passes, (char *)pass_name(pass));
        }
    }
    g_autofree char *list = text_list_join(passes, ",");
    table_add_printf(table, "%s%s%s", verdict_names[worst], passes->len < counted ? " " : "",
                     passes->len < counted ? list : "");
}

static void add_shape_configs(Table *table, const Comparison *comparison, SideKind side,
                              const CompareShape *shape)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (int pass = 0; comparison->summary.config_wins[side]->len > 1 && pass < PASS_COUNT;
         pass++) {
        const Figure *figure = shape->rows[pass] ? shape->rows[pass]->figures[side] : NULL;
        if (figure == NULL || figure->is_derived) {
            continue;
        }
        char letter = report_config_letter(comparison, side, figure->config);
        if (!figure_has_value(figure) || figure->config == NULL) {
            text_list_add(names, "-");
        } else if (letter != 0) {
            text_list_add(names, "%c", letter);
        } else {
            text_list_add(names, "%s", figure->config);
        }
    }
    g_autofree char *list = text_list_join(names, " ");
    table_add(table, list);
}

/* The parameters that have no column of their own. */
static char *describe_other_params(const CompareShape *shape)
{
    static const char *const with_columns[] = {"groups", "batch", "m", "n", "k", "shapes", "pass"};
    const Case *subject = &shape->first->subject;
    g_auto(Fields) others = fields_copy(&subject->params);
    for (size_t i = 0; i < G_N_ELEMENTS(with_columns); i++) {
        fields_remove(&others, with_columns[i]);
    }
    if (fields_find(&subject->params, "batch") != NULL) {
        fields_set_bool(&others, "batched", true);
    }
    if (!g_str_equal(subject->metric, METRIC_TIME)) {
        fields_set_text(&others, "metric", subject->metric);
    }
    g_autofree char *description = fields_describe(&others);
    return text_excerpt(description);
}

static bool other_params_vary(const GPtrArray *shapes)
{
    g_autofree char *first = describe_other_params(shapes->pdata[0]);
    for (guint i = 1; i < shapes->len; i++) {
        g_autofree char *other = describe_other_params(shapes->pdata[i]);
        if (!g_str_equal(first, other)) {
            return true;
        }
    }
    return false;
}

/* Uneven groups show each side's range. */
static void add_uneven_sides(Table *table, const Case *subject)
{
    static const size_t sides[] = {offsetof(GemmShape, m), offsetof(GemmShape, n),
                                   offsetof(GemmShape, k)};
    g_autoptr(GArray) shapes = case_gemm_shapes(subject);
    table_add_printf(table, "%u", shapes->len);
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
        int64_t least = INT64_MAX;
        int64_t most = 0;
        for (guint i = 0; i < shapes->len; i++) {
            int64_t length =
                G_STRUCT_MEMBER(int64_t, &g_array_index(shapes, GemmShape, i), sides[side]);
            least = MIN(least, length);
            most = MAX(most, length);
        }
        if (least == most) {
            table_add_printf(table, "%" PRId64, most);
        } else {
            table_add_printf(table, "%" PRId64 "-%" PRId64, least, most);
        }
    }
}

static void add_shape_sides(Table *table, const Case *subject)
{
    if (fields_find(&subject->params, "shapes") != NULL) {
        add_uneven_sides(table, subject);
        return;
    }
    const char *groups = fields_text(&subject->params, "groups");
    table_add(table, groups != NULL ? groups : case_param_or_default(subject, "batch"));
    static const char *const sides[] = {"m", "n", "k"};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        const char *length = fields_text(&subject->params, sides[i]);
        table_add(table, length != NULL ? length : "-");
    }
}

static void add_shape_shares(Table *table, const Comparison *comparison, const CompareShape *shape)
{
    const CompareRow *rows[] = {shape->rows[PASS_FWD], shape->rows[PASS_BWD]};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        report_add_per_peak_cell(table, comparison, rows[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        report_add_roofline_cell(table, rows[i] != NULL ? rows[i]->figures[CANDIDATE] : NULL);
    }
}

static void add_shape_line(Table *table, const Comparison *comparison, const CompareShape *shape,
                           bool shows_other_params)
{
    int decimals = report_tflops_decimals(comparison);
    table_add_printf(table, "%u", shape->rank);
    table_add(table, shape->first->label);
    add_shape_sides(table, &shape->first->subject);
    g_autofree char *others = shows_other_params ? describe_other_params(shape) : NULL;
    table_add(table, others);
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        add_tflops(table, shape->rows[pass], CANDIDATE, decimals);
    }
    add_tflops(table, shape->rows[PASS_FWD], BASELINE, decimals);
    add_tflops(table, shape->rows[PASS_BWD], BASELINE, decimals);
    add_row_difference(table, shape->rows[PASS_FWD], decimals);
    add_row_difference(table, shape->rows[PASS_BWD], decimals);
    add_shape_shares(table, comparison, shape);
    add_shape_configs(table, comparison, CANDIDATE, shape);
    add_shape_configs(table, comparison, BASELINE, shape);
    add_shape_verdict(table, shape);
}

static void add_blanks(Table *table, int count)
{
    for (int i = 0; i < count; i++) {
        table_add(table, NULL);
    }
}

static void add_average_line(Table *table, const Comparison *comparison)
{
    static const Pass compared[] = {PASS_FWD, PASS_BWD};
    const RateSummary *by_pass = comparison->summary.by_pass;
    int decimals = report_tflops_decimals(comparison);
    add_blanks(table, 1);
    table_add(table, "Average");
    add_blanks(table, 5);
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        report_add_number(table, by_pass[pass].mean_tflops[CANDIDATE], decimals, "");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(compared); i++) {
        report_add_number(table, by_pass[compared[i]].mean_tflops[BASELINE], decimals, "");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(compared); i++) {
        const RateSummary *rates = &by_pass[compared[i]];
        add_difference(table, rates->paired > 0 ? rates->mean_tflops[BASELINE] : NAN,
                       rates->mean_tflops[CANDIDATE], decimals);
    }
    add_blanks(table, 7);
}

static const ColumnHeading shape_columns[] = {
    {NULL, "Rank", ALIGN_RIGHT},
    {NULL, "Label", ALIGN_LEFT},
    {NULL, "B", ALIGN_RIGHT},
    {NULL, "M", ALIGN_RIGHT},
    {NULL, "N", ALIGN_RIGHT},
    {NULL, "K", ALIGN_RIGHT},
    {NULL, "Params", ALIGN_LEFT},
    {"Candidate TFLOPS", "fwd", ALIGN_RIGHT},
    {"Candidate TFLOPS", "grad_a", ALIGN_RIGHT},
    {"Candidate TFLOPS", "grad_b", ALIGN_RIGHT},
    {"Candidate TFLOPS", "bwd", ALIGN_RIGHT},
    {"Baseline", "fwd", ALIGN_RIGHT},
    {"Baseline", "bwd", ALIGN_RIGHT},
    {"Difference", "fwd", ALIGN_RIGHT},
    {"Difference", "bwd", ALIGN_RIGHT},
    {"Per peak", "fwd", ALIGN_RIGHT},
    {"Per peak", "bwd", ALIGN_RIGHT},
    {"Of roofline", "fwd", ALIGN_LEFT},
    {"Of roofline", "bwd", ALIGN_LEFT},
    {NULL, "Config", ALIGN_LEFT},
    {NULL, "Baseline config", ALIGN_LEFT},
    {NULL, "Verdict", ALIGN_LEFT},
};

Table *report_shape_table(const Comparison *comparison)
{
    g_autoptr(GPtrArray) shapes = report_shapes_of_table(comparison, true);
    if (shapes->len == 0) {
        return NULL;
    }
    Table *table = report_table_with_columns(shape_columns, G_N_ELEMENTS(shape_columns));
    bool shows_other_params = other_params_vary(shapes);
    for (guint i = 0; i < shapes->len; i++) {
        add_shape_line(table, comparison, shapes->pdata[i], shows_other_params);
    }
    add_average_line(table, comparison);
    return table;
}
