/* A profile's JSON form. */
#include "gemmwatch/device.h"

#include "gemmwatch/error.h"
#include "gemmwatch/run.h"
#include "gemmwatch/text.h"

#include <string.h>

static const char *const granularities[] = {"card", "die", NULL};
static const char *const topologies[] = {"switched", "full_mesh", NULL};

/* A figure, or with `keys` an object of them. */
typedef struct {
    const char *name;
    size_t offset;
    Dimension dimension;
    const char *const *keys;
} Member;

static const Member figure_members[] = {
    {"memory_size", offsetof(Device, memory_size), DIMENSION_BYTES, NULL},
    {"memory_bandwidth", offsetof(Device, memory_bandwidth), DIMENSION_BYTE_RATE, NULL},
    {"matrix_peaks", offsetof(Device, matrix_peaks), DIMENSION_OP_RATE, peak_type_names},
    {"vector_peaks", offsetof(Device, vector_peaks), DIMENSION_OP_RATE, peak_type_names},
    {"compute_efficiency", offsetof(Device, compute_efficiency), DIMENSION_FRACTION, NULL},
    {"type_efficiencies", offsetof(Device, type_efficiencies), DIMENSION_FRACTION, peak_type_names},
    {"memory_efficiency", offsetof(Device, memory_efficiency), DIMENSION_FRACTION, NULL},
    {"type_memory_efficiencies", offsetof(Device, type_memory_efficiencies), DIMENSION_FRACTION,
     peak_type_names},
    {"overlap", offsetof(Device, overlap), DIMENSION_FRACTION, NULL},
    {"static_costs", offsetof(Device, static_costs), DIMENSION_TIME, cost_kind_names},
};

static bool expect_members(const cJSON *json, GError **error)
{
    static const char *const others[] = {"name",   "vendor", "granularity", "aliases",
                                         "source", "grid",   "built_in"};
    const char *names[G_N_ELEMENTS(others) + G_N_ELEMENTS(figure_members) + 1] = {0};
    memcpy(names, others, sizeof others);
    for (size_t i = 0; i < G_N_ELEMENTS(figure_members); i++) {
        names[G_N_ELEMENTS(others) + i] = figure_members[i].name;
    }
    return json_expect_object(json, names, error);
}

static bool read_member(const cJSON *json, const Member *member, Device *device, GError **error)
{
    Quantity *quantities = G_STRUCT_MEMBER_P(device, member->offset);
    if (member->keys == NULL) {
        return quantity_read(json, member->name, member->dimension, quantities, error);
    }
    const cJSON *group = json_member(json, member->name);
    bool is_read = group == NULL || json_expect_object(group, member->keys, error);
    for (size_t i = 0; is_read && member->keys[i] != NULL; i++) {
        is_read = quantity_read(group, member->keys[i], member->dimension, &quantities[i], error);
    }
    return is_read || error_prefix(error, "%s: ", member->name);
}

static bool read_level(const cJSON *json, GridLevel *level, int *kind, GError **error)
{
    static const char *const members[] = {"between", "size",       "topology", "bandwidth",
                                          "latency", "efficiency", NULL};
    int topology = 0;
    bool is_read =
        json_expect_object(json, members, error) &&
        json_read_choice(json, "between", level_kind_names, kind, error) &&
        json_read_integer(json, "size", 2, LEVEL_SIZE_MAX, &level->size, error) &&
        json_read_choice(json, "topology", topologies, &topology, error) &&
        quantity_read(json, "bandwidth", DIMENSION_LINK_RATE, &level->bandwidth, error) &&
        quantity_read(json, "latency", DIMENSION_TIME, &level->latency, error) &&
        quantity_read(json, "efficiency", DIMENSION_FRACTION, &level->efficiency, error);
    level->is_full_mesh = topology == 1;
    return is_read && (level->size > 0 || error_invalid(error, "size: is required"));
}

static bool read_grid(const cJSON *list, Device *device, GError **error)
{
    int count = cJSON_GetArraySize(list);
    if (list != NULL && (!cJSON_IsArray(list) || count > LEVEL_KIND_COUNT)) {
        return error_invalid(error, "grid: must be a list of at most %d levels", LEVEL_KIND_COUNT);
    }
    int outer_kind = -1;
    for (int i = 0; i < count; i++) {
        GridLevel level = {0};
        int kind = (int)level_kind_by_position(i, count);
        if (!read_level(cJSON_GetArrayItem(list, i), &level, &kind, error)) {
            return error_prefix(error, "grid[%d]: ", i);
        }
        if (kind <= outer_kind) {
            return error_invalid(
                error, "grid[%d]: levels go from the outermost: racks, nodes, cards, dies", i);
        }
        device->grid[kind] = level;
        outer_kind = kind;
    }
    return true;
}

bool device_name_is_valid(const char *name)
{
    g_autofree char *key = device_name_key(name != NULL ? name : "");
    g_autofree char *printable = text_printable(name != NULL ? name : "");
    return name != NULL && key[0] != '\0' && strlen(name) <= NAME_MAX_BYTES &&
           g_str_equal(printable, name);
}

static bool read_names(const cJSON *json, Device *device, GError **error)
{
    if (!json_read_text(json, "name", NAME_MAX_BYTES, &device->name, error)) {
        return false;
    }
    if (!device_name_is_valid(device->name)) {
        return error_invalid(error, "name: is required, on one line and with a letter or a digit");
    }
    const cJSON *aliases = json_member(json, "aliases");
    bool are_names = aliases == NULL ||
                     (cJSON_IsArray(aliases) && cJSON_GetArraySize(aliases) <= DEVICE_ALIASES_MAX);
    for (int i = 0; are_names && i < cJSON_GetArraySize(aliases); i++) {
        const char *alias = cJSON_GetStringValue(cJSON_GetArrayItem(aliases, i));
        are_names = device_name_is_valid(alias);
        g_ptr_array_add(device->aliases, g_strdup(alias));
    }
    return are_names ||
           error_invalid(error, "aliases: must be a list of at most %d names", DEVICE_ALIASES_MAX);
}

Device *device_from_json(const cJSON *json, GError **error)
{
    g_autoptr(Device) device = device_new(NULL);
    int granularity = 0;
    bool is_read = expect_members(json, error) && read_names(json, device, error) &&
                   json_read_text(json, "vendor", NAME_MAX_BYTES, &device->vendor, error) &&
                   json_read_text(json, "source", LONG_TEXT_MAX_BYTES, &device->source, error) &&
                   json_read_choice(json, "granularity", granularities, &granularity, error) &&
                   read_grid(json_member(json, "grid"), device, error);
    for (size_t i = 0; is_read && i < G_N_ELEMENTS(figure_members); i++) {
        is_read = read_member(json, &figure_members[i], device, error);
    }
    device->is_die = granularity == 1;
    device_assume_defaults(device);
    return is_read ? g_steal_pointer(&device) : NULL;
}

static void add_member(cJSON *json, const Member *member, const Device *device)
{
    const Quantity *quantities = G_STRUCT_MEMBER_P(device, member->offset);
    if (member->keys == NULL) {
        quantity_add_to_json(json, member->name, member->dimension, quantities);
        return;
    }
    cJSON *group = cJSON_AddObjectToObject(json, member->name);
    for (size_t i = 0; member->keys[i] != NULL; i++) {
        quantity_add_to_json(group, member->keys[i], member->dimension, &quantities[i]);
    }
}

static void add_level(cJSON *list, const GridLevel *level, const char *between)
{
    cJSON *json = json_append_object(list);
    cJSON_AddStringToObject(json, "between", between);
    json_add_number(json, "size", (double)level->size);
    cJSON_AddStringToObject(json, "topology", topologies[level->is_full_mesh]);
    quantity_add_to_json(json, "bandwidth", DIMENSION_LINK_RATE, &level->bandwidth);
    quantity_add_to_json(json, "latency", DIMENSION_TIME, &level->latency);
    quantity_add_to_json(json, "efficiency", DIMENSION_FRACTION, &level->efficiency);
}

cJSON *device_to_json(const Device *device)
{
    cJSON *json = cJSON_CreateObject();
    json_add_text_or_null(json, "name", device->name);
    json_add_text_or_null(json, "vendor", device->vendor);
    cJSON_AddStringToObject(json, "granularity", granularities[device->is_die]);
    json_add_text_list(json, "aliases", device->aliases);
    json_add_text_or_null(json, "source", device->source);
    cJSON_AddBoolToObject(json, "built_in", device->is_built_in);
    for (size_t i = 0; i < G_N_ELEMENTS(figure_members); i++) {
        add_member(json, &figure_members[i], device);
    }
    cJSON *grid = cJSON_AddArrayToObject(json, "grid");
    for (int kind = 0; kind < LEVEL_KIND_COUNT; kind++) {
        if (device->grid[kind].size > 0) {
            add_level(grid, &device->grid[kind], level_kind_names[kind]);
        }
    }
    return json;
}
