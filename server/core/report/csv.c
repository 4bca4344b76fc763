/* A comparison as CSV: a line for each row, and a column for each parameter that any row has. */
#include "writers.h"

#include "gemmwatch/csv.h"
#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

static const char *const side_columns[] = {"time_s",
                                           "value",
                                           "unit",
                                           "tflops",
                                           "bus_bytes_per_s",
                                           "config",
                                           "check",
                                           "reason",
                                           "better",
                                           "derived",
                                           "impl",
                                           "device",
                                           "share_of_peak",
                                           "share_of_roofline",
                                           "bound",
                                           "time_lost_s",
                                           "impossible"};

/* The text "8" and the number 8 make different cases. */
static void add_param(GString *out, const Field *field)
{
    if (field == NULL || field->kind != FIELD_TEXT) {
        csv_add_cell(out, field != NULL ? field->text : NULL, false);
        return;
    }
    bool may_be_json = !g_ascii_isalpha(field->text[0]) || g_str_has_prefix(field->text, "true") ||
                       g_str_has_prefix(field->text, "false") ||
                       g_str_has_prefix(field->text, "null");
    g_autoptr(cJSON) value =
        may_be_json ? json_parse(field->text, strlen(field->text), NULL) : NULL;
    csv_add_cell(out, field->text,
                 value != NULL || field->text[0] == '\0' || csv_needs_guard(field->text));
}

static void write_header(const Fields *params, bool has_steps, GString *out)
{
    g_string_append(out, "rank,label,op,");
    for (size_t i = 0; i < params->count; i++) {
        csv_add_text(out, params->items[i]->name);
    }
    csv_add_text(out, "metric");
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < G_N_ELEMENTS(side_columns); i++) {
            g_string_append_printf(out, "%s_%s,", side_names[side], side_columns[i]);
        }
    }
    g_string_append(out, "speedup,verdict,counted,note");
    g_string_append(out, has_steps ? "," REPORT_STEP_COLUMNS "\n" : "\n");
}

static void add_figure(GString *out, const Figure *figure, const Side *side)
{
    bool is_time = figure != NULL && figure_has_value(figure) && result_is_time(figure->result);
    bool is_other = figure != NULL && figure_has_value(figure) && !is_time;
    bool is_impossible = figure != NULL && figure->impossible != NULL;
    double reported_s = is_impossible ? figure->reported_s : NAN;
    csv_add_number(out, is_time ? figure->value : reported_s);
    csv_add_number(out, is_other ? figure->value : NAN);
    csv_add_text(out, is_other ? figure->result->unit : NULL);
    csv_add_number(out, figure_tflops(figure));
    csv_add_number(out, figure_bus_bytes_per_s(figure));
    csv_add_text(out, figure != NULL ? figure->config : NULL);
    csv_add_text(out, figure != NULL ? check_names[figure->check] : NULL);
    csv_add_text(out, figure != NULL ? figure->reason : NULL);
    const char *better = is_other && figure->result->higher_is_better ? "higher" : "lower";
    csv_add_text(out, is_other ? better : NULL);
    csv_add_text(out, figure != NULL && figure->is_derived ? "true" : NULL);
    const Run *newest = figure != NULL && side->runs->len > 0 ? side->runs->pdata[0] : NULL;
    csv_add_text(out, newest != NULL ? newest->impl : NULL);
    csv_add_text(out, newest != NULL ? newest->device : NULL);
    csv_add_number(out, figure_share_of_peak(figure));
    csv_add_number(out, figure_share_of_roofline(figure));
    csv_add_text(out, is_time ? bound_names[figure->roofline.bound] : NULL);
    csv_add_number(out, figure_time_lost_s(figure));
    csv_add_text(out, is_impossible ? figure->impossible : NULL);
}

static void write_row(const CompareRow *row, const Side *sides, const Fields *params, GString *out)
{
    csv_add_number(out, row->rank);
    csv_add_text(out, row->label);
    csv_add_text(out, row->subject.op);
    for (size_t i = 0; i < params->count; i++) {
        add_param(out, fields_find(&row->subject.params, params->items[i]->name));
    }
    csv_add_text(out, row->subject.metric);
    add_figure(out, row->figures[BASELINE], &sides[BASELINE]);
    add_figure(out, row->figures[CANDIDATE], &sides[CANDIDATE]);
    csv_add_number(out, row->speedup);
    csv_add_text(out, verdict_names[row_verdict(row)]);
    csv_add_text(out, row->is_counted ? "true" : "false");
    g_autofree char *note = row->notes->len > 0 ? text_list_join(row->notes, "; ") : NULL;
    csv_add_text(out, note);
}

static void write_lines(const Comparison *comparison, GString *out, ReportSink sink)
{
    g_auto(Fields) params = {0};
    for (guint i = 0; i < comparison->listed_rows->len; i++) {
        const Fields *own =
            &((const CompareRow *)comparison->listed_rows->pdata[i])->subject.params;
        for (size_t j = 0; j < own->count; j++) {
            if (fields_find(&params, own->items[j]->name) == NULL) {
                fields_set(&params, own->items[j]);
            }
        }
    }
    write_header(&params, comparison->workload != NULL, out);
    for (guint i = 0; i < comparison->listed_rows->len; i++) {
        write_row(comparison->listed_rows->pdata[i], comparison->sides, &params, out);
        if (comparison->workload != NULL) {
            report_add_step_cells(out,
                                  ((const CompareRow *)comparison->listed_rows->pdata[i])->step);
        }
        csv_end_line(out);
        report_hand_over(out, sink);
    }
}

void report_write_csv(const Comparison *comparison, GString *out)
{
    write_lines(comparison, out, NULL);
}

void report_stream_csv(const Comparison *comparison, ReportSink sink)
{
    g_autoptr(GString) part = g_string_new(NULL);
    write_lines(comparison, part, sink);
    sink(part);
}
