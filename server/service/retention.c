#include "retention.h"

#include "gemmwatch/text.h"
#include "store/results.h"

#include <inttypes.h>

static int kept_days;

void retention_keep_samples(int days)
{
    kept_days = days;
}

bool retention_age_next(DbPool *pool, bool *did_work, GError **error)
{
    if (kept_days == 0) {
        return true;
    }
    g_autoptr(Db) db = db_acquire(pool, error);
    AgedRun aged = {0};
    if (db == NULL || !db_begin(db, error) ||
        !results_drop_old_samples(db, kept_days, &aged, error) || !db_commit(db, error)) {
        return false;
    }
    *did_work = aged.id != 0;
    if (aged.result_count > 0) {
        g_autofree char *received = text_from_time(aged.received_us);
        g_message("dropped %" PRId64 " samples of %" PRId64 " results of run %" PRId64
                  ", received %s, by --keep-samples %d",
                  aged.sample_count, aged.result_count, aged.id, received, kept_days);
    }
    return true;
}
