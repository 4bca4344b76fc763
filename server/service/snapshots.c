#include "snapshots.h"

#include "claim.h"
#include "comparisons.h"
#include "gemmwatch/error.h"
#include "lock.h"

#include <inttypes.h>

#define IDLE_MAX_US (5 * G_TIME_SPAN_MINUTE)
#define SWEEP_INTERVAL_US (30 * G_TIME_SPAN_SECOND)

enum {
    SNAPSHOTS_MAX = 32,
    LISTINGS_MAX = 4,
};

struct Snapshot {
    char *key;
    char *name;
    size_t size_bytes;
    gint64 used_us; /* under the mutex of Snapshots */

    GMutex mutex; /* over what follows: even reading a comparison fills in its cached texts */
    Comparison *comparison;
    GHashTable *listings; /* by their choices */
};

struct Snapshots {
    size_t size_bytes;
    GThread *sweeper;
    GMutex mutex; /* over what follows */
    GCond stopped;
    bool is_stopping;
    GQueue kept; /* Snapshot, the last used first */
};

static void snapshot_clear(gpointer data)
{
    Snapshot *snapshot = data;
    g_hash_table_unref(snapshot->listings);
    comparison_free(snapshot->comparison);
    g_mutex_clear(&snapshot->mutex);
    g_free(snapshot->key);
    g_free(snapshot->name);
}

static void snapshot_unref(gpointer snapshot)
{
    g_atomic_rc_box_release_full(snapshot, snapshot_clear);
}

/* Different lists of texts give different keys. */
static char *key_of(const char *const *texts, size_t count)
{
    GString *key = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        json_append_quoted(key, texts[i] != NULL ? texts[i] : "");
    }
    return g_string_free(key, FALSE);
}

static char *key_of_request(const SnapshotRequest *request, const char *name)
{
    const CompareRequest *asked = &request->asked;
    g_autofree char *project = g_strdup_printf("%" PRId64, request->project_id);
    const char *texts[] = {project,          asked->suite,     asked->baseline,
                           asked->candidate, asked->threshold, name};
    return key_of(texts, G_N_ELEMENTS(texts));
}

static int by_key(gconstpointer snapshot, gconstpointer key)
{
    return g_strcmp0(((const Snapshot *)snapshot)->key, key);
}

/* The caller frees the list once it has unlocked, as that takes long. */
static GPtrArray *take_surplus(Snapshots *snapshots)
{
    GPtrArray *surplus = g_ptr_array_new_with_free_func(snapshot_unref);
    LOCK_FOR_BLOCK(&snapshots->mutex);
    size_t size_bytes = 0;
    guint count = 0;
    for (GList *link = snapshots->kept.head, *next = NULL; link != NULL; link = next) {
        next = link->next;
        const Snapshot *snapshot = link->data;
        bool fits = count == 0 || size_bytes + snapshot->size_bytes <= snapshots->size_bytes;
        if (fits && count < SNAPSHOTS_MAX &&
            g_get_monotonic_time() - snapshot->used_us < IDLE_MAX_US) {
            size_bytes += snapshot->size_bytes;
            count++;
        } else {
            g_ptr_array_add(surplus, link->data);
            g_queue_delete_link(&snapshots->kept, link);
        }
    }
    return surplus;
}

static bool rest(Snapshots *snapshots)
{
    LOCK_FOR_BLOCK(&snapshots->mutex);
    if (!snapshots->is_stopping) {
        g_cond_wait_until(&snapshots->stopped, &snapshots->mutex,
                          g_get_monotonic_time() + SWEEP_INTERVAL_US);
    }
    return !snapshots->is_stopping;
}

static gpointer sweep(gpointer snapshots)
{
    while (rest(snapshots)) {
        g_ptr_array_unref(take_surplus(snapshots));
    }
    return NULL;
}

Snapshots *snapshots_new(size_t size_bytes)
{
    Snapshots *snapshots = g_new0(Snapshots, 1);
    snapshots->size_bytes = size_bytes;
    g_mutex_init(&snapshots->mutex);
    g_cond_init(&snapshots->stopped);
    snapshots->sweeper = g_thread_new("snapshots", sweep, snapshots);
    return snapshots;
}

void snapshots_free(Snapshots *snapshots)
{
    g_mutex_lock(&snapshots->mutex);
    snapshots->is_stopping = true;
    g_cond_signal(&snapshots->stopped);
    g_mutex_unlock(&snapshots->mutex);
    g_thread_join(snapshots->sweeper);
    g_queue_clear_full(&snapshots->kept, snapshot_unref);
    g_mutex_clear(&snapshots->mutex);
    g_cond_clear(&snapshots->stopped);
    g_free(snapshots);
}

/* Puts the newcomer, or else the one that has this key, first. Gives that one, or NULL. */
static Snapshot *put_first(Snapshots *snapshots, const char *key, Snapshot *newcomer)
{
    LOCK_FOR_BLOCK(&snapshots->mutex);
    GList *link = g_queue_find_custom(&snapshots->kept, key, by_key);
    Snapshot *found = link != NULL ? link->data : NULL;
    if (link != NULL) {
        g_queue_delete_link(&snapshots->kept, link);
    }
    Snapshot *first = newcomer != NULL ? newcomer : found;
    if (first != NULL) {
        first->used_us = g_get_monotonic_time();
        g_queue_push_head(&snapshots->kept, g_atomic_rc_box_acquire(first));
    }
    return found;
}

static void keep(Snapshots *snapshots, const SnapshotRequest *request, Snapshot *snapshot)
{
    snapshot->name = comparison_digest(snapshot->comparison);
    snapshot->key = key_of_request(request, snapshot->name);
    Snapshot *replaced = put_first(snapshots, snapshot->key, snapshot);
    g_clear_pointer(&replaced, snapshot_unref);
    g_ptr_array_unref(take_surplus(snapshots));
}

static Snapshot *compute(Snapshots *snapshots, const SnapshotRequest *request, GError **error)
{
    Comparison *comparison = comparisons_make(request->pool, &request->asked, error);
    if (comparison == NULL) {
        return NULL;
    }
    Snapshot *snapshot = g_atomic_rc_box_new0(Snapshot);
    g_mutex_init(&snapshot->mutex);
    snapshot->comparison = comparison;
    snapshot->size_bytes = claim_total_bytes();
    snapshot->listings =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)listing_free);
    if (request->keeps || request->name != NULL) {
        keep(snapshots, request, snapshot);
    }
    if (request->name != NULL && !g_str_equal(request->name, snapshot->name)) {
        error_set(error, ERROR_CONFLICT,
                  "this comparison has changed since that snapshot of it, as runs or settings "
                  "have; reload the page, or leave out the snapshot");
        g_clear_pointer(&snapshot, snapshot_unref);
    }
    return snapshot;
}

Snapshot *snapshot_open(Snapshots *snapshots, const SnapshotRequest *request, GError **error)
{
    g_autofree char *key = request->name != NULL ? key_of_request(request, request->name) : NULL;
    Snapshot *snapshot = key != NULL ? put_first(snapshots, key, NULL) : NULL;
    if (snapshot == NULL) {
        snapshot = compute(snapshots, request, error);
    }
    if (snapshot != NULL) {
        g_mutex_lock(&snapshot->mutex);
    }
    return snapshot;
}

void snapshot_close(Snapshot *snapshot)
{
    g_mutex_unlock(&snapshot->mutex);
    snapshot_unref(snapshot);
}

const Comparison *snapshot_comparison(const Snapshot *snapshot)
{
    return snapshot->comparison;
}

const char *snapshot_name(const Snapshot *snapshot)
{
    return snapshot->name;
}

const Listing *snapshot_list(Snapshot *snapshot, const RowChoice *choice, GError **error)
{
    const char *texts[] = {choice->filter, choice->cases, choice->verdict, choice->code,
                           choice->sort};
    g_autofree char *key = key_of(texts, G_N_ELEMENTS(texts));
    Listing *listing = g_hash_table_lookup(snapshot->listings, key);
    if (listing != NULL) {
        return listing;
    }
    if (g_hash_table_size(snapshot->listings) == LISTINGS_MAX) {
        g_hash_table_remove_all(snapshot->listings);
    }
    listing = listing_new(snapshot->comparison, choice, error);
    if (listing != NULL) {
        g_hash_table_insert(snapshot->listings, g_steal_pointer(&key), listing);
    }
    return listing;
}
