/* A profile's figures: each has a unit and a status, and a link's has a direction. */
#include "gemmwatch/device.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>

#define KIB 1024.0

const char *const quantity_status_names[] = {"confirmed", "assumed", "calibrated", NULL};

/* The first of each dimension is its usual unit. */
static const QuantityUnit units[] = {
    {"GB", DIMENSION_BYTES, 1e9},
    {"B", DIMENSION_BYTES, 1},
    {"MB", DIMENSION_BYTES, 1e6},
    {"TB", DIMENSION_BYTES, 1e12},
    {"MiB", DIMENSION_BYTES, KIB * 1024},
    {"GiB", DIMENSION_BYTES, KIB * 1024 * 1024},
    {"TiB", DIMENSION_BYTES, KIB * 1024 * 1024 * 1024},
    {"GB/s", DIMENSION_BYTE_RATE, 1e9},
    {"B/s", DIMENSION_BYTE_RATE, 1},
    {"MB/s", DIMENSION_BYTE_RATE, 1e6},
    {"TB/s", DIMENSION_BYTE_RATE, 1e12},
    {"MiB/s", DIMENSION_BYTE_RATE, KIB * 1024},
    {"GiB/s", DIMENSION_BYTE_RATE, KIB * 1024 * 1024},
    {"TiB/s", DIMENSION_BYTE_RATE, KIB * 1024 * 1024 * 1024},
    {"Gb/s", DIMENSION_BYTE_RATE, 1e9 / 8},
    {"Tb/s", DIMENSION_BYTE_RATE, 1e12 / 8},
    {"TFLOP/s", DIMENSION_OP_RATE, 1e12},
    {"FLOP/s", DIMENSION_OP_RATE, 1},
    {"GFLOP/s", DIMENSION_OP_RATE, 1e9},
    {"PFLOP/s", DIMENSION_OP_RATE, 1e15},
    {"GOP/s", DIMENSION_OP_RATE, 1e9},
    {"TOP/s", DIMENSION_OP_RATE, 1e12},
    {"POP/s", DIMENSION_OP_RATE, 1e15},
    {"us", DIMENSION_TIME, 1e-6},
    {"s", DIMENSION_TIME, 1},
    {"ms", DIMENSION_TIME, 1e-3},
    {"ns", DIMENSION_TIME, 1e-9},
    {"%", DIMENSION_FRACTION, 0.01},
    {"fraction", DIMENSION_FRACTION, 1},
};

static bool unit_measures(const QuantityUnit *unit, Dimension dimension)
{
    return unit->dimension == (dimension == DIMENSION_LINK_RATE ? DIMENSION_BYTE_RATE : dimension);
}

const QuantityUnit *quantity_unit_find(const char *name, Dimension dimension)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (unit_measures(&units[i], dimension) && g_strcmp0(units[i].name, name) == 0) {
            return &units[i];
        }
    }
    return NULL;
}

double quantity_value(const Quantity *quantity)
{
    return quantity->unit != NULL ? quantity->amount * quantity->unit->scale : NAN;
}

bool quantity_is_confirmed(const Quantity *quantity)
{
    return quantity->unit != NULL && quantity->status == QUANTITY_CONFIRMED;
}

Quantity quantity_of(double value, Dimension dimension, QuantityStatus status)
{
    const QuantityUnit *unit = units;
    while (!unit_measures(unit, dimension)) {
        unit++;
    }
    char digits[NUMBER_TEXT_BYTES];
    g_ascii_formatd(digits, sizeof digits, "%.4g", value / unit->scale);
    return (Quantity){g_ascii_strtod(digits, NULL), unit, status};
}

bool quantity_check(const Quantity *quantity, GError **error)
{
    double value = quantity_value(quantity);
    if (quantity->unit->dimension == DIMENSION_TIME) {
        return (value >= 0 && value <= 1) || error_invalid(error, "must be from 0 to one second");
    }
    if (quantity->unit->dimension == DIMENSION_FRACTION) {
        return (value > 0 && value <= EFFICIENCY_MAX) ||
               error_invalid(error, "must be above 0 and at most %d%%", 100 * EFFICIENCY_MAX);
    }
    return (value >= 1 && isfinite(value)) || error_invalid(error, "must be a number above 0");
}

char *quantity_describe(const Quantity *quantity)
{
    if (quantity->unit == NULL) {
        return g_strdup("-");
    }
    if (quantity->unit->dimension == DIMENSION_FRACTION) {
        return g_strdup_printf("%.4g%%", 100 * quantity_value(quantity));
    }
    return g_strdup_printf("%.6g %s", quantity->amount, quantity->unit->name);
}

static bool read_unit(const cJSON *json, Dimension dimension, Quantity *quantity, GError **error)
{
    quantity->unit = quantity_unit_find(cJSON_GetStringValue(json_member(json, "unit")), dimension);
    if (quantity->unit != NULL) {
        return true;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (unit_measures(&units[i], dimension)) {
            g_ptr_array_add(names, (char *)units[i].name);
        }
    }
    g_autofree char *list = text_list_join(names, ", ");
    return error_invalid(error, "unit: must be one of %s", list);
}

static bool read_direction(const cJSON *json, Quantity *quantity, GError **error)
{
    static const char *const directions[] = {"one", "both", NULL};
    int direction = -1;
    if (!json_read_choice(json, "direction", directions, &direction, error)) {
        return false;
    }
    quantity->amount /= direction == 1 ? 2 : 1;
    return direction >= 0 ||
           error_invalid(error, "direction: say whether the value is for \"one\" direction or for "
                                "\"both\" added together");
}

static bool read_members(const cJSON *json, Dimension dimension, Quantity *quantity, GError **error)
{
    bool is_link = dimension == DIMENSION_LINK_RATE;
    const char *const members[] = {"value", "unit", "status", is_link ? "direction" : NULL, NULL};
    if (!cJSON_IsObject(json)) {
        return error_invalid(error, "must be an object with a value and a unit, not %s",
                             json_kind_name(json));
    }
    int status = QUANTITY_CONFIRMED;
    if (!json_expect_object(json, members, error) || !read_unit(json, dimension, quantity, error) ||
        !json_read_choice(json, "status", quantity_status_names, &status, error)) {
        return false;
    }
    quantity->status = (QuantityStatus)status;
    quantity->amount = cJSON_GetNumberValue(json_member(json, "value"));
    return (quantity_check(quantity, error) || error_prefix(error, "value: ")) &&
           (!is_link || read_direction(json, quantity, error));
}

bool quantity_read(const cJSON *parent, const char *name, Dimension dimension, Quantity *quantity,
                   GError **error)
{
    const cJSON *json = json_member(parent, name);
    return json == NULL || read_members(json, dimension, quantity, error) ||
           error_prefix(error, "%s: ", name);
}

void quantity_add_to_json(cJSON *parent, const char *name, Dimension dimension,
                          const Quantity *quantity)
{
    if (quantity->unit == NULL) {
        return;
    }
    cJSON *json = cJSON_AddObjectToObject(parent, name);
    json_add_number(json, "value", quantity->amount);
    cJSON_AddStringToObject(json, "unit", quantity->unit->name);
    if (dimension == DIMENSION_LINK_RATE) {
        cJSON_AddStringToObject(json, "direction", "one");
    }
    cJSON_AddStringToObject(json, "status", quantity_status_names[quantity->status]);
}
