/*
 * Comparisons that are kept while someone pages through them. A snapshot is named by a digest of
 * what it says, and is given only to a request that names it. Any other request computes afresh, so
 * no verdict is ever older than its reader knows.
 */
#ifndef SERVER_SERVICE_SNAPSHOTS_H
#define SERVER_SERVICE_SNAPSHOTS_H

#include "db/db.h"
#include "gemmwatch/listing.h"

typedef struct Snapshots Snapshots;
typedef struct Snapshot Snapshot;

/* The one that was last used stays, even if it alone is larger than `size_bytes`. */
Snapshots *snapshots_new(size_t size_bytes);
void snapshots_free(Snapshots *snapshots);

typedef struct {
    DbPool *pool;
    int64_t project_id;
    CompareRequest asked;
    const char *name; /* of the snapshot that is wanted, or NULL for the comparison as it is now */
    bool keeps;       /* that one too is kept */
} SnapshotRequest;

/*
 * One that is no longer kept is computed again, and is ERROR_CONFLICT if it comes out otherwise.
 * The thread has it to itself until it closes it, and must hold no connection when it opens it.
 */
Snapshot *snapshot_open(Snapshots *snapshots, const SnapshotRequest *request, GError **error);
void snapshot_close(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_close)

const Comparison *snapshot_comparison(const Snapshot *snapshot);
const char *snapshot_name(const Snapshot *snapshot); /* NULL unless it is kept */

/* It lasts until the next call. The last few are remembered, so that a page costs no sorting. */
const Listing *snapshot_list(Snapshot *snapshot, const RowChoice *choice, GError **error);

#endif
