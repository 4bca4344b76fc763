#include "standings.h"

#include "gemmwatch/core.h"
#include "runs.h"

void standing_free(Standing *standing)
{
    run_unref(standing->names);
    cJSON_Delete(standing->verdict);
    g_free(standing->subject);
    g_free(standing->inputs);
    g_free(standing);
}

void standings_clear(Standings *standings)
{
    g_clear_pointer(&standings->items, g_ptr_array_unref);
}

static Standing *read_standing(DbRow row)
{
    Run *names = run_new();
    names->id = db_integer(row, "id");
    names->time_us = db_time_us(row, "time");
    names->suite = g_strdup(db_text(row, "suite"));
    names->impl = g_strdup(db_text(row, "impl"));
    names->device = g_strdup(db_text(row, "device"));
    Standing *standing = g_new(Standing, 1);
    *standing = (Standing){
        .names = names,
        .open_alert_count = db_integer(row, "open_count"),
        .verdict = cJSON_Parse(db_text(row, "verdict")),
        .subject = g_strdup(db_text(row, "subject")),
        .inputs = g_strdup(db_text(row, "inputs")),
        .is_large = db_bool(row, "is_large"),
        .is_due = db_bool(row, "is_due"),
        .due_us = db_time_us(row, "due"),
    };
    return standing;
}

bool standings_list(Db *db, StandingKind kind, int64_t limit, Standings *standings, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, GEMMWATCH_VERSION);
    db_bind_integer(&params, limit);
    g_autoptr(DbRows) rows = db_query(
        db, kind == STANDING_SUITE ? "standing_suites" : "standing_fleets", &params, error);
    if (rows == NULL) {
        return false;
    }
    standings->items = g_ptr_array_new_with_free_func((GDestroyNotify)standing_free);
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        g_ptr_array_add(standings->items, read_standing(row));
        standings->left_out_count = db_integer(row, "total_count") - db_row_count(rows);
    }
    return true;
}

bool standings_claim(Db *db, const Standing *standing, bool *is_ours, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, standing->subject);
    db_bind_text(&params, standing->inputs);
    db_bind_id(&params, standing->is_large ? standing->names->id : 0);
    g_autoptr(DbRows) rows = db_query(db, "standing_claim", &params, error);
    *is_ours = rows != NULL && db_row_count(rows) > 0;
    return rows != NULL;
}

bool standings_queue(Db *db, const Standing *standing, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, standing->subject);
    db_bind_text(&params, standing->inputs);
    db_bind_integer(&params, standing->names->id);
    return db_execute(db, "standing_queue", &params, error);
}

bool standings_take(Db *db, Standing **standing, StandingKind *kind, GError **error)
{
    g_autoptr(DbRows) rows = db_query(db, "standing_take", NULL, error);
    if (rows == NULL || db_row_count(rows) == 0) {
        return rows != NULL;
    }
    DbRow row = {rows, 0};
    Run *names = runs_load_header(db, db_integer(row, "id"), error);
    if (names == NULL) {
        return false;
    }
    *kind = db_bool(row, "is_fleet") ? STANDING_FLEET : STANDING_SUITE;
    *standing = g_new(Standing, 1);
    **standing = (Standing){.names = names,
                            .subject = g_strdup(db_text(row, "subject")),
                            .inputs = g_strdup(db_text(row, "inputs")),
                            .is_large = db_bool(row, "is_large")};
    return true;
}

bool standings_save(Db *db, const Standing *standing, GError **error)
{
    g_autofree char *verdict = standing->verdict != NULL ? json_print(standing->verdict) : NULL;
    g_auto(DbParams) params = {0};
    db_bind_text(&params, standing->subject);
    db_bind_text(&params, standing->inputs);
    db_bind_text(&params, verdict);
    db_bind_bool(&params, standing->is_large);
    return db_execute(db, "standing_save", &params, error);
}
