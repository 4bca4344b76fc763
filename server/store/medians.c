#include "medians.h"

#include "digest.h"
#include "gemmwatch/text.h"
#include "results.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* As run_medians holds it, wherever libpq has put that. */
typedef struct __attribute__((packed, may_alias)) {
    uint64_t series_id_big_endian;
    uint64_t median_big_endian;
} Packed;

/*
 * A series that the runs have. It holds no figures itself: each node has series of its own, so a
 * place for every run in every one would grow with the square of a fleet's size.
 */
typedef struct {
    int64_t series_id;
    int64_t describing_run_id; /* whose label and tags it takes: the newest of the most detail */
    int64_t detail;
    double *medians; /* the samples of the result that it goes into, or NULL if it is not wanted */
} Track;

typedef struct {
    GPtrArray *tracks; /* in the order that they were met */
    GHashTable *by_series;
    guint run_count;
} Tracks;

static void tracks_clear(Tracks *tracks)
{
    g_hash_table_unref(tracks->by_series);
    g_ptr_array_unref(tracks->tracks);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tracks, tracks_clear)

static Track *track_for(Tracks *tracks, const Packed *packed, size_t position)
{
    /* Most runs list the same series in the same order. */
    int64_t series_id = (int64_t)GUINT64_FROM_BE(packed[position].series_id_big_endian);
    Track *track = position < tracks->tracks->len ? tracks->tracks->pdata[position] : NULL;
    if (track == NULL || track->series_id != series_id) {
        track = g_hash_table_lookup(tracks->by_series, &series_id);
    }
    if (track == NULL) {
        track = g_new(Track, 1);
        *track = (Track){.series_id = series_id, .detail = -1};
        g_hash_table_insert(tracks->by_series, &track->series_id, track);
        g_ptr_array_add(tracks->tracks, track);
    }
    return track;
}

static void note_series(DbRow run, Tracks *tracks)
{
    int64_t run_id = db_integer(run, "run_id");
    int64_t detail = db_integer(run, "detail");
    size_t size_bytes = 0;
    const Packed *packed = db_bytes(run, "medians", &size_bytes);
    for (size_t i = 0; i < size_bytes / sizeof *packed; i++) {
        /* Selectors and thresholds go by labels and tags, so one bare run must not hide them. */
        Track *track = track_for(tracks, packed, i);
        if (detail > track->detail) {
            track->detail = detail;
            track->describing_run_id = run_id;
        }
    }
}

static void place_medians(DbRow run, Tracks *tracks)
{
    int64_t run_position = db_integer(run, "position");
    size_t size_bytes = 0;
    const Packed *packed = db_bytes(run, "medians", &size_bytes);
    for (size_t i = 0; i < size_bytes / sizeof *packed; i++) {
        double *medians = track_for(tracks, packed, i)->medians;
        uint64_t bits = GUINT64_FROM_BE(packed[i].median_big_endian);
        if (medians != NULL) {
            memcpy(&medians[run_position], &bits, sizeof bits);
        }
    }
}

static DbRows *find_medians(Db *db, const GPtrArray *runs, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < runs->len; i++) {
        text_list_add(ids, "%" PRId64, ((const Run *)runs->pdata[i])->id);
    }
    g_auto(DbParams) params = {0};
    db_bind_list(&params, ids);
    return db_query(db, "median_find", &params, error);
}

static void bind_tracks(DbParams *params, const GPtrArray *tracks)
{
    g_autoptr(GPtrArray) series_ids = g_ptr_array_new_full(tracks->len, g_free);
    g_autoptr(GPtrArray) run_ids = g_ptr_array_new_full(tracks->len, g_free);
    char text[NUMBER_TEXT_BYTES];
    for (guint i = 0; i < tracks->len; i++) {
        const Track *track = tracks->pdata[i];
        g_ptr_array_add(series_ids, g_strdup(text_from_number((double)track->series_id, text)));
        g_ptr_array_add(run_ids,
                        g_strdup(text_from_number((double)track->describing_run_id, text)));
    }
    db_bind_list(params, series_ids);
    db_bind_list(params, run_ids);
}

/* The row's `tracks` are big-endian places in the list, from 1. No two have one run's figure. */
static Result *read_series(DbRow row, Tracks *tracks)
{
    Result *series = results_read_series(row);
    double *medians = (double *)g_array_set_size(series->samples, tracks->run_count)->data;
    for (guint i = 0; i < tracks->run_count; i++) {
        medians[i] = NAN;
    }

    size_t size_bytes = 0;
    const char *bytes = db_bytes(row, "tracks", &size_bytes);
    for (size_t offset = 0; offset < size_bytes; offset += sizeof(uint64_t)) {
        uint64_t place = 0;
        memcpy(&place, bytes + offset, sizeof place);
        ((Track *)tracks->tracks->pdata[GUINT64_FROM_BE(place) - 1])->medians = medians;
    }
    return series;
}

/* `params` gets the statement's last two. */
static bool load_series(Db *db, const char *statement, DbParams *params, History *history,
                        GError **error)
{
    if (history->runs->len == 0) {
        return true;
    }
    g_autoptr(DbRows) runs = find_medians(db, history->runs, error);
    if (runs == NULL) {
        return false;
    }
    g_auto(Tracks) tracks = {g_ptr_array_new_with_free_func(g_free),
                             g_hash_table_new(g_int64_hash, g_int64_equal), history->runs->len};
    for (DbRow run = {runs, 0}; run.position < db_row_count(runs); run.position++) {
        note_series(run, &tracks);
    }

    bind_tracks(params, tracks.tracks);
    g_autoptr(DbRows) rows = db_query(db, statement, params, error);
    if (rows == NULL) {
        return false;
    }
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        g_ptr_array_add(history->series, read_series(row, &tracks));
    }
    for (DbRow run = {runs, 0}; run.position < db_row_count(runs); run.position++) {
        place_medians(run, &tracks);
    }
    return true;
}

bool medians_load_history(Db *db, History *history, GError **error)
{
    g_auto(DbParams) params = {0};
    return load_series(db, "series_describe", &params, history, error);
}

bool medians_load_matrix(Db *db, const GPtrArray *only, History *history, GError **error)
{
    g_autoptr(GPtrArray) hashes = only != NULL ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (guint i = 0; only != NULL && i < only->len; i++) {
        g_ptr_array_add(hashes, digest_of_case(&((const Result *)only->pdata[i])->subject));
    }
    g_auto(DbParams) params = {0};
    db_bind_list(&params, hashes);
    return load_series(db, "series_group", &params, history, error);
}
