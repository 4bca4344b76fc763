#include "slot_cache.h"

#include "lock.h"

#include <string.h>

enum {
    BUDGET_BYTES = 128 * 1024 * 1024, /* which the newest set may exceed by itself */
    KEPT_S = 300,

    /* Estimates, for what lies around the texts. */
    SET_BYTES = 256,
    SLOT_BYTES = 160,
    PARAM_BYTES = 24,
};

typedef struct {
    CaseSet set;
    GArray *slots;
    size_t size_bytes;
    gint64 used_us;
    GList link;
} Entry;

static GMutex mutex;
static GHashTable *entries;           /* by their sets */
static GQueue recency = G_QUEUE_INIT; /* the least recently used comes first */
static size_t total_bytes;

static guint hash_set(gconstpointer set)
{
    return g_int64_hash(&((const CaseSet *)set)->stamp);
}

static gboolean are_same_set(gconstpointer left, gconstpointer right)
{
    const CaseSet *one = left;
    const CaseSet *other = right;
    return one->project_id == other->project_id && one->id == other->id &&
           one->stamp == other->stamp;
}

static size_t length_of(const char *text)
{
    return text != NULL ? strlen(text) : 0;
}

static size_t size_of(const GArray *slots)
{
    size_t size_bytes = SET_BYTES;
    for (guint i = 0; i < slots->len; i++) {
        const Slot *slot = &g_array_index(slots, Slot, i);
        size_bytes += SLOT_BYTES + length_of(slot->subject.op) + length_of(slot->subject.metric) +
                      length_of(slot->config) + length_of(slot->label);
        for (size_t j = 0; j < slot->subject.params.count; j++) {
            const Field *param = slot->subject.params.items[j];
            size_bytes += PARAM_BYTES + 2 * (strlen(param->name) + strlen(param->text));
        }
    }
    return size_bytes;
}

static GArray *use(Entry *entry)
{
    entry->used_us = g_get_monotonic_time();
    g_queue_unlink(&recency, &entry->link);
    g_queue_push_tail_link(&recency, &entry->link);
    return g_array_ref(entry->slots);
}

GArray *slot_cache_find(const CaseSet *set)
{
    LOCK_FOR_BLOCK(&mutex);
    Entry *entry = entries != NULL ? g_hash_table_lookup(entries, set) : NULL;
    return entry != NULL ? use(entry) : NULL;
}

static Entry *take_unwanted(void)
{
    LOCK_FOR_BLOCK(&mutex);
    Entry *oldest = g_queue_peek_head(&recency);
    bool is_over_budget = recency.length > 1 && total_bytes > BUDGET_BYTES;
    if (oldest == NULL || (!is_over_budget && g_get_monotonic_time() - oldest->used_us <
                                                  KEPT_S * G_TIME_SPAN_SECOND)) {
        return NULL;
    }
    g_queue_unlink(&recency, &oldest->link);
    g_hash_table_remove(entries, &oldest->set);
    total_bytes -= oldest->size_bytes;
    return oldest;
}

/* Freeing a large set takes a while, so no lock is held over it. */
void slot_cache_drop_unused(void)
{
    for (Entry *entry = NULL; (entry = take_unwanted()) != NULL;) {
        g_array_unref(entry->slots);
        g_free(entry);
    }
}

static GArray *insert(const CaseSet *set, GArray *slots, size_t size_bytes)
{
    LOCK_FOR_BLOCK(&mutex);
    if (entries == NULL) {
        entries = g_hash_table_new(hash_set, are_same_set);
    }
    Entry *entry = g_hash_table_lookup(entries, set);
    if (entry == NULL) {
        entry = g_new(Entry, 1);
        *entry = (Entry){*set, g_array_ref(slots), size_bytes, .link.data = entry};
        g_hash_table_insert(entries, &entry->set, entry);
        g_queue_push_tail_link(&recency, &entry->link);
        total_bytes += size_bytes;
    }
    return use(entry);
}

GArray *slot_cache_add(const CaseSet *set, GArray *slots)
{
    GArray *shared = insert(set, slots, size_of(slots));
    slot_cache_drop_unused();
    return shared;
}
