/* A comparison's rows as tables: GEMMs with passes one line a shape, the rest one line a case. */
#include "writers.h"

#include "gemmwatch/text.h"
#include "gemmwatch/units.h"

#include <inttypes.h>
#include <math.h>

enum {
    CONFIG_LETTERS = 26
};

static bool is_in_shape_table(const CompareShape *shape)
{
    const CompareRow *row = shape->first;
    const Figure *figure = row->figures[row->figures[CANDIDATE] ? CANDIDATE : BASELINE];
    return case_pass(&row->subject) != PASS_NONE && !isnan(case_flop(&figure->subject)) &&
           result_is_time(figure->result);
}

static GPtrArray *shapes_of_table(const Comparison *comparison, bool in_shape_table)
{
    GPtrArray *shapes = g_ptr_array_new();
    for (guint i = 0; i < comparison->shapes->len; i++) {
        if (is_in_shape_table(comparison->shapes->pdata[i]) == in_shape_table) {
            g_ptr_array_add(shapes, comparison->shapes->pdata[i]);
        }
    }
    return shapes;
}

int report_tflops_decimals(const Comparison *comparison)
{
    const double *means = comparison->summary.overall.mean_tflops;
    double smaller = fmin(means[BASELINE], means[CANDIDATE]);
    return 2 + (smaller < 10) + (smaller < 1);
}

int report_speedup_decimals(double speedup)
{
    return speedup < 0.1 ? 2 - (int)floor(log10(speedup)) : 3;
}

char report_config_letter(const Comparison *comparison, SideKind side, const char *config)
{
    const GArray *wins = comparison->summary.config_wins[side];
    bool has_passes = comparison->shapes->len < comparison->rows->len;
    for (guint i = 0; has_passes && wins->len > 1 && wins->len <= CONFIG_LETTERS && i < wins->len;
         i++) {
        if (g_strcmp0(g_array_index(wins, Tally, i).value, config) == 0) {
            return (char)((side == CANDIDATE ? 'a' : 'A') + i);
        }
    }
    return 0;
}

/* What stands in a cell when there is no number for it. */
static const char *absence(const CompareRow *row, SideKind side)
{
    const Figure *figure = row != NULL ? row->figures[side] : NULL;
    if (figure != NULL && figure->impossible != NULL) {
        return "impossible";
    }
    if (figure != NULL) {
        return figure_has_value(figure) ? "-" : check_names[figure->check];
    }
    return row != NULL && row->is_counted && side == CANDIDATE ? "missing" : "-";
}

static void add_tflops(Table *table, const CompareRow *row, SideKind side, int decimals)
{
    double tflops = row != NULL ? figure_tflops(row->figures[side]) : NAN;
    if (isnan(tflops)) {
        table_add(table, absence(row, side));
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
            worst = MIN(worst, shape->rows[pass]->verdict);
            counted++;
        }
    }
    g_autoptr(GPtrArray) passes = g_ptr_array_new();
    for (Pass pass = PASS_FWD; pass < PASS_NONE; pass++) {
        const CompareRow *row = shape->rows[pass];
        if (row != NULL && row->is_counted && row->verdict == worst) {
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

static void add_number(Table *table, double number, int decimals, const char *suffix)
{
    if (isnan(number)) {
        table_add(table, suffix[0] != '\0' ? "" : "-");
    } else {
        table_add_printf(table, "%.*f%s", decimals, number, suffix);
    }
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
        add_number(table, by_pass[pass].mean_tflops[CANDIDATE], decimals, "");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(compared); i++) {
        add_number(table, by_pass[compared[i]].mean_tflops[BASELINE], decimals, "");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(compared); i++) {
        const RateSummary *rates = &by_pass[compared[i]];
        add_difference(table, rates->paired > 0 ? rates->mean_tflops[BASELINE] : NAN,
                       rates->mean_tflops[CANDIDATE], decimals);
    }
    add_blanks(table, 7);
}

typedef struct {
    const char *group;
    const char *title;
    Alignment alignment;
} ColumnHeading;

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

static const ColumnHeading case_columns[] = {
    {NULL, "Rank", ALIGN_RIGHT},
    {NULL, "Label", ALIGN_LEFT},
    {NULL, "Case", ALIGN_LEFT},
    {NULL, "Candidate", ALIGN_RIGHT},
    {NULL, "Rate", ALIGN_RIGHT},
    {NULL, "Baseline", ALIGN_RIGHT},
    {NULL, "Rate", ALIGN_RIGHT},
    {NULL, "Speedup", ALIGN_RIGHT},
    {NULL, "Per peak", ALIGN_RIGHT},
    {NULL, "Of roofline", ALIGN_LEFT},
    {NULL, "Verdict", ALIGN_LEFT},
    {NULL, "Config", ALIGN_LEFT},
    {NULL, "Baseline config", ALIGN_LEFT},
};

static Table *table_with_columns(const ColumnHeading *columns, size_t count)
{
    Table *table = table_new();
    for (size_t i = 0; i < count; i++) {
        table_add_column(table, columns[i].group, columns[i].title, columns[i].alignment);
    }
    return table;
}

static Table *shape_table(const Comparison *comparison)
{
    g_autoptr(GPtrArray) shapes = shapes_of_table(comparison, true);
    if (shapes->len == 0) {
        return NULL;
    }
    Table *table = table_with_columns(shape_columns, G_N_ELEMENTS(shape_columns));
    bool shows_other_params = other_params_vary(shapes);
    for (guint i = 0; i < shapes->len; i++) {
        add_shape_line(table, comparison, shapes->pdata[i], shows_other_params);
    }
    add_average_line(table, comparison);
    return table;
}

static void add_value_and_rate(Table *table, const Comparison *comparison, const CompareRow *row,
                               SideKind side)
{
    const Figure *figure = row->figures[side];
    if (!figure_has_value(figure)) {
        table_add(table, absence(row, side));
    } else if (result_is_time(figure->result)) {
        g_autofree char *time = unit_format_seconds(figure->value);
        table_add(table, time);
    } else {
        table_add_printf(table, "%.6g %s", figure->value, figure->result->unit);
    }

    if (case_family(&row->subject) == OP_COLLECTIVE) {
        add_number(table, figure_bus_bytes_per_s(figure) / 1e9, 2, " bus GB/s");
    } else {
        add_number(table, figure_tflops(figure), report_tflops_decimals(comparison), " TFLOPS");
    }
}

static const char *config_if_chosen(const Figure *figure)
{
    return figure_has_value(figure) && figure->config_count > 1 ? figure->config : NULL;
}

static void add_case_line(Table *table, const Comparison *comparison, const CompareRow *row)
{
    g_autofree char *description = case_describe(&row->subject);
    table_add_printf(table, "%u", row->rank);
    table_add(table, row->label);
    table_add(table, description);
    add_value_and_rate(table, comparison, row, CANDIDATE);
    add_value_and_rate(table, comparison, row, BASELINE);
    add_number(table, row->speedup, report_speedup_decimals(row->speedup), "x");
    report_add_per_peak_cell(table, comparison, row);
    report_add_roofline_cell(table, row->figures[CANDIDATE]);
    table_add(table, verdict_names[row->verdict]);
    table_add(table, config_if_chosen(row->figures[CANDIDATE]));
    table_add(table, config_if_chosen(row->figures[BASELINE]));
}

static Table *case_table(const Comparison *comparison)
{
    g_autoptr(GPtrArray) shapes = shapes_of_table(comparison, false);
    if (shapes->len == 0) {
        return NULL;
    }
    Table *table = table_with_columns(case_columns, G_N_ELEMENTS(case_columns));
    for (guint i = 0; i < shapes->len; i++) {
        const CompareShape *shape = shapes->pdata[i];
        for (size_t pass = 0; pass < G_N_ELEMENTS(shape->rows); pass++) {
            if (shape->rows[pass] != NULL) {
                add_case_line(table, comparison, shape->rows[pass]);
            }
        }
    }
    return table;
}

void report_write_tables(const Comparison *comparison, void (*write)(const Table *, GString *),
                         GString *out)
{
    Table *tables[] = {shape_table(comparison), case_table(comparison)};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (tables[i] != NULL) {
            g_string_append_c(out, '\n');
            write(tables[i], out);
            table_free(tables[i]);
        }
    }
}
