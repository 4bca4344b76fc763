/* The measurements in a row of a table. */
#include "table.h"

#include "gemmwatch/units.h"

#include <string.h>

typedef struct {
    const Column *column;
    Result *result; /* NULL once it has gone into a time, or into the results */
    Printed number; /* NAN where the cell has a verdict instead */
    char *unit_name;
    const Unit *unit;
} Measurement;

static void measurement_clear(gpointer data)
{
    Measurement *measurement = data;
    g_clear_pointer(&measurement->result, result_free);
    g_free(measurement->unit_name);
}

static bool read_number(const Table *table, const char *text, Printed *number, GError **error)
{
    char mark = table->decimal_mark;
    if (mark == 0 && delimited_is_ambiguous(text) && strchr(text, ',') != NULL) {
        return error_invalid(error,
                             "%s has either a decimal comma or grouped thousands; give --set "
                             "decimal=comma or decimal=point",
                             text);
    }
    char shown = delimited_decimal_mark(text);
    if (mark != 0 && shown != 0 && shown != mark) {
        return error_invalid(error, "%s has another decimal mark than the rest of the table", text);
    }
    return delimited_number_with(text, mark == ',' ? ',' : '.', number) ||
           error_invalid(error, "%s is not a number", text);
}

static char *find_unit(const Table *table, guint row, const Column *column,
                       const CellFigure *figure)
{
    const char *stated[] = {figure->unit, column->unit, row_cell(table, row, ROLE_UNIT)};
    for (size_t i = 0; i < G_N_ELEMENTS(stated); i++) {
        if (stated[i] != NULL && stated[i][0] != '\0') {
            return g_strdup(stated[i]);
        }
    }
    table->import->has_used_unit = true;
    return g_strdup(table->unit);
}

static Result *column_result(const Table *table, const Column *column, const Result *subject,
                             GError **error)
{
    g_autoptr(Result) result = result_new(case_copy(&subject->subject));
    result->label = g_strdup(subject->label);
    result->tags = fields_copy(&subject->tags);
    result->config = subject->config != NULL && column->config != NULL
                         ? g_strconcat(subject->config, " ", column->config, NULL)
                         : g_strdup(subject->config != NULL ? subject->config : column->config);
    if (column->dtype != NULL) {
        fields_set_text(&result->subject.params, "dtype", column->dtype);
    }
    if (column->pass != NULL) {
        fields_set_text(&result->subject.params, "pass", column->pass);
    }
    if (column->statistic != NULL) {
        g_free(result->subject.metric);
        result->subject.metric = g_strdup(column->statistic);
    }

    /* A rate becomes a time only with the whole shape, part of which the user may give. */
    Import *import = table->import;
    bool is_sound =
        settings_apply_to_result(&import->options->settings, result, import->warnings, error) &&
        case_normalise(&result->subject, error);
    return is_sound ? g_steal_pointer(&result) : NULL;
}

static bool read_measurement(const Table *table, guint row, guint position, const Result *subject,
                             GArray *measurements, GError **error)
{
    const Column *column = &g_array_index(table->columns, Column, position);
    const char *cell = grid_cell(table->grid, row, position);
    CellFigure figure;
    Measurement read = {.column = column, .number = PRINTED_NONE};
    bool is_figure = cell_figure(cell, &figure) &&
                     (figure.unit[0] == '\0' || unit_find(figure.unit) || strchr(figure.unit, '/'));
    if (is_figure && !read_number(table, figure.number, &read.number, error)) {
        return false;
    }
    const char *verdict = cell;
    Check check = is_figure ? figure.check : cell_verdict(cell);
    if (check == CHECK_UNCHECKED || (check == CHECK_PASSED && row_cell(table, row, ROLE_CHECK))) {
        verdict = row_cell(table, row, ROLE_CHECK);
        check = verdict != NULL ? cell_check(verdict) : CHECK_UNCHECKED;
    }
    if (!(read.number.value > 0) && check != CHECK_FAILED && check != CHECK_SKIPPED) {
        g_autofree char *excerpt = text_excerpt(cell);
        import_warn(table->import, table->import->line_number,
                    "skipped: %s \"%s\" is not a figure above zero", column->heading, excerpt);
        return true;
    }
    read.result = column_result(table, column, subject, error);
    if (read.result == NULL) {
        return false;
    }
    result_set_check(read.result, check,
                     check == CHECK_FAILED || check == CHECK_SKIPPED ? verdict : NULL);
    read.unit_name = read.number.value > 0 ? find_unit(table, row, column, &figure) : NULL;
    read.unit = read.unit_name != NULL ? unit_find(read.unit_name) : NULL;
    g_array_append_val(measurements, read);
    return read.unit_name != NULL || !(read.number.value > 0) ||
           error_invalid(error,
                         "the column \"%s\" has no unit; give it with --unit, or say what the "
                         "column is with --set column.%s=ROLE",
                         column->heading, column->name[0] != '\0' ? column->name : "NUMBER");
}

static bool is_time(const Measurement *measurement)
{
    return measurement->unit != NULL && measurement->unit->kind == UNIT_TIME;
}

/* NAN unless it is a rate that can become a time. */
static double rate_work(const Measurement *measurement)
{
    return measurement->unit != NULL ? unit_work(measurement->unit, &measurement->result->subject)
                                     : NAN;
}

static bool are_of_one_thing(const Measurement *one, const Measurement *other)
{
    return g_strcmp0(one->result->config, other->result->config) == 0 &&
           case_equal(&one->result->subject, &other->result->subject);
}

static void fold_rates_into(Measurement *time, GArray *measurements, Import *import)
{
    Printed printed = time->number;
    for (guint i = 0; i < measurements->len; i++) {
        Measurement *rate = &g_array_index(measurements, Measurement, i);
        if (rate != time && rate->result != NULL && !isnan(rate_work(rate)) &&
            are_of_one_thing(time, rate)) {
            double work = rate_work(rate) / rate->unit->scale * time->unit->scale;
            time->number.value =
                import_checked_time(import, import->line_number, printed, rate->number, work);
            g_clear_pointer(&rate->result, result_free);
        }
    }
}

static bool add_sample(const Measurement *measurement, Import *import, GError **error)
{
    Result *result = measurement->result;
    double work = rate_work(measurement);
    if (!isnan(work)) {
        if (measurement->unit->kind == UNIT_BYTE_RATE) {
            text_list_add_once(import->warnings,
                               "a collective's rate was read as algorithm bandwidth, bytes over "
                               "time; if it is bus bandwidth, head its column \"busbw (GB/s)\"");
        }
        result_add_sample(result,
                          unit_to_seconds(measurement->unit, measurement->number.value, work));
        return true;
    }
    if (measurement->column->statistic != NULL && !is_time(measurement)) {
        g_autofree char *statistic = result->subject.metric;
        result->subject.metric = g_strconcat(statistic, " ", measurement->unit_name, NULL);
    }
    return import_add_quantity(import, result, measurement->number.value, measurement->unit_name,
                               error);
}

bool figures_read(const Table *table, guint row, const Result *subject, GPtrArray *results,
                  GError **error)
{
    g_autoptr(GArray) measurements = g_array_new(FALSE, FALSE, sizeof(Measurement));
    g_array_set_clear_func(measurements, measurement_clear);
    for (guint i = 0; i < table->columns->len; i++) {
        if (g_array_index(table->columns, Column, i).role == ROLE_FIGURE &&
            !read_measurement(table, row, i, subject, measurements, error)) {
            return false;
        }
    }
    for (guint i = 0; i < measurements->len; i++) {
        Measurement *measurement = &g_array_index(measurements, Measurement, i);
        if (measurement->result != NULL && is_time(measurement)) {
            fold_rates_into(measurement, measurements, table->import);
        }
    }
    for (guint i = 0; i < measurements->len; i++) {
        Measurement *measurement = &g_array_index(measurements, Measurement, i);
        if (measurement->result == NULL) {
            continue;
        }
        if (measurement->unit_name != NULL && !add_sample(measurement, table->import, error)) {
            return false;
        }
        g_ptr_array_add(results, g_steal_pointer(&measurement->result));
    }
    return true;
}
