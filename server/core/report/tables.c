/* A comparison's rows as tables: GEMMs with passes one line a shape, the rest one line a case. */
#include "tables.h"

#include "gemmwatch/text.h"
#include "gemmwatch/units.h"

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

GPtrArray *report_shapes_of_table(const Comparison *comparison, bool in_shape_table)
{
    GPtrArray *shapes = g_ptr_array_new();
    for (guint i = 0; i < comparison->shapes->len; i++) {
        if (is_in_shape_table(comparison->shapes->pdata[i]) == in_shape_table) {
            g_ptr_array_add(shapes, comparison->shapes->pdata[i]);
        }
    }
    return shapes;
}

static int decimals_for_three_digits(double number)
{
    return 2 - (int)floor(log10(number));
}

int report_tflops_decimals(const Comparison *comparison)
{
    const double *means = comparison->summary.overall.mean_tflops;
    double smaller = fmin(means[BASELINE], means[CANDIDATE]);
    return smaller > 0 && smaller < 0.01 ? decimals_for_three_digits(smaller)
                                         : 2 + (smaller < 10) + (smaller < 1);
}

int report_speedup_decimals(double speedup)
{
    return speedup < 0.1 ? decimals_for_three_digits(speedup) : 3;
}

char report_config_letter(const Comparison *comparison, SideKind side, const char *config)
{
    const GArray *wins = comparison->summary.config_wins[side];
    bool has_passes = comparison->shapes->len < comparison->listed_rows->len;
    for (guint i = 0; has_passes && wins->len > 1 && wins->len <= CONFIG_LETTERS && i < wins->len;
         i++) {
        if (g_strcmp0(g_array_index(wins, Tally, i).value, config) == 0) {
            return (char)((side == CANDIDATE ? 'a' : 'A') + i);
        }
    }
    return 0;
}

const char *report_absence(const CompareRow *row, SideKind side)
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

void report_add_number(Table *table, double number, int decimals, const char *suffix)
{
    if (isnan(number)) {
        table_add(table, suffix[0] != '\0' ? "" : "-");
    } else {
        table_add_printf(table, "%.*f%s", decimals, number, suffix);
    }
}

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

Table *report_table_with_columns(const ColumnHeading *columns, size_t count)
{
    Table *table = table_new();
    for (size_t i = 0; i < count; i++) {
        table_add_column(table, columns[i].group, columns[i].title, columns[i].alignment);
    }
    return table;
}

static void add_value_and_rate(Table *table, const Comparison *comparison, const CompareRow *row,
                               SideKind side)
{
    const Figure *figure = row->figures[side];
    if (!figure_has_value(figure)) {
        table_add(table, report_absence(row, side));
    } else if (result_is_time(figure->result)) {
        g_autofree char *time = unit_format_seconds(figure->value);
        table_add(table, time);
    } else {
        table_add_printf(table, "%.6g %s", figure->value, figure->result->unit);
    }

    if (case_family(&row->subject)->bus_bytes != NULL) {
        report_add_number(table, figure_bus_bytes_per_s(figure) / 1e9, 2, " bus GB/s");
    } else {
        report_add_number(table, figure_tflops(figure), report_tflops_decimals(comparison),
                          " TFLOPS");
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
    report_add_number(table, row->speedup, report_speedup_decimals(row->speedup), "x");
    report_add_per_peak_cell(table, comparison, row);
    report_add_roofline_cell(table, row->figures[CANDIDATE]);
    table_add(table, verdict_names[row_verdict(row)]);
    table_add(table, config_if_chosen(row->figures[CANDIDATE]));
    table_add(table, config_if_chosen(row->figures[BASELINE]));
}

Table *report_case_table(const Comparison *comparison, const GPtrArray *rows)
{
    Table *table = report_table_with_columns(case_columns, G_N_ELEMENTS(case_columns));
    for (guint i = 0; i < rows->len; i++) {
        add_case_line(table, comparison, rows->pdata[i]);
    }
    return table;
}

static Table *case_table(const Comparison *comparison)
{
    g_autoptr(GPtrArray) shapes = report_shapes_of_table(comparison, false);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < shapes->len; i++) {
        const CompareShape *shape = shapes->pdata[i];
        for (size_t pass = 0; pass < G_N_ELEMENTS(shape->rows); pass++) {
            if (shape->rows[pass] != NULL) {
                g_ptr_array_add(rows, shape->rows[pass]);
            }
        }
    }
    return rows->len > 0 ? report_case_table(comparison, rows) : NULL;
}

void report_write_tables(const Comparison *comparison, void (*write)(const Table *, GString *),
                         GString *out)
{
    Table *tables[] = {report_shape_table(comparison), case_table(comparison)};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (tables[i] != NULL) {
            g_string_append_c(out, '\n');
            write(tables[i], out);
            table_free(tables[i]);
        }
    }
}
