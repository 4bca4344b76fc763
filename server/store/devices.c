#include "devices.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <string.h>

static Device *read_device(DbRow row, GError **error)
{
    const char *definition = db_text(row, "definition");
    g_autoptr(cJSON) json = json_parse(definition, strlen(definition), error);
    return json != NULL ? device_from_json(json, error) : NULL;
}

bool devices_find(Db *db, const char *name, Device **device, GError **error)
{
    *device = NULL;
    if (name == NULL) {
        return true;
    }
    const Device *built_in = catalog_device(name);
    g_autofree char *key = device_name_key(name);
    g_autofree char *built_in_key = built_in != NULL ? device_name_key(built_in->name) : NULL;
    g_auto(DbParams) params = {0};
    db_bind_text(&params, key);
    db_bind_text(&params, built_in_key);
    g_autoptr(DbRows) rows = db_query(db, "device_find", &params, error);
    if (rows == NULL) {
        return false;
    }
    if (db_row_count(rows) == 0) {
        *device = built_in != NULL ? device_copy(built_in) : NULL;
        return true;
    }
    *device = read_device((DbRow){rows, 0}, error);
    return *device != NULL;
}

Device *devices_load(Db *db, const char *name, GError **error)
{
    Device *device = NULL;
    if (devices_find(db, name, &device, error) && device == NULL) {
        device_fail_unknown(name, error);
    }
    return device;
}

static const Device *first_that_answers(const GPtrArray *devices, const char *name)
{
    g_autofree char *key = device_name_key(name);
    for (guint i = 0; i < devices->len; i++) {
        g_autoptr(GPtrArray) keys = device_name_keys(devices->pdata[i]);
        if (text_list_contains(keys, key)) {
            return devices->pdata[i];
        }
    }
    return NULL;
}

const Device *devices_match(const GPtrArray *devices, const char *name)
{
    if (name == NULL) {
        return NULL;
    }
    const Device *device = first_that_answers(devices, name);
    const Device *built_in = catalog_device(name);
    return device == NULL && built_in != NULL ? first_that_answers(devices, built_in->name)
                                              : device;
}

GPtrArray *devices_list(Db *db, GError **error)
{
    g_autoptr(DbRows) rows = db_query(db, "device_list", NULL, error);
    if (rows == NULL) {
        return NULL;
    }
    g_autoptr(GPtrArray) devices = g_ptr_array_new_with_free_func((GDestroyNotify)device_free);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        Device *device = read_device(row, error);
        if (device == NULL) {
            return NULL;
        }
        g_ptr_array_add(devices, device);
        g_ptr_array_add(keys, device_name_key(device->name));
    }
    for (guint i = 0; i < catalog_devices()->len; i++) {
        const Device *built_in = catalog_devices()->pdata[i];
        g_autofree char *key = device_name_key(built_in->name);
        if (!text_list_contains(keys, key)) {
            g_ptr_array_add(devices, device_copy(built_in));
        }
    }
    return g_steal_pointer(&devices);
}

bool devices_count_runs(Db *db, Fields *counts, GError **error)
{
    g_autoptr(DbRows) rows = db_query(db, "device_usage", NULL, error);
    for (DbRow row = {rows, 0}; rows != NULL && row.position < db_row_count(rows); row.position++) {
        fields_set_number(counts, db_text(row, "device"), (double)db_integer(row, "run_count"));
    }
    return rows != NULL;
}

static bool check_claimant(DbRow row, const char *key, const char *definition, bool may_replace,
                           GError **error)
{
    if (!g_str_equal(db_text(row, "name_key"), key)) {
        return error_fail(error, ERROR_CONFLICT,
                          "the profile %s already answers to this name or to one of its aliases",
                          db_text(row, "name"));
    }
    return may_replace || g_str_equal(db_text(row, "definition"), definition) ||
           error_fail(error, ERROR_CONFLICT,
                      "name: the profile %s has other figures; use another name, or replace it "
                      "with PUT /api/devices/NAME",
                      db_text(row, "name"));
}

static DbRows *delete_by_key(Db *db, const char *key, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, key);
    return db_query(db, "device_delete", &params, error);
}

static bool insert(Db *db, const Device *device, const char *definition, const GPtrArray *keys,
                   GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, keys->pdata[0]);
    db_bind_text(&params, device->name);
    db_bind_text(&params, definition);
    db_bind_list(&params, keys);
    return db_execute(db, "device_insert", &params, error);
}

bool devices_save(Db *db, const Device *device, bool may_replace, bool *is_new, GError **error)
{
    g_autoptr(GPtrArray) keys = device_name_keys(device);
    g_autoptr(cJSON) json = device_to_json(device);
    g_autofree char *definition = json_print(json);
    g_auto(DbParams) params = {0};
    db_bind_list(&params, keys);
    g_autoptr(DbRows) claimants = db_execute(db, "device_lock", NULL, error)
                                      ? db_query(db, "device_claimants", &params, error)
                                      : NULL;
    if (claimants == NULL) {
        return false;
    }
    for (DbRow row = {claimants, 0}; row.position < db_row_count(claimants); row.position++) {
        if (!check_claimant(row, keys->pdata[0], definition, may_replace, error)) {
            return false;
        }
    }
    *is_new = db_row_count(claimants) == 0;
    g_autoptr(DbRows) replaced = delete_by_key(db, keys->pdata[0], error);
    return replaced != NULL && insert(db, device, definition, keys, error);
}

bool devices_delete(Db *db, const char *name, GError **error)
{
    g_autoptr(Device) device = devices_load(db, name, error);
    if (device == NULL) {
        return false;
    }
    if (device->is_built_in) {
        return error_fail(error, ERROR_CONFLICT, "the profile %s is built in and cannot be deleted",
                          device->name);
    }
    g_autofree char *key = device_name_key(device->name);
    g_autoptr(DbRows) rows = delete_by_key(db, key, error);
    return rows != NULL;
}
