#include "retention.h"

#include "store/results.h"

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
    return db != NULL && db_begin(db, error) &&
           results_drop_old_samples(db, kept_days, did_work, error) && db_commit(db, error);
}
