/* A comparison's rows as JSON. */
#include "writers.h"

#include "gemmwatch/text.h"

#include <math.h>

static const char *const evidence_names[] = {NULL, "single values", "samples", "history", "pairs"};

static void put_if_known(GString *out, const char *name, double number)
{
    if (!isnan(number)) {
        json_put_number(out, name, number);
    }
}

static void put_figure(GString *out, const char *name, const Figure *figure, const CompareRow *row)
{
    if (figure == NULL || figure->check == CHECK_SKIPPED) {
        json_put_raw(out, name, "null");
        return;
    }

    json_put_raw(out, name, "{");
    if (result_is_time(figure->result)) {
        json_put_number(out, "time_s", figure->value);
    } else {
        json_put_number(out, "value", figure->value);
        json_put_text(out, "unit", figure->result->unit);
    }
    put_if_known(out, "tflops", figure_tflops(figure));
    put_if_known(out, "bus_bytes_per_s", figure_bus_bytes_per_s(figure));
    report_put_roofline(out, figure);
    json_put_text(out, "config", figure->config);
    json_put_number(out, "config_count", (double)figure->config_count);
    json_put_number(out, "run_count", (double)figure->run_count);
    json_put_number(out, "sample_count", (double)figure->sample_count);
    json_put_text(out, "check", check_names[figure->check]);
    json_put_text(out, "reason", figure->reason);
    if (figure->is_derived) {
        json_put_raw(out, "derived", "true");
    } else if (figure->result->tags.count > 0) {
        json_put_raw(out, "tags", fields_json(&figure->result->tags));
    }
    if (!fields_equal(&figure->subject.params, &row->subject.params)) {
        json_put_raw(out, "params", fields_json(&figure->subject.params));
    }
    g_string_append_c(out, '}');
}

/* Positive is worse, as a fraction of the baseline. */
static void put_judgement(GString *out, const Comparison *comparison, const CompareRow *row)
{
    const Judgement *judgement = &row->ruling.judgement;
    g_autofree char *reason = report_row_reason(comparison, row);
    json_put_number(out, "effect", expm1(judgement->change));
    json_put_raw(out, "interval", "[");
    json_append_number(out, expm1(judgement->change - judgement->bound_worse));
    g_string_append_c(out, ',');
    json_append_number(out, expm1(judgement->change + judgement->bound_better));
    g_string_append_c(out, ']');
    json_put_number(out, "smallest_change", expm1(judgement->bound_worse));
    json_put_text(out, "evidence", evidence_names[row->ruling.evidence]);
    json_put_text(out, "reason", reason);
}

static void put_row(GString *out, const Comparison *comparison, const CompareRow *row)
{
    json_put_number(out, "rank", row->rank);
    case_put_json(&row->subject, out);
    json_put_text(out, "label", row->label);
    for (int side = 0; side < SIDE_COUNT; side++) {
        put_figure(out, side_names[side], row->figures[side], row);
    }
    json_put_number(out, "speedup", row->speedup);
    if (comparison_has_two_profiles(comparison)) {
        json_put_number(out, "speedup_per_peak", row_speedup_per_peak(row));
    }
    json_put_text(out, "verdict", verdict_names[row_verdict(row)]);
    json_put_text(out, "code", report_reason_code(row_reason(row)));
    json_put_raw(out, "counted", row->is_counted ? "true" : "false");
    report_put_step(out, row->step);
    if (row->is_pair) {
        put_judgement(out, comparison, row);
    }
    if (row->notes->len > 0) {
        g_autofree char *note = text_list_join(row->notes, "; ");
        json_put_text(out, "note", note);
    }
}

void report_append_json_row(GString *out, const Comparison *comparison, const CompareRow *row)
{
    g_string_append_c(out, '{');
    put_row(out, comparison, row);
    g_string_append_c(out, '}');
}

void report_append_json_rows(GString *out, const Comparison *comparison, const GPtrArray *rows,
                             ReportSink sink)
{
    g_string_append_c(out, '[');
    for (guint i = 0; i < rows->len; i++) {
        g_string_append(out, i > 0 ? "," : "");
        report_append_json_row(out, comparison, rows->pdata[i]);
        report_hand_over(out, sink);
    }
    g_string_append_c(out, ']');
}
