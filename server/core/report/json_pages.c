/* A comparison's rows a page at a time, and what a reader of pages must know about them all. */
#include "writers.h"

#include "gemmwatch/text.h"

static void append_shape(GString *out, const Comparison *comparison, const CompareShape *shape)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (size_t pass = 0; pass < G_N_ELEMENTS(shape->rows); pass++) {
        if (shape->rows[pass] != NULL) {
            g_ptr_array_add(rows, shape->rows[pass]);
        }
    }
    report_append_json_rows(out, comparison, rows, NULL);
}

void report_write_page(const Comparison *comparison, const Listing *listing, RowPage page,
                       GString *out)
{
    const GPtrArray *items = page.is_of_shapes ? listing->shapes : listing->rows;
    g_string_append_c(out, '{');
    json_put_number(out, "count", items->len);
    json_put_raw(out, page.is_of_shapes ? "shapes" : "rows", "[");
    for (guint i = page.offset; i < items->len && i - page.offset < page.limit; i++) {
        g_string_append(out, i > page.offset ? "," : "");
        if (page.is_of_shapes) {
            append_shape(out, comparison, items->pdata[i]);
        } else {
            report_append_json_row(out, comparison, items->pdata[i]);
        }
    }
    g_string_append(out, "]}");
}

static void add_traits(cJSON *json, const GPtrArray *rows)
{
    const char *op = NULL;
    const char *dtype = NULL;
    bool has_history = false;
    bool has_backward = false;
    for (guint i = 0; i < rows->len; i++) {
        const CompareRow *row = rows->pdata[i];
        const char *own_dtype = fields_text(&row->subject.params, "dtype");
        op = i == 0 || g_strcmp0(op, row->subject.op) == 0 ? row->subject.op : NULL;
        dtype = i == 0 || g_strcmp0(dtype, own_dtype) == 0 ? own_dtype : NULL;
        has_history |= row->is_pair && row->ruling.evidence == EVIDENCE_HISTORY;
        has_backward |= case_pass(&row->subject) == PASS_BWD;
    }
    json_add_text_or_null(json, "op", op);
    json_add_text_or_null(json, "dtype", dtype);
    cJSON_AddBoolToObject(json, "has_history", has_history);
    cJSON_AddBoolToObject(json, "has_backward", has_backward);
}

void report_write_summary(const Comparison *comparison, const char *snapshot, GString *out)
{
    g_autoptr(cJSON) json = report_head_to_json(comparison);
    g_autoptr(GPtrArray) columns = comparison_filled_columns(comparison);
    cJSON_AddStringToObject(json, "snapshot", snapshot);
    cJSON *outline = cJSON_AddObjectToObject(json, "outline");
    json_add_number(outline, "row_count", comparison->rows->len);
    json_add_text_list(outline, "columns", columns);
    add_traits(outline, comparison->rows);
    report_append_open_json(out, json);
    json_put_name(out, "first_page");
    report_write_page(comparison, &(Listing){.rows = comparison->rows},
                      (RowPage){.limit = ROW_PAGE_DEFAULT}, out);
    g_string_append(out, "}\n");
}
