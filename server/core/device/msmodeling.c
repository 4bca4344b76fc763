/* A profile as a module for msmodeling's tensor_cast/device_profiles. */
#include "gemmwatch/device.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <inttypes.h>

/* It has no place for the others. */
static const char *const torch_types[PEAK_TYPE_COUNT] = {
    [PEAK_FP32] = "torch.float32",    [PEAK_FP16] = "torch.half", [PEAK_BF16] = "torch.bfloat16",
    [PEAK_FP8] = "torch.float8_e5m2", [PEAK_INT8] = "torch.int8", [PEAK_FP4] = "DTYPE_FP4",
};

static void write_figure(GString *out, int depth, const char *key, const Quantity *quantity)
{
    g_string_append_printf(out, "%*s%s%.15g,  # %s\n", 4 * depth, "", key, quantity_value(quantity),
                           quantity_status_names[quantity->status]);
}

static void write_peaks(GString *out, const char *name, const Quantity *peaks)
{
    g_string_append_printf(out, "    %s={\n", name);
    for (int type = 0; type < PEAK_TYPE_COUNT; type++) {
        if (torch_types[type] != NULL && peaks[type].unit != NULL) {
            g_autofree char *key = g_strconcat(torch_types[type], ": ", NULL);
            write_figure(out, 2, key, &peaks[type]);
        }
    }
    g_string_append(out, "    },\n");
}

static void write_grid(GString *out, const Device *device)
{
    g_autoptr(GPtrArray) sizes = g_ptr_array_new_with_free_func(g_free);
    g_string_append(out, "    comm_grid=CommGrid(\n        topologies={\n");
    for (int kind = 0; kind < LEVEL_KIND_COUNT; kind++) {
        const GridLevel *level = &device->grid[kind];
        if (level->size == 0) {
            continue;
        }
        g_string_append_printf(out, "            %u: InterconnectTopology(  # between %s\n",
                               sizes->len, level_kind_names[kind]);
        write_figure(out, 4, "bandwidth_bytes_ps=", &level->bandwidth);
        write_figure(out, 4, "latency_s=", &level->latency);
        write_figure(out, 4, "comm_efficiency=", &level->efficiency);
        g_string_append_printf(out, "                type=InterconnectType.%s,\n            ),\n",
                               level->is_full_mesh ? "FULL_MESH" : "CLOS");
        text_list_add(sizes, "%" PRId64, level->size);
    }
    g_autofree char *product = text_list_join(sizes, " * ");
    g_autofree char *shape = text_list_join(sizes, ", ");
    g_string_append_printf(out, "        },\n        grid=torch.arange(%s).reshape(%s),\n    ),\n",
                           product, shape);
}

static bool check_complete(const Device *device, GError **error)
{
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    g_autoptr(GArray) figures = device_figures(device);
    for (guint i = 0; i < figures->len; i++) {
        const DeviceFigure *figure = &g_array_index(figures, DeviceFigure, i);
        if (figure->is_needed && figure->quantity->unit == NULL &&
            figure->dimension != DIMENSION_OP_RATE) {
            g_ptr_array_add(missing, figure->title);
        }
    }
    g_autofree char *list = text_list_join(missing, ", ");
    return missing->len == 0 ||
           error_invalid(error, "msmodeling needs what the profile %s lacks: %s", device->name,
                         list);
}

bool device_write_msmodeling(const Device *device, GString *out, GError **error)
{
    if (!check_complete(device, error)) {
        return false;
    }
    g_string_append(out, "# Exported by gemmwatch. msmodeling charges no compute time for a type "
                         "that has no peak here.\nimport torch\n\n"
                         "from tensor_cast.device import CommGrid, DeviceProfile, "
                         "InterconnectTopology, InterconnectType, StaticCost\n");
    if (device->matrix_peaks[PEAK_FP4].unit != NULL ||
        device->vector_peaks[PEAK_FP4].unit != NULL) {
        g_string_append(out, "from tensor_cast.utils import DTYPE_FP4\n");
    }
    g_string_append(out, "\nNAME = ");
    json_append_quoted(out, device->name);
    g_string_append(out, "\n\n# It refuses a second profile of one name.\n"
                         "DeviceProfile.all_device_profiles.pop(NAME, None)\n\n"
                         "PROFILE = DeviceProfile(\n    name=NAME,\n    vendor=");
    json_append_quoted(out, device->vendor != NULL ? device->vendor : "");
    g_string_append(out, ",\n");
    write_peaks(out, "mma_ops", device->matrix_peaks);
    write_peaks(out, "gp_ops", device->vector_peaks);
    write_figure(out, 1, "memory_size_bytes=", &device->memory_size);
    write_figure(out, 1, "memory_bandwidth_bytes_ps=", &device->memory_bandwidth);
    write_figure(out, 1, "compute_efficiency=", &device->compute_efficiency);
    write_figure(out, 1, "memory_efficiency=", &device->memory_efficiency);
    g_string_append(out, "    static_cost=StaticCost(\n");
    write_figure(out, 2, "mma_op_cost_s=", &device->static_costs[COST_MATRIX]);
    write_figure(out, 2, "gp_op_cost_s=", &device->static_costs[COST_VECTOR]);
    write_figure(out, 2, "comm_op_cost_s=", &device->static_costs[COST_COMMUNICATION]);
    g_string_append(out, "    ),\n");
    write_grid(out, device);
    g_string_append(out, ")\n");
    return true;
}
