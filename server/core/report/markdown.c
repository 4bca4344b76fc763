/* The report for a pull request: the verdict, what needs attention, and then as much as fits. */
#include "writers.h"

#include <string.h>

/* GitHub refuses a comment of more than 65,536 characters. */
enum {
    REGIONS_END_BYTES = 12000,
    TROUBLE_END_BYTES = 24000,
    FACTS_END_BYTES = 32000,
    TABLES_END_BYTES = 63000,

    /* A whole table is kept if this leaves room for some of the rows in trouble. */
    WHOLE_END_BYTES = 58000,
    MARKUP_BYTES = 200,
};

/* Of each kind of trouble, where the table below is an extract that has more. */
enum {
    LARGE_TROUBLE_SHOWN = 5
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

static void write_trouble(const Comparison *comparison, bool is_extract, GString *out)
{
    g_autoptr(GPtrArray) rows = report_rows_in_trouble(comparison);
    guint counts[REASON_COUNT] = {0};
    guint left_out = 0;
    for (guint i = 0; i < rows->len; i++) {
        const CompareRow *row = rows->pdata[i];
        if (is_extract && ++counts[row_reason(row)] > LARGE_TROUBLE_SHOWN) {
            left_out++;
            continue;
        }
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
    if (left_out > 0) {
        g_string_append_printf(out, "\n- **%u more** need attention\n", left_out);
    }
}

static void write_region_details(const RegionDetails *details, guint number, GString *out)
{
    g_string_append_printf(out, "\n- **Region %u**\n\n      %s", number,
                           (const char *)details->lines->pdata[0]);
    for (guint i = 1; i < details->lines->len; i++) {
        g_string_append(out, i == 1 ? "\n\n  " : "\\\n  ");
        markdown_append_text(out, details->lines->pdata[i]);
    }
    g_string_append_printf(out, "%s%s\n", details->command != NULL ? "\n\n      " : "",
                           details->command != NULL ? details->command : "");
}

static void write_regions(const Comparison *comparison, const Regions *found, GString *out)
{
    g_autofree char *summary = report_regions_summary(comparison, found);
    if (summary == NULL || (found->regions->len == 0 && !report_is_large(comparison))) {
        return;
    }
    g_autoptr(GString) list = g_string_new(NULL);
    g_autoptr(GString) more = g_string_new(NULL);
    for (guint i = 0; i < found->regions->len; i++) {
        const Region *region = found->regions->pdata[i];
        g_autofree char *sentence = report_region_sentence(region);
        g_string_append_printf(list, "\n%u. **", i + 1);
        markdown_append_text(list, sentence);
        g_string_append(list, "**");
        g_auto(RegionDetails) details = report_region_details(comparison, found, region);
        write_region_details(&details, i + 1, more);
    }
    g_string_append_printf(out, "\n%c%s.\n", g_ascii_toupper(summary[0]), summary + 1);
    if (found->regions->len > 0) {
        append_within(out, list, "\n", REGIONS_END_BYTES);
        g_string_append(out, "\n\n<details><summary>Their selectors and worst cases</summary>\n");
        append_within(out, more, "\n- **", REGIONS_END_BYTES);
        g_string_append(out, "\n</details>\n");
    }
}

static void write_extract(const Comparison *comparison, GString *out)
{
    g_auto(Extract) extract = report_extract(comparison);
    g_autoptr(Table) table = report_case_table(comparison, extract.rows);
    g_string_append_printf(out, "\n%s.\n\n", extract.caption);
    table_write_markdown(table, out);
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
    g_autoptr(GString) tables = g_string_new(NULL);
    if (!report_is_large(comparison)) {
        report_write_tables(comparison, table_write_markdown, tables);
    }
    g_autoptr(GString) trouble = g_string_new(NULL);
    g_autoptr(GString) facts = g_string_new(NULL);
    g_auto(Regions) found = comparison_find_regions(comparison);
    write_facts(report_side_facts(comparison), facts);
    write_facts(report_summary_facts(comparison, &found), facts);
    write_heading(comparison, out);
    report_write_step_markdown(comparison, out);
    write_regions(comparison, &found, out);

    /* A table that was cut at its end could lose the failed and missing cases, which an extract has
     * first. */
    bool is_extract =
        report_is_large(comparison) || out->len + facts->len + tables->len > WHOLE_END_BYTES;
    if (is_extract) {
        write_extract(comparison, g_string_truncate(tables, 0));
    }
    write_trouble(comparison, is_extract, trouble);
    size_t rest_bytes =
        is_extract ? TABLES_END_BYTES - TROUBLE_END_BYTES : facts->len + tables->len + MARKUP_BYTES;
    append_within(out, trouble, "\n- **", TABLES_END_BYTES - rest_bytes);
    g_string_append(out, "\n### Summary\n");
    append_within(out, facts, "\n- **", is_extract ? FACTS_END_BYTES : TABLES_END_BYTES);
    g_string_append_printf(out, "\n\n<details><summary>%s</summary>\n",
                           is_extract ? "The worst cases" : "Every case");
    append_within(out, tables, "\n", TABLES_END_BYTES);
    g_string_append(out, "\n</details>\n");
}
