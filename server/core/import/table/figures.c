/* The measurements in a row of a table. */
#include "table.h"

#include "gemmwatch/family.h"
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

static bool read_number(const Mapping *mapping, const char *text, Printed *number, GError **error)
{
    char mark = mapping->decimal_mark;
    if (mark == 0 && delimited_is_ambiguous(text) && strchr(text, ',') != NULL) {
        g_autofree char *comma = import_option(mapping->import->options, SETTING_DECIMAL, "comma");
        g_autofree char *point = import_option(mapping->import->options, SETTING_DECIMAL, "point");
        return error_invalid(error,
                             "%s has either a decimal comma or grouped thousands; add %s or %s",
                             text, comma, point);
    }
    bool has_own_mark_alone = mark != 0 && strpbrk(text, ".,") == strrchr(text, mark) &&
                              strchr(text, mark == ',' ? '.' : ',') == NULL;
    if (mark != 0 && !has_own_mark_alone &&
        delimited_decimal_mark(text) == (mark == ',' ? '.' : ',')) {
        return error_invalid(error, "%s has another decimal mark than the rest of the table", text);
    }
    return delimited_number_with(text, mark == ',' ? ',' : '.', number) ||
           error_invalid(error, "%s is not a number", text);
}

/* The nearest statement wins. Among rows that state units, one that does not may be a mere count.
 */
static char *find_unit(const Mapping *mapping, guint row, const Column *column,
                       const CellFigure *figure)
{
    const char *metric = mapping_cell(mapping, row, ROLE_METRIC);
    g_auto(Heading) named = metric != NULL ? heading_read(metric) : (Heading){0};
    const char *section_unit = mapping_stated_unit(mapping, row);
    const char *stated[] = {figure->unit, mapping_cell(mapping, row, ROLE_UNIT), named.unit,
                            column->unit};
    for (size_t i = 0; i < G_N_ELEMENTS(stated); i++) {
        if (stated[i] != NULL && stated[i][0] != '\0') {
            return g_strdup(stated[i]);
        }
    }
    const char *fallback = section_unit != NULL ? section_unit : mapping->import->options->unit;
    if (metric != NULL && (mapping->has_row_units || named.names_time || named.names_rate) &&
        !(unit_is_of_time(fallback) ? named.names_time : named.names_rate)) {
        return NULL;
    }
    mapping->import->has_used_unit = mapping->import->has_used_unit || section_unit == NULL;
    return g_strdup(fallback);
}

static char *joined(const char *first, const char *second)
{
    return first != NULL && second != NULL ? g_strconcat(first, " ", second, NULL)
                                           : g_strdup(first != NULL ? first : second);
}

static bool is_last_measurement(const Mapping *mapping, guint position)
{
    while (++position < mapping->columns->len) {
        if (mapping_column(mapping, position)->role == ROLE_VALUE) {
            return false;
        }
    }
    return true;
}

static Result *column_result(const Mapping *mapping, guint position, Result **subject,
                             GError **error)
{
    const Column *column = mapping_column(mapping, position);
    g_autoptr(Result) result =
        is_last_measurement(mapping, position) ? g_steal_pointer(subject) : result_copy(*subject);
    if (column->config != NULL) {
        name_take(&result->config, joined(result->config, column->config));
    }
    for (size_t i = 0; i < column->params.count; i++) {
        fields_set(&result->subject.params, column->params.items[i]);
    }
    if (column->metric != NULL) {
        const char *of_row = result->subject.metric;
        g_autofree char *metric =
            joined(g_str_equal(of_row, METRIC_TIME) ? NULL : of_row, column->metric);
        name_replace(&result->subject.metric, metric);
    }

    /* A rate becomes a time only with the whole shape, part of which the user may give. */
    Import *import = mapping->import;
    bool is_sound =
        settings_apply_to_result(&import->options->settings, result, import->warnings, error) &&
        case_normalise(&result->subject, error);
    return is_sound ? g_steal_pointer(&result) : NULL;
}

static bool is_check_of(const Column *check, const Column *column)
{
    for (size_t i = 0; i < check->params.count; i++) {
        const Field *param = check->params.items[i];
        if (g_strcmp0(param->text, fields_text(&column->params, param->name)) != 0) {
            return false;
        }
    }
    return (check->role == ROLE_CHECK || check->role == ROLE_ERRORS) &&
           (check->config == NULL || g_strcmp0(check->config, column->config) == 0);
}

static Check read_check(const Column *column, const char *cell)
{
    static Pattern none = {.source = "^(?:false|no|0(?:[.,]0+)?)$"};
    static Pattern unjudged = {.source = "^(?:ref(?:erence)?|baseline|measured)$"};
    if (cell_is_placeholder(cell) || pattern_test(&unjudged, cell) ||
        (column->role == ROLE_ERRORS && pattern_test(&none, cell))) {
        return CHECK_UNCHECKED;
    }
    Check check = cell_check(cell);
    bool stands = check == CHECK_SKIPPED || (check == CHECK_PASSED && column->role == ROLE_CHECK);
    return stands ? check : CHECK_FAILED;
}

/* Every check counts, and one failure outweighs the rest. */
static Check find_check(const Mapping *mapping, guint row, const Column *column, Check own,
                        char **reason)
{
    static const int weights[CHECK_COUNT] = {
        [CHECK_PASSED] = 1, [CHECK_SKIPPED] = 2, [CHECK_FAILED] = 3};
    guint first = MIN(mapping_first(mapping, ROLE_CHECK), mapping_first(mapping, ROLE_ERRORS));
    for (guint i = first; i < mapping->columns->len; i++) {
        const Column *check = mapping_column(mapping, i);
        const char *cell = grid_cell(mapping->grid, row, i);
        Check found = is_check_of(check, column) ? read_check(check, cell) : CHECK_UNCHECKED;
        if (weights[found] > weights[own]) {
            own = found;
            g_free(*reason);
            *reason = g_strdup_printf("%s: %s", check->heading, cell);
        }
    }
    return own;
}

static void warn_unread(const Mapping *mapping, const Column *column, const char *cell,
                        const char *fault)
{
    g_autofree char *excerpt = text_excerpt(cell);
    import_warn(mapping->import, mapping->import->line_number, "skipped: %s \"%s\" %s",
                column->heading, excerpt, fault);
}

static bool read_measurement(const Mapping *mapping, guint row, guint position, Result **subject,
                             GArray *measurements, GError **error)
{
    const Column *column = mapping_column(mapping, position);
    const char *cell = grid_cell(mapping->grid, row, position);
    CellFigure figure;
    Measurement read = {.column = column, .number = PRINTED_NONE};
    bool is_figure =
        cell_figure(cell, &figure) && (figure.unit[0] == '\0' || unit_find(figure.unit) != NULL ||
                                       strchr(figure.unit, '/') != NULL ||
                                       (column->better != NULL && unit_is_of_bytes(figure.unit)));
    if (is_figure && !read_number(mapping, figure.number, &read.number, error)) {
        return false;
    }
    g_autofree char *reason = g_strdup(cell);
    Check check =
        find_check(mapping, row, column, is_figure ? figure.check : cell_verdict(cell), &reason);
    bool has_figure = read.number.value > 0;
    bool has_reason = check == CHECK_FAILED || check == CHECK_SKIPPED;
    g_autofree char *unit_name = has_figure ? find_unit(mapping, row, column, &figure) : NULL;
    if (unit_name == NULL && (has_figure || !has_reason)) {
        if (mapping->built_in == NULL || !cell_is_placeholder(cell)) {
            warn_unread(mapping, column, cell,
                        has_figure ? "has no unit" : "is not a figure above zero");
        }
        return true;
    }
    read.result = column_result(mapping, position, subject, error);
    if (read.result == NULL) {
        return false;
    }
    if (has_reason) {
        import_set_check(read.result, check, reason);
    } else {
        result_set_check(read.result, check, NULL);
    }
    read.unit = unit_name != NULL ? unit_find(unit_name) : NULL;
    read.unit_name = g_steal_pointer(&unit_name);
    g_array_append_val(measurements, read);
    return true;
}

static bool is_time(const Measurement *measurement)
{
    return measurement->unit != NULL && measurement->unit->kind == UNIT_TIME;
}

/* NAN unless it is a rate that can become a time. Some parameters may multiply the work. */
static double rate_work(const Measurement *measurement)
{
    static Pattern multiplier = {.source = "expert|group|top_?k|head|^(?:[eghl]|bs)$"};
    const Case *subject = &measurement->result->subject;
    for (size_t i = 0;
         measurement->unit != NULL && !is_time(measurement) && i < subject->params.count; i++) {
        const Field *param = subject->params.items[i];
        if (param->kind == FIELD_NUMBER && !case_knows_param(subject, param->name) &&
            pattern_test(&multiplier, param->name) && strstr(param->name, "size") == NULL) {
            return NAN;
        }
    }

    /* Tools count the work of masked attention in different ways. */
    return measurement->unit != NULL && !case_family(subject)->is_lenient
               ? unit_work(measurement->unit, subject)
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
        if (rate == time || rate->result == NULL || !are_of_one_thing(time, rate)) {
            continue;
        }
        if (rate->unit_name == NULL && rate->result->check == time->result->check) {
            g_clear_pointer(&rate->result, result_free);
        } else if (is_time(time) && !isnan(rate_work(rate))) {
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
        result_add_sample(result,
                          unit_to_seconds(measurement->unit, measurement->number.value, work));
        return true;
    }
    const char *better = measurement->column->better;
    if (measurement->unit == NULL && better != NULL) {
        if (g_str_equal(result->subject.metric, METRIC_TIME)) {
            name_replace(&result->subject.metric, "value");
        }
        name_replace(&result->unit, measurement->unit_name);
        result->higher_is_better = g_str_equal(better, "higher");
        result_add_sample(result, measurement->number.value);
        return true;
    }

    /* The median rate is another metric than the median time, and bus bandwidth than bandwidth. */
    bool is_bus = measurement->unit != NULL && measurement->unit->kind == UNIT_BUS_BYTE_RATE;
    if (!is_time(measurement) &&
        (is_bus || (measurement->unit != NULL && measurement->column->metric != NULL))) {
        name_free(result->subject.metric);
        result->subject.metric = joined(measurement->column->metric, measurement->unit_name);
    }
    return import_add_quantity(import, result, measurement->number.value, measurement->unit_name,
                               error);
}

bool figures_read(const Mapping *mapping, guint row, Result **subject, GPtrArray *results,
                  GError **error)
{
    g_autoptr(GArray) measurements = g_array_new(FALSE, FALSE, sizeof(Measurement));
    g_array_set_clear_func(measurements, measurement_clear);
    for (guint i = 0; i < mapping->columns->len; i++) {
        if (mapping_column(mapping, i)->role == ROLE_VALUE &&
            !read_measurement(mapping, row, i, subject, measurements, error)) {
            return false;
        }
    }
    bool are_all_times = true;
    for (guint i = 0; i < measurements->len; i++) {
        are_all_times = are_all_times && is_time(&g_array_index(measurements, Measurement, i));
    }
    for (guint i = 0; !are_all_times && i < measurements->len; i++) {
        Measurement *measurement = &g_array_index(measurements, Measurement, i);
        if (measurement->result != NULL &&
            (is_time(measurement) || measurement->unit_name == NULL)) {
            fold_rates_into(measurement, measurements, mapping->import);
        }
    }
    for (guint i = 0; i < measurements->len; i++) {
        Measurement *measurement = &g_array_index(measurements, Measurement, i);
        if (measurement->result == NULL) {
            continue;
        }
        if (measurement->unit_name != NULL && !add_sample(measurement, mapping->import, error)) {
            return false;
        }
        g_ptr_array_add(results, g_steal_pointer(&measurement->result));
    }
    return true;
}
