/* The profiles in server/catalog/devices, which both programs carry. They are parsed once. */
#include "gemmwatch/device.h"

#include "gemmwatch/embedded.h"
#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

extern const EmbeddedFile embedded_devices[];

typedef struct {
    GPtrArray *devices;
    GHashTable *by_key;
} Catalog;

static void add_file(Catalog *catalog, const EmbeddedFile *file)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) json = json_parse(file->data, file->size_bytes, &error);
    Device *device = json != NULL ? device_from_json(json, &error) : NULL;
    if (device == NULL) {
        g_error("the built-in profile %s is malformed: %s", file->name, error->message);
    }
    device->is_built_in = true;
    g_ptr_array_add(catalog->devices, device);
    g_autoptr(GPtrArray) keys = device_name_keys(device);
    for (guint i = 0; i < keys->len; i++) {
        if (!g_hash_table_insert(catalog->by_key, g_strdup(keys->pdata[i]), device)) {
            g_error("two built-in profiles answer to %s", (const char *)keys->pdata[i]);
        }
    }
}

static gpointer load(gpointer data)
{
    Catalog *catalog = data;
    catalog->devices = g_ptr_array_new();
    catalog->by_key = g_hash_table_new(g_str_hash, g_str_equal);
    for (const EmbeddedFile *file = embedded_devices; file->name != NULL; file++) {
        add_file(catalog, file);
    }
    return catalog;
}

static const Catalog *loaded_catalog(void)
{
    static GOnce once = G_ONCE_INIT;
    static Catalog catalog;
    return g_once(&once, load, &catalog);
}

const GPtrArray *catalog_devices(void)
{
    return loaded_catalog()->devices;
}

const Device *catalog_device(const char *name)
{
    g_autofree char *key = name != NULL ? device_name_key(name) : NULL;
    return key != NULL ? g_hash_table_lookup(loaded_catalog()->by_key, key) : NULL;
}

void device_fail_unknown(const char *name, GError **error)
{
    g_autofree char *excerpt = text_excerpt(name);
    error_set(error, ERROR_NOT_FOUND,
              "no profile answers to \"%s\"; `gemmwatch device list` shows those that there are",
              excerpt);
}
