#include "bisections.h"

static const char *const state_names[] = {"pending",        "running", "found", "narrowed",
                                          "not_reproduced", "stopped", NULL};

void bisection_clear(Bisection *bisection)
{
    g_clear_pointer(&bisection->commits, g_ptr_array_unref);
    g_free(bisection->evidence);
    g_free(bisection->reason);
}

bool bisections_queue(Db *db, int64_t alert_id, GError **error)
{
    return db_execute_on_id(db, "bisection_queue", alert_id, NULL, error);
}

static void add_commits(const cJSON *list, GPtrArray *commits)
{
    const cJSON *hash = NULL;
    cJSON_ArrayForEach (hash, list) {
        g_ptr_array_add(commits, g_strdup(hash->valuestring));
    }
}

bool bisections_take(Db *db, Bisection *bisection, GError **error)
{
    g_autoptr(DbRows) rows = db_query(db, "bisection_take", NULL, error);
    if (rows != NULL && db_row_count(rows) > 0) {
        DbRow row = {rows, 0};
        *bisection = (Bisection){
            .alert_id = db_integer(row, "alert_id"),
            .state = (BisectionState)db_choice(row, "state", state_names),
            .from_job_id = db_integer(row, "from_job_id"),
            .commits = g_ptr_array_new_with_free_func(g_free),
            .case_count = db_integer(row, "case_count"),
            .job_id = db_integer(row, "job_id"),
        };
        g_autoptr(cJSON) list = cJSON_Parse(db_text(row, "commits"));
        add_commits(list, bisection->commits);
    }
    return rows != NULL;
}

bool bisections_save(Db *db, const Bisection *bisection, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, bisection->alert_id);
    db_bind_text(&params, state_names[bisection->state]);
    db_bind_list(&params, bisection->commits);
    db_bind_integer(&params, bisection->case_count);
    db_bind_id(&params, bisection->job_id);
    db_bind_text(&params, bisection->evidence);
    db_bind_text(&params, bisection->reason);
    return db_execute(db, "bisection_save", &params, error);
}

bool bisections_delete(Db *db, int64_t alert_id, GError **error)
{
    return db_execute_on_id(db, "bisection_delete", alert_id, NULL, error);
}

bool bisections_find_line(Db *db, const char *good, const char *bad, GPtrArray *commits,
                          GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_name(&params, good);
    db_bind_name(&params, bad);
    g_autoptr(cJSON) list = db_query_json(db, "commit_line", &params, error);
    add_commits(list, commits);
    return list != NULL;
}
