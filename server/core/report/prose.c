/* The two forms for people, text and Markdown, which lay out the same facts and tables. */
#include "writers.h"

enum {
    HEADING_COLUMNS = 13
};

static void write_text_facts(const GArray *facts, GString *out)
{
    for (guint i = 0; i < facts->len; i++) {
        const Fact *fact = &g_array_index(facts, Fact, i);
        g_string_append_printf(out, "%-*s%s\n", HEADING_COLUMNS, fact->heading ? fact->heading : "",
                               fact->text);
    }
}

static void write_markdown_facts(const GArray *facts, GString *out)
{
    for (guint i = 0; i < facts->len; i++) {
        const Fact *fact = &g_array_index(facts, Fact, i);
        if (fact->heading != NULL) {
            g_string_append_printf(out, "%s- **%s:** ", i > 0 ? "\n" : "", fact->heading);
        } else {
            g_string_append(out, "\\\n  ");
        }
        markdown_append_text(out, fact->text);
    }
    g_string_append_c(out, '\n');
}

static void write_tables(const Comparison *comparison, void (*write)(const Table *, GString *),
                         GString *out)
{
    Table *tables[] = {report_shape_table(comparison), report_case_table(comparison)};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (tables[i] != NULL) {
            g_string_append_c(out, '\n');
            write(tables[i], out);
            table_free(tables[i]);
        }
    }
}

/* A terminal is read from the bottom, so the summary comes last. */
void report_write_text(const Comparison *comparison, GString *out)
{
    g_autoptr(GArray) sides = report_side_facts(comparison);
    g_autoptr(GArray) summary = report_summary_facts(comparison);
    write_text_facts(sides, out);
    write_tables(comparison, table_write_text, out);
    g_string_append_c(out, '\n');
    write_text_facts(summary, out);
}

void report_write_markdown(const Comparison *comparison, GString *out)
{
    g_autoptr(GArray) sides = report_side_facts(comparison);
    g_autoptr(GArray) summary = report_summary_facts(comparison);
    write_markdown_facts(sides, out);
    write_markdown_facts(summary, out);
    write_tables(comparison, table_write_markdown, out);
}
