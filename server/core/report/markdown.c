/* The report for a pull request: the verdict, what needs attention, and then as much as fits. */
#include "writers.h"

#include <string.h>

/* GitHub refuses a comment of more than 65,536 characters. */
enum {
    TROUBLE_END_BYTES = 30000,
    FACTS_END_BYTES = 45000,
    TABLES_END_BYTES = 63000,
};

/* Appends whole blocks, which end with `separator`, until `out` would pass `end_bytes`. */
static void append_within(GString *out, const GString *section, const char *separator,
                          size_t end_bytes)
{
    if (out->len + section->len <= end_bytes) {
        g_string_append_len(out, section->str, (gssize)section->len);
        return;
    }
    const char *last = out->len < end_bytes
                           ? g_strrstr_len(section->str, (gssize)(end_bytes - out->len), separator)
                           : NULL;
    g_string_append_len(out, section->str, last != NULL ? last - section->str : 0);
    g_string_append(out, "\n\n*Cut short to fit a comment. The other formats have everything.*\n");
}

/* At the start of a line, text could also begin a list or underline a heading. */
static void append_continuation(GString *out, const char *text)
{
    g_string_append(out, "\\\n  ");
    size_t start = out->len;
    markdown_append_text(out, text);
    size_t first = start + strspn(out->str + start, " ");
    size_t mark = first + strspn(out->str + first, "0123456789");
    const char *marks = mark == first ? "-+=" : ".)";
    if (out->str[mark] != '\0' && strchr(marks, out->str[mark]) != NULL &&
        (mark == first || !g_ascii_isdigit(out->str[mark + 1]))) {
        g_string_insert_c(out, (gssize)mark, '\\');
    }
}

static void write_trouble(const Comparison *comparison, GString *out)
{
    g_autoptr(GPtrArray) rows = report_rows_in_trouble(comparison);
    for (guint i = 0; i < rows->len; i++) {
        const CompareRow *row = rows->pdata[i];
        g_autofree char *name = report_row_name(row);
        g_autofree char *reason = report_row_reason(comparison, row);
        g_autofree char *command = report_reproduce_command(comparison, row);
        g_string_append_printf(out, "\n- **%s:** ", report_trouble_name(row));
        markdown_append_text(out, name);
        append_continuation(out, reason);

        /* Indented and not fenced, so that no name can end the block. */
        g_string_append_printf(out, "%s%s\n", command != NULL ? "\n\n      " : "",
                               command != NULL ? command : "");
    }
}

static void write_facts(GArray *facts, GString *out)
{
    for (guint i = 0; i < facts->len; i++) {
        const Fact *fact = &g_array_index(facts, Fact, i);
        if (fact->heading != NULL) {
            g_string_append_printf(out, "\n- **%s:** ", fact->heading);
            markdown_append_text(out, fact->text);
        } else {
            append_continuation(out, fact->text);
        }
    }
    g_array_unref(facts);
}

static void write_heading(const Comparison *comparison, GString *out)
{
    Gate gate = comparison->decision.gate;
    g_autofree char *reason = report_gate_reason(comparison);
    g_string_append_printf(out, "## %s%s", gate != GATE_NONE ? "Gate: " : "No gate",
                           gate != GATE_NONE ? gate_names[gate] : "");
    g_string_append_printf(out, "\n\n%c", g_ascii_toupper(reason[0]));
    markdown_append_text(out, reason + 1);
    g_string_append(out, ".\n");
}

void report_write_markdown(const Comparison *comparison, GString *out)
{
    g_autoptr(GString) trouble = g_string_new(NULL);
    g_autoptr(GString) facts = g_string_new(NULL);
    g_autoptr(GString) tables = g_string_new(NULL);
    write_trouble(comparison, trouble);
    write_facts(report_side_facts(comparison), facts);
    write_facts(report_summary_facts(comparison), facts);
    report_write_tables(comparison, table_write_markdown, tables);

    write_heading(comparison, out);
    append_within(out, trouble, "\n- **", TROUBLE_END_BYTES);
    g_string_append(out, "\n### Summary\n");
    append_within(out, facts, "\n- **", FACTS_END_BYTES);
    g_string_append(out, "\n\n<details><summary>Every case</summary>\n");
    append_within(out, tables, "\n", TABLES_END_BYTES);
    g_string_append(out, "\n</details>\n");
}
