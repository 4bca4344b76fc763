#include "result_pages.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <inttypes.h>

enum {
    PAGE_RESULTS_MAX = 1000,
    PAGE_BYTES = 1024 * 1024,
};

/* As result_order.sql packs it, big-endian. */
typedef struct {
    guint32 slot;
    guint32 size_bytes;
} Entry;

struct ResultPages {
    Run *run;
    Entry *entries;
    size_t count;
    size_t position;
};

ResultPages *result_pages_open(Db *db, Run *run, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, run->id);
    g_autoptr(DbRows) rows = db_query(db, "result_order", &params, error);
    if (rows == NULL) {
        return NULL;
    }
    size_t size_bytes = 0;
    const void *entries = db_bytes((DbRow){rows, 0}, "slots", &size_bytes);
    ResultPages *pages = g_new(ResultPages, 1);
    *pages = (ResultPages){.run = run_ref(run),
                           .entries = g_memdup2(entries, size_bytes),
                           .count = size_bytes / sizeof(Entry)};
    return pages;
}

void result_pages_free(ResultPages *pages)
{
    run_unref(pages->run);
    g_free(pages->entries);
    g_free(pages);
}

bool result_pages_has_more(const ResultPages *pages)
{
    return pages->position < pages->count;
}

DbRows *result_pages_next(Db *db, ResultPages *pages, GError **error)
{
    g_autoptr(GPtrArray) slots = g_ptr_array_new_with_free_func(g_free);
    size_t size_bytes = 0;
    while (result_pages_has_more(pages) && slots->len < PAGE_RESULTS_MAX &&
           size_bytes < PAGE_BYTES) {
        const Entry *entry = &pages->entries[pages->position++];
        text_list_add(slots, "%u", GUINT32_FROM_BE(entry->slot));
        size_bytes += GUINT32_FROM_BE(entry->size_bytes);
    }
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, pages->run->id);
    db_bind_integer(&params, pages->run->case_set_id);
    db_bind_list(&params, slots);
    g_autoptr(DbRows) rows = db_query(db, "result_page", &params, error);
    if (rows != NULL && (guint)db_row_count(rows) != slots->len) {
        error_set(error, ERROR_UNAVAILABLE,
                  "run %" PRId64 " was deleted while it was being read; try again", pages->run->id);
        return NULL;
    }
    return g_steal_pointer(&rows);
}
