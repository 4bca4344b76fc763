/* A comparison as CSV: a line for each row, and a column for each parameter that any row has. */
#include "writers.h"

#include "gemmwatch/text.h"

#include <csv.h>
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

/*
 * A spreadsheet would run a cell that starts with one of these as a formula. The apostrophe that
 * stops it is dropped on import, so text that starts with one needs another.
 */
static bool needs_guard(const char *text)
{
    return text != NULL && text[0] != '\0' && strchr("=+-@\t\r\n' ", text[0]) != NULL;
}

static void add_cell(GString *out, const char *text, bool is_guarded)
{
    g_autofree char *cell = g_strconcat(is_guarded ? "'" : "", text, NULL);
    if (strpbrk(cell, ",\"\r\n") == NULL) {
        g_string_append(out, cell);
    } else {
        size_t start = out->len;
        size_t quoted_bytes = csv_write(NULL, 0, cell, strlen(cell));
        g_string_set_size(out, start + quoted_bytes);
        csv_write(out->str + start, quoted_bytes, cell, strlen(cell));
    }
    g_string_append_c(out, ',');
}

static void add_number(GString *out, double number)
{
    char text[NUMBER_TEXT_BYTES];
    g_string_append(out, isfinite(number) ? text_from_number(number, text) : "");
    g_string_append_c(out, ',');
}

static void add_text(GString *out, const char *text)
{
    add_cell(out, text, needs_guard(text));
}

/* The text "8" and the number 8 make different cases. */
static void add_param(GString *out, const Field *field)
{
    if (field == NULL || field->kind != FIELD_TEXT) {
        add_cell(out, field != NULL ? field->text : NULL, false);
        return;
    }
    g_autoptr(cJSON) value = json_parse(field->text, strlen(field->text), NULL);
    add_cell(out, field->text, value != NULL || field->text[0] == '\0' || needs_guard(field->text));
}

static void end_line(GString *out)
{
    out->str[out->len - 1] = '\n';
}

static void write_header(const Fields *params, GString *out)
{
    g_string_append(out, "rank,label,op,");
    for (size_t i = 0; i < params->count; i++) {
        add_text(out, params->items[i].name);
    }
    add_text(out, "metric");
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < G_N_ELEMENTS(side_columns); i++) {
            g_string_append_printf(out, "%s_%s,", side_names[side], side_columns[i]);
        }
    }
    g_string_append(out, "speedup,verdict,counted,note\n");
}

static void add_figure(GString *out, const Figure *figure, const Side *side)
{
    bool is_time = figure_has_value(figure) && result_is_time(figure->result);
    bool is_other = figure_has_value(figure) && !is_time;
    bool is_impossible = figure != NULL && figure->impossible != NULL;
    double reported_s = is_impossible ? figure->reported_s : NAN;
    add_number(out, is_time ? figure->value : reported_s);
    add_number(out, is_other ? figure->value : NAN);
    add_text(out, is_other ? figure->result->unit : NULL);
    add_number(out, figure_tflops(figure));
    add_number(out, figure_bus_bytes_per_s(figure));
    add_text(out, figure != NULL ? figure->config : NULL);
    add_text(out, figure != NULL ? check_names[figure->check] : NULL);
    add_text(out, figure != NULL ? figure->reason : NULL);
    const char *better = is_other && figure->result->higher_is_better ? "higher" : "lower";
    add_text(out, is_other ? better : NULL);
    add_text(out, figure != NULL && figure->is_derived ? "true" : NULL);
    const Run *newest = figure != NULL && side->runs->len > 0 ? side->runs->pdata[0] : NULL;
    add_text(out, newest != NULL ? newest->impl : NULL);
    add_text(out, newest != NULL ? newest->device : NULL);
    add_number(out, figure_share_of_peak(figure));
    add_number(out, figure_share_of_roofline(figure));
    add_text(out, is_time ? bound_names[figure->roofline.bound] : NULL);
    add_number(out, figure_time_lost_s(figure));
    add_text(out, is_impossible ? figure->impossible : NULL);
}

static void write_row(const CompareRow *row, const Side *sides, const Fields *params, GString *out)
{
    add_number(out, row->rank);
    add_text(out, row->label);
    add_text(out, row->subject.op);
    for (size_t i = 0; i < params->count; i++) {
        add_param(out, fields_find(&row->subject.params, params->items[i].name));
    }
    add_text(out, row->subject.metric);
    add_figure(out, row->figures[BASELINE], &sides[BASELINE]);
    add_figure(out, row->figures[CANDIDATE], &sides[CANDIDATE]);
    add_number(out, row->speedup);
    add_text(out, verdict_names[row_verdict(row)]);
    add_text(out, row->is_counted ? "true" : "false");
    g_autofree char *note = text_list_join(row->notes, "; ");
    add_text(out, note);
    end_line(out);
}

void report_write_csv(const Comparison *comparison, GString *out)
{
    g_auto(Fields) params = {0};
    for (guint i = 0; i < comparison->rows->len; i++) {
        const Fields *own = &((const CompareRow *)comparison->rows->pdata[i])->subject.params;
        for (size_t j = 0; j < own->count; j++) {
            if (fields_find(&params, own->items[j].name) == NULL) {
                fields_set(&params, &own->items[j]);
            }
        }
    }
    write_header(&params, out);
    for (guint i = 0; i < comparison->rows->len; i++) {
        write_row(comparison->rows->pdata[i], comparison->sides, &params, out);
    }
}
