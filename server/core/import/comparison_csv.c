/* What `gemmwatch compare --format csv` writes, read back as a run for each side. */
#include "delimited.h"
#include "gemmwatch/compare.h"
#include "sheet.h"

#include <math.h>
#include <string.h>

enum {
    LABEL_COLUMN = 1,
    OP_COLUMN = 2,
    FIRST_PARAM_COLUMN = 3,
};

/* Parameters may have any name, so they are known by their place: between op and metric. */
typedef struct {
    const GPtrArray *headings;
    guint metric_column;
    Sheet figures; /* the columns after it */
    Run *runs[SIDE_COUNT];
} Export;

static Pattern header_line = {.source = "^(?=.*\\bbaseline_time_s\\b)(?=.*\\bcandidate_check\\b)"};

static bool has_header(const char *text)
{
    return pattern_in_any_line(&header_line, "baseline_time_s", text);
}

/* An apostrophe comes before text that would otherwise read as something else. */
static const char *unguarded(const char *cell)
{
    return cell != NULL && cell[0] != '\0' ? cell + (cell[0] == '\'') : NULL;
}

static const char *side_text(const Export *export, SideKind side, const char *column)
{
    g_autofree char *key = g_strconcat(side_names[side], column, NULL);
    return unguarded(sheet_text(&export->figures, key));
}

static Case row_case(const Export *export, const GPtrArray *cells)
{
    Case subject = case_new(unguarded(cells->pdata[OP_COLUMN]));
    if (unguarded(cells->pdata[export->metric_column]) != NULL) {
        name_replace(&subject.metric, unguarded(cells->pdata[export->metric_column]));
    }
    for (guint i = FIRST_PARAM_COLUMN; i < export->metric_column; i++) {
        const char *name = unguarded(export->headings->pdata[i]);
        const char *cell = cells->pdata[i];
        if (name == NULL || cell[0] == '\0') {
            continue;
        }
        g_autoptr(cJSON) value = json_parse(cell, strlen(cell), NULL);
        if (value != NULL && !cJSON_IsString(value) && !cJSON_IsNull(value)) {
            fields_set_json(&subject.params, name, value);
        } else {
            fields_set_text(&subject.params, name, unguarded(cell));
        }
    }
    return subject;
}

static bool read_figure(const Export *export, SideKind side, Result *result, GError **error)
{
    const char *column = side_text(export, side, "times") != NULL ? "times" : "value";
    const char *text = side_text(export, side, column);
    Printed number = {0};
    if (text == NULL) {
        return true;
    }
    if (!delimited_number(text, &number)) {
        g_autofree char *excerpt = text_excerpt(text);
        return error_invalid(error, "the %s's figure \"%s\" is not a number", side_names[side],
                             excerpt);
    }
    result_add_sample(result, number.value);
    if (side_text(export, side, "unit") != NULL) {
        name_replace(&result->unit, side_text(export, side, "unit"));
        result->higher_is_better = g_strcmp0(side_text(export, side, "better"), "higher") == 0;
    }
    return true;
}

/* A derived bwd is left out: its gradients are rows too, and will make it again. */
static bool read_side(Export *export, SideKind side, const GPtrArray *cells, GError **error)
{
    const char *check_name = side_text(export, side, "check");
    if (check_name == NULL || side_text(export, side, "derived") != NULL) {
        return true;
    }
    Check check = CHECK_UNCHECKED;
    while (check_names[check] != NULL && g_ascii_strcasecmp(check_names[check], check_name) != 0) {
        check++;
    }
    if (check_names[check] == NULL) {
        return error_invalid(error, "%s_check must be unchecked, passed, failed or skipped",
                             side_names[side]);
    }
    Run *run = export->runs[side];
    text_replace(&run->impl, side_text(export, side, "impl"));
    text_replace(&run->device, side_text(export, side, "device"));
    Result *result = import_add_result(run, row_case(export, cells));
    result->label = g_strdup(unguarded(cells->pdata[LABEL_COLUMN]));
    result->config = name_copy(side_text(export, side, "config"));
    double calls = NAN;
    if (side_text(export, side, "calls") != NULL &&
        text_to_number(side_text(export, side, "calls"), &calls) && result_calls_are_valid(calls)) {
        result->calls = calls;
    }
    result_set_check(result, check, side_text(export, side, "reason"));
    return read_figure(export, side, result, error);
}

static bool read_header(Export *export, const GPtrArray *headings)
{
    export->headings = headings;
    for (guint i = FIRST_PARAM_COLUMN; i + 1 < headings->len; i++) {
        if (g_ascii_strcasecmp(headings->pdata[i + 1], "baseline_time_s") == 0) {
            export->metric_column = i;
        }
    }
    sheet_clear(&export->figures);
    export->figures.keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < headings->len; i++) {
        const char *heading = i > export->metric_column ? headings->pdata[i] : "";
        g_ptr_array_add(export->figures.keys, text_letters_and_digits(heading));
    }
    return export->metric_column > 0 && g_ascii_strcasecmp(headings->pdata[OP_COLUMN], "op") == 0 &&
           g_ascii_strcasecmp(headings->pdata[export->metric_column], "metric") == 0;
}

static bool read_rows(Export *export, const GArray *records, Import *import, GError **error)
{
    for (guint i = 1; i < records->len; i++) {
        const Record *record = &g_array_index(records, Record, i);
        const GPtrArray *cells = record->cells;
        if (cells->len < export->headings->len || unguarded(cells->pdata[OP_COLUMN]) == NULL) {
            import_warn(import, record->line_number, "skipped: it has no op, or too few columns");
            continue;
        }
        sheet_set_row(&export->figures, g_ptr_array_ref(record->cells));
        if (!read_side(export, BASELINE, cells, error) ||
            !read_side(export, CANDIDATE, cells, error)) {
            return error_prefix(error, "line %zu: ", record->line_number);
        }
    }
    return true;
}

static bool parse_export(const char *text, Import *import, GError **error)
{
    g_autoptr(GArray) records = delimited_read_from(text, &header_line, "of a comparison", error);
    if (records == NULL) {
        return false;
    }
    Export export = {.runs = {run_new(), run_new()}};
    g_ptr_array_add(import->runs, export.runs[BASELINE]);
    g_ptr_array_add(import->runs, export.runs[CANDIDATE]);
    bool is_read = read_header(&export, g_array_index(records, Record, 0).cells)
                       ? read_rows(&export, records, import, error)
                       : error_invalid(error, "its columns were moved; they must start rank, "
                                              "label, op, the parameters, metric, baseline_time_s");
    sheet_clear(&export.figures);
    return is_read;
}

const Adapter comparison_csv_adapter = {
    .name = "gemmwatch-csv",
    .detect = has_header,
    .parse = parse_export,
    .is_verbatim = true,
};
