#include "inventory.h"

#include "crew.h"

const char *const inventory_backends[] = {"cpu", "cuda", "rocm", "ascend", NULL};

static void device_clear(InventoryDevice *device)
{
    g_free(device->model);
    g_free(device->busy);
}

static char *copy_member(const cJSON *object, const char *name)
{
    return g_strdup(cJSON_GetStringValue(json_member(object, name)));
}

Inventory *inventory_take(const char *backend, GError **error)
{
    g_autoptr(cJSON) plan = cJSON_CreateObject();
    g_autoptr(Crew) crew =
        crew_start(&(CrewRequest){.backend = backend, .rank_count = 1}, plan, error);
    g_autoptr(cJSON) greeting = crew != NULL ? crew_read_greeting(crew, error) : NULL;
    if (greeting == NULL) {
        return NULL;
    }

    g_autoptr(Inventory) inventory = g_new0(Inventory, 1);
    inventory->impl = copy_member(greeting, "impl");
    inventory->devices = g_array_new(FALSE, FALSE, sizeof(InventoryDevice));
    g_array_set_clear_func(inventory->devices, (GDestroyNotify)device_clear);
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json_member(greeting, "devices")) {
        InventoryDevice device = {(int)inventory->devices->len, copy_member(item, "model"),
                                  copy_member(item, "busy")};
        g_array_append_val(inventory->devices, device);
    }
    return fields_read(&inventory->env, greeting, "env", error) ? g_steal_pointer(&inventory)
                                                                : NULL;
}

void inventory_free(Inventory *inventory)
{
    g_free(inventory->impl);
    g_array_unref(inventory->devices);
    fields_clear(&inventory->env);
    g_free(inventory);
}
