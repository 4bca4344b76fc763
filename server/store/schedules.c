#include "schedules.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <string.h>

#define NIGHTLY "02:00"

void schedule_free(Schedule *schedule)
{
    g_free(schedule->name);
    g_free(schedule->time_of_day);
    g_ptr_array_unref(schedule->days);
    g_free(schedule->zone);
    g_clear_pointer(&schedule->job, job_free);
    g_free(schedule);
}

static Schedule *schedule_new(const char *name)
{
    Schedule *schedule = g_new0(Schedule, 1);
    schedule->name = g_strdup(name);
    schedule->days = g_ptr_array_new_with_free_func(g_free);
    schedule->zone = g_strdup("UTC");
    return schedule;
}

static bool read_days(Schedule *schedule, const cJSON *days, GError **error)
{
    static const char *const names[] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun", NULL};
    bool is_sound = days == NULL || cJSON_IsArray(days);
    const cJSON *day = NULL;
    cJSON_ArrayForEach (day, days) {
        char *name = g_ascii_strdown(cJSON_IsString(day) ? day->valuestring : "", -1);
        g_ptr_array_add(schedule->days, name);
        is_sound = is_sound && g_strv_contains(names, name);
    }
    return is_sound ||
           error_invalid(error, "days: must be a list from mon, tue, wed, thu, fri, sat and sun");
}

static bool read_times(Schedule *schedule, const cJSON *json, GError **error)
{
    if (!json_read_text(json, "at", NAME_MAX_BYTES, &schedule->time_of_day, error) ||
        !json_read_text(json, "zone", NAME_MAX_BYTES, &schedule->zone, error) ||
        !json_read_integer(json, "interval_s", 1, JOB_DEADLINE_MAX_S, &schedule->interval_s,
                           error) ||
        !read_days(schedule, json_member(json, "days"), error)) {
        return false;
    }
    if (schedule->interval_s > 0) {
        return (schedule->time_of_day == NULL && schedule->days->len == 0) ||
               error_invalid(error, "interval_s: cannot go with at or days");
    }
    if (schedule->time_of_day == NULL) {
        schedule->time_of_day = g_strdup(NIGHTLY);
    }
    return g_regex_match_simple("^([01]?[0-9]|2[0-3]):[0-5][0-9]$", schedule->time_of_day, 0, 0) ||
           error_invalid(error, "at: must be a time of day on the 24-hour clock, such as " NIGHTLY);
}

Schedule *schedule_from_json(const char *name, const cJSON *json, GError **error)
{
    /* The last five are what the server adds, passed over so that its answer can be sent back. */
    static const char *const members[] = {"at",         "days",       "zone", "interval_s",
                                          "job",        "name",       "next", "last_job",
                                          "last_state", "last_error", NULL};
    g_autoptr(Schedule) schedule = schedule_new(name);
    if (!json_expect_object(json, members, error) || !read_times(schedule, json, error)) {
        return NULL;
    }
    schedule->job = job_from_json(json_member(json, "job"), error);
    if (schedule->job == NULL ||
        (schedule->job->key != NULL && !error_invalid(error, "key: cannot name many jobs"))) {
        g_prefix_error(error, "job: ");
        return NULL;
    }
    return g_steal_pointer(&schedule);
}

bool schedules_save(Db *db, const Schedule *schedule, bool *is_new, GError **error)
{
    g_autoptr(cJSON) job = job_to_json(schedule->job);
    g_autofree char *job_text = json_print(job);
    g_auto(DbParams) params = {0};
    db_bind_text(&params, schedule->name);
    db_bind_text(&params, schedule->time_of_day);
    db_bind_list(&params, schedule->days);
    db_bind_text(&params, schedule->zone);
    db_bind_id(&params, schedule->interval_s);
    db_bind_text(&params, job_text);
    g_autoptr(DbRows) rows = db_query(db, "schedule_save", &params, error);
    if (rows == NULL || db_row_count(rows) == 0) {
        return rows != NULL &&
               error_invalid(error, "zone: must be a time zone, such as UTC or Asia/Shanghai");
    }
    *is_new = db_bool((DbRow){rows, 0}, "is_new");
    return true;
}

static bool fail_no_such_schedule(const char *name, GError **error)
{
    g_autofree char *excerpt = text_excerpt(name);
    return error_fail(error, ERROR_NOT_FOUND, "there is no schedule %s", excerpt);
}

cJSON *schedules_list(Db *db, GError **error)
{
    return db_query_json_by_name(db, "schedule_list", NULL, error);
}

cJSON *schedules_describe(Db *db, const char *name, GError **error)
{
    g_autoptr(cJSON) list = db_query_json_by_name(db, "schedule_list", name, error);
    bool is_found = list != NULL && (list->child != NULL || fail_no_such_schedule(name, error));
    return is_found ? cJSON_DetachItemFromArray(list, 0) : NULL;
}

bool schedules_delete(Db *db, const char *name, GError **error)
{
    g_autoptr(cJSON) deleted = db_query_json_by_name(db, "schedule_delete", name, error);
    return deleted != NULL && (deleted->child != NULL || fail_no_such_schedule(name, error));
}

bool schedules_defer_missed(Db *db, GError **error)
{
    return db_execute(db, "schedule_defer", NULL, error);
}

bool schedules_take(Db *db, Schedule **schedule, bool *is_still_at_work, GError **error)
{
    g_autoptr(DbRows) rows = db_query(db, "schedule_take", NULL, error);
    if (rows == NULL || db_row_count(rows) == 0) {
        return rows != NULL;
    }
    DbRow row = {rows, 0};
    g_autoptr(cJSON) job = cJSON_Parse(db_text(row, "job"));
    *is_still_at_work = db_bool(row, "is_still_at_work");
    *schedule = schedule_new(db_text(row, "name"));
    (*schedule)->job = job_from_json(job, error);
    return (*schedule)->job != NULL;
}

bool schedules_record(Db *db, const char *name, int64_t job_id, const char *problem, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, name);
    db_bind_id(&params, job_id);
    db_bind_text(&params, problem);
    return db_execute(db, "schedule_record", &params, error);
}
