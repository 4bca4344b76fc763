#include "clock.h"

#include "store/clock.h"

#include <math.h>

enum {
    SECONDS_PER_HOUR = 3600
};

bool clock_tend(DbPool *pool, G_GNUC_UNUSED bool *did_work, GError **error)
{
    g_autoptr(Db) db = db_acquire(pool, error);
    double jump_s = 0;
    if (db == NULL || !db_begin(db, error) || !clock_look(db, &jump_s, error) ||
        !clock_recover(db, jump_s, error) || !db_commit(db, error)) {
        return false;
    }
    if (jump_s > 0) {
        g_message("no server ran for %.2f hours, or the database's clock jumped ahead by that; "
                  "it does not count towards --keep-samples or a job's deadline",
                  jump_s / SECONDS_PER_HOUR);
    } else if (jump_s < 0) {
        g_warning("the database's clock went back by %.2f hours", fabs(jump_s) / SECONDS_PER_HOUR);
    }
    return true;
}
