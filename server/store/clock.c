#include "clock.h"

bool clock_look(Db *db, double *jump_s, GError **error)
{
    g_autoptr(DbRows) rows = db_query(db, "clock_look", NULL, error);
    *jump_s = rows != NULL && db_row_count(rows) > 0 ? db_double((DbRow){rows, 0}, "jump_s") : 0;
    return rows != NULL;
}

bool clock_recover(Db *db, double jump_s, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_bool(&params, jump_s < 0);
    return db_execute(db, "schedule_recover", NULL, error) &&
           db_execute(db, "clock_recover_agents", NULL, error) &&
           db_execute(db, "clock_recover_queues", &params, error) &&
           (jump_s == 0 || db_execute(db, "clock_recover_jobs", &params, error)) &&
           (jump_s >= 0 || db_execute(db, "clock_recover_runs", NULL, error));
}
