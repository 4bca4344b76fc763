#include "gemmwatch/core.h"

#include "gemmwatch/json.h"

#include <langinfo.h>
#include <locale.h>

static void *allocate(size_t size_bytes)
{
    return g_malloc(size_bytes);
}

void core_init(void)
{
    /* GLib refuses non-ASCII arguments without UTF-8. LC_NUMERIC stays "C": JSON needs a point. */
    if (setlocale(LC_CTYPE, "") == NULL || !g_str_equal(nl_langinfo(CODESET), "UTF-8")) {
        setlocale(LC_CTYPE, "C.UTF-8");
    }

    /* With GLib's allocator cJSON never returns NULL for lack of memory, and g_free fits its text.
     */
    cJSON_Hooks hooks = {.malloc_fn = allocate, .free_fn = g_free};
    cJSON_InitHooks(&hooks);
}
