/* Overlooks a failed statement, as no handler should, and prints what db_commit then says. */
#include "db/connection.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    g_return_val_if_fail(argc == 3, 2);
    g_autoptr(GError) error = NULL;
    g_autoptr(DbPool) pool = db_pool_new(argv[1], 1, 0);
    g_autoptr(Db) db = db_acquire(pool, &error);
    if (db != NULL && db_begin(db, &error)) {
        db_run_script(db, argv[2], "the probe", NULL);
        db_commit(db, &error);
    }
    puts(error != NULL ? error->message : "committed");
    return 0;
}
