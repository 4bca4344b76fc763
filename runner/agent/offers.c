#include "offers.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "harness/inventory.h"

#include <string.h>

#define HOST_BACKEND "cpu"

Offer *offer_copy(const Offer *device)
{
    Offer *copy = g_memdup2(device, sizeof *device);
    copy->backend = g_strdup(device->backend);
    copy->model = g_strdup(device->model);
    copy->env = fields_copy(&device->env);
    copy->busy = g_strdup(device->busy);
    return copy;
}

void offer_free(Offer *device)
{
    g_free(device->backend);
    g_free(device->model);
    fields_clear(&device->env);
    g_free(device->busy);
    g_free(device);
}

static bool add_backend(GPtrArray *devices, const AgentConfig *config, const char *backend,
                        GError **error)
{
    g_autofree char *name =
        strchr(backend, '/') != NULL ? g_canonicalize_filename(backend, NULL) : g_strdup(backend);
    g_autoptr(Inventory) inventory = inventory_take(name, error);
    for (guint i = 0; inventory != NULL && i < inventory->devices->len; i++) {
        const InventoryDevice *found = &g_array_index(inventory->devices, InventoryDevice, i);
        Offer device = {
            name,         found->index,   inventory->devices->len > 1,
            found->model, inventory->env, config->measures_when_busy ? NULL : found->busy,
            false};
        g_ptr_array_add(devices, offer_copy(&device));
    }
    return inventory != NULL || error_prefix(error, "the backend %s: ", backend);
}

static bool is_offered(const GPtrArray *devices, const char *backend)
{
    for (guint i = 0; i < devices->len; i++) {
        if (g_strcmp0(((const Offer *)devices->pdata[i])->backend, backend) == 0) {
            return true;
        }
    }
    return false;
}

static bool place_recipe(Recipe *recipe, const GPtrArray *devices, GError **error)
{
    if (recipe->devices == NULL) {
        bool is_built_in = recipe->backend != NULL && strchr(recipe->backend, '/') == NULL;
        const char *own = g_strcmp0(recipe->backend, "mpi") == 0 ? HOST_BACKEND : recipe->backend;
        recipe->devices = g_strdup(is_built_in || is_offered(devices, own)
                                       ? own
                                       : ((const Offer *)devices->pdata[0])->backend);
    }
    return is_offered(devices, recipe->devices) ||
           error_invalid(error, "recipes.%s: runs on the devices of %s, and this agent has none",
                         recipe->name, recipe->devices);
}

GPtrArray *offers_find(AgentConfig *config, GError **error)
{
    g_autoptr(GPtrArray) devices = g_ptr_array_new_with_free_func((GDestroyNotify)offer_free);
    for (char **backend = config->backends; *backend != NULL; backend++) {
        if (!add_backend(devices, config, *backend, error)) {
            return NULL;
        }
    }

    /* Accelerators first, since a job that names no device gets the first backend. */
    if (config->backends[0] == NULL) {
        for (const char *const *backend = inventory_backends; *backend != NULL; backend++) {
            if (!g_str_equal(*backend, HOST_BACKEND)) {
                add_backend(devices, config, *backend, NULL);
            }
        }
        if (!add_backend(devices, config, HOST_BACKEND, devices->len == 0 ? error : NULL) &&
            devices->len == 0) {
            return NULL;
        }
    }
    for (guint i = 0; i < config->projects->len; i++) {
        const GPtrArray *recipes = ((const Project *)config->projects->pdata[i])->recipes;
        for (guint j = 0; j < recipes->len; j++) {
            if (!place_recipe(recipes->pdata[j], devices, error)) {
                return NULL;
            }
        }
    }
    return g_steal_pointer(&devices);
}

/* A device that cannot be asked must not be measured either. */
static char *other_work(const Inventory *inventory, const GError *trouble, int index)
{
    if (inventory == NULL) {
        return g_strconcat("it cannot be reached: ", trouble != NULL ? trouble->message : NULL,
                           NULL);
    }
    return g_strdup(index < (int)inventory->devices->len
                        ? g_array_index(inventory->devices, InventoryDevice, index).busy
                        : "it is no longer there");
}

void offers_refresh(GPtrArray *devices, const AgentConfig *config)
{
    g_autoptr(Inventory) inventory = NULL;
    g_autoptr(GError) trouble = NULL;
    for (guint i = 0; i < devices->len; i++) {
        Offer *device = devices->pdata[i];
        if (device->index == 0) {
            g_clear_pointer(&inventory, inventory_free);
            g_clear_error(&trouble);
            inventory = inventory_take(device->backend, &trouble);
        }
        g_autofree char *work = other_work(inventory, trouble, device->index);
        text_replace(&device->busy, device->is_taken || config->measures_when_busy ? NULL : work);
        if (inventory != NULL) {
            fields_clear(&device->env);
            device->env = fields_copy(&inventory->env);
        }
    }
}

char *offer_find_other_work(const Offer *device, bool with_siblings)
{
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Inventory) inventory = inventory_take(device->backend, &trouble);
    char *work = other_work(inventory, trouble, device->index);
    for (int i = 0; with_siblings && work == NULL && i < (int)inventory->devices->len; i++) {
        work = other_work(inventory, trouble, i);
    }
    return work;
}

cJSON *offer_to_json(const Offer *device)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "backend", device->backend);
    json_add_number(json, "index", device->index);
    cJSON_AddStringToObject(json, "model", device->model);
    return json;
}
