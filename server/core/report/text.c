/* The form for a terminal. It is read from the bottom, so the verdict comes last. */
#include "writers.h"

#include "gemmwatch/text.h"

enum {
    TROUBLE_SHOWN = 20
};

static void write_line(GString *out, const char *heading, const char *text)
{
    table_write_fact(out, heading, "%s", text);
}

static void write_facts(GArray *facts, GString *out)
{
    for (guint i = 0; i < facts->len; i++) {
        write_line(out, g_array_index(facts, Fact, i).heading, g_array_index(facts, Fact, i).text);
    }
    g_array_unref(facts);
}

static void write_trouble(const Comparison *comparison, GString *out)
{
    g_autoptr(GPtrArray) rows = report_rows_in_trouble(comparison);
    for (guint i = 0; i < MIN(rows->len, TROUBLE_SHOWN); i++) {
        const CompareRow *row = rows->pdata[i];
        g_autofree char *name = report_row_name(row);
        g_autofree char *reason = report_row_reason(row);
        const char *heading =
            g_ptr_array_find(comparison->suspects, row, NULL) ? "Suspect" : "Slower";
        write_line(out, row->verdict == VERDICT_FAILED ? "Failed" : heading, name);
        write_line(out, NULL, reason);
    }
    if (rows->len > TROUBLE_SHOWN) {
        g_autofree char *rest = g_strdup_printf("and %u more", rows->len - TROUBLE_SHOWN);
        write_line(out, NULL, rest);
    }
}

void report_write_text(const Comparison *comparison, GString *out)
{
    write_facts(report_side_facts(comparison), out);
    report_write_tables(comparison, table_write_text, out);
    g_string_append_c(out, '\n');
    write_facts(report_summary_facts(comparison), out);
    write_trouble(comparison, out);
    g_autofree char *gate = g_strdup_printf(
        "%s: %s", comparison->gate != GATE_NONE ? gate_names[comparison->gate] : "none",
        comparison->gate_reason);
    write_line(out, "Gate", gate);
}
