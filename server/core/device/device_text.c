/* A profile for a terminal: each figure with its status, and what is missing. */
#include "gemmwatch/device.h"

#include "gemmwatch/error.h"
#include "gemmwatch/report.h"
#include "gemmwatch/table.h"
#include "gemmwatch/text.h"

#include <inttypes.h>

static void write_grid(const Device *device, GString *out)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (int kind = 0; kind < LEVEL_KIND_COUNT; kind++) {
        const GridLevel *level = &device->grid[kind];
        if (level->size > 0) {
            text_list_add(parts, "%" PRId64 " %s (%s)", level->size, level_kind_names[kind],
                          level->is_full_mesh ? "full mesh" : "switched");
        }
    }
    g_autofree char *grid = text_list_join(parts, " x ");
    table_write_fact(out, "Grid", "%s", parts->len > 0 ? grid : "none");
}

static void write_figures(const Device *device, GString *out)
{
    g_autoptr(Table) table = table_with_titles("Figure", "Value", "Status", NULL);
    g_autoptr(GArray) figures = device_figures(device);
    for (guint i = 0; i < figures->len; i++) {
        const DeviceFigure *figure = &g_array_index(figures, DeviceFigure, i);
        bool is_known = figure->quantity->unit != NULL;
        if (is_known || figure->is_needed) {
            g_autofree char *value = quantity_describe(figure->quantity);
            bool is_link = is_known && figure->dimension == DIMENSION_LINK_RATE;
            table_add(table, figure->title);
            table_add_printf(table, "%s%s", value, is_link ? " each way" : "");
            table_add(table,
                      is_known ? quantity_status_names[figure->quantity->status] : "missing");
        }
    }
    table_write_text(table, out);
}

void device_write_text(const Device *device, GString *out)
{
    table_write_fact(out, "Profile", "%s, one %s%s", device->name, device->is_die ? "die" : "card",
                     device->is_built_in ? " (built in)" : "");
    if (device->vendor != NULL) {
        table_write_fact(out, "Vendor", "%s", device->vendor);
    }
    if (device->aliases->len > 0) {
        g_autofree char *aliases = text_list_join(device->aliases, ", ");
        table_write_fact(out, "Also called", "%s", aliases);
    }
    write_grid(device, out);
    if (device->source != NULL) {
        table_write_fact(out, "Source", "%s", device->source);
    }
    g_string_append_c(out, '\n');
    write_figures(device, out);
}

bool device_write(const Device *device, const char *format, GString *out, GError **error)
{
    if (g_str_equal(format, "msmodeling")) {
        return device_write_msmodeling(device, out, error);
    }
    if (g_str_equal(format, "text")) {
        device_write_text(device, out);
        return true;
    }
    if (!g_str_equal(format, "json")) {
        return error_invalid(error, "format: must be json, text or msmodeling");
    }
    g_autoptr(cJSON) json = device_to_json(device);
    report_append_json(out, json);
    return true;
}
