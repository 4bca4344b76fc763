/* What the charts of a comparison draw, at a size that does not grow with its rows. */
#include "writers.h"

#include <math.h>

enum {
    BARS_MAX = 400
};

static bool is_charted(const CompareRow *row)
{
    return row->is_counted && !isnan(row->speedup);
}

static GPtrArray *pairs_among(const GPtrArray *rows)
{
    GPtrArray *pairs = g_ptr_array_sized_new(rows->len);
    for (guint i = 0; i < rows->len; i++) {
        if (is_charted(rows->pdata[i])) {
            g_ptr_array_add(pairs, rows->pdata[i]);
        }
    }
    return pairs;
}

/* At even steps from the worst to the best, with both of those. */
static void put_bars(GString *out, const Comparison *comparison, const GPtrArray *pairs)
{
    guint count = MIN(pairs->len, BARS_MAX);
    json_put_raw(out, "bars", "[");
    for (guint i = 0; i < count; i++) {
        guint position = i > 0 ? (guint)((guint64)i * (pairs->len - 1) / (count - 1)) : 0;
        g_string_append(out, i > 0 ? ",{" : "{");
        json_put_number(out, "position", position + 1);
        json_put_name(out, "row");
        report_append_json_row(out, comparison, pairs->pdata[position]);
        g_string_append_c(out, '}');
    }
    g_string_append_c(out, ']');
}

void report_write_charts(const Comparison *comparison, const Listing *by_speedup,
                         const char *const axes[2], GString *out)
{
    g_autoptr(GPtrArray) all = pairs_among(comparison->rows);
    g_autoptr(GPtrArray) pairs = pairs_among(by_speedup->rows);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    json_add_number(json, "row_count", by_speedup->rows->len);
    json_add_number(json, "pair_count", pairs->len);
    cJSON_AddItemToObject(json, "map", report_heat_map(all, pairs, axes));
    report_append_open_json(out, json);
    put_bars(out, comparison, pairs);
    g_string_append(out, "}\n");
}
