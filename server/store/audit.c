#include "audit.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <inttypes.h>

enum {
    PAGE_BYTES = 4 << 20
};

bool audit_lock(Db *db, int64_t project_id, const char *noun, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, project_id);
    db_bind_integer(&params, g_str_hash(noun) & G_MAXINT32);
    return db_execute(db, "audit_lock", &params, error);
}

bool audit_insert(Db *db, int64_t project_id, const AuditEntry *entry, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, entry->who);
    db_bind_text(&params, entry->action);
    db_bind_text(&params, entry->subject);
    db_bind_text(&params, entry->before);
    db_bind_text(&params, entry->after);
    return db_enter_project(db, project_id != 0 ? project_id : DEFAULT_PROJECT_ID, error) &&
           db_execute(db, project_id != 0 ? "audit_insert" : "audit_insert_server", &params, error);
}

static void bind_time_or_null(DbParams *params, const int64_t *time_us)
{
    g_autofree char *text = time_us != NULL ? text_from_time(*time_us) : NULL;
    db_bind_text(params, text);
}

static bool bind_cursor(DbParams *params, const char *cursor, GError **error)
{
    int64_t project_position = G_MAXINT64;
    int64_t server_position = 0;
    g_auto(GStrv) parts = cursor != NULL ? g_strsplit(cursor, "_", 2) : NULL;
    if (parts != NULL && (g_strv_length(parts) != 2 ||
                          !text_to_integer(parts[0], 0, G_MAXINT64, &project_position) ||
                          !text_to_integer(parts[1], 0, G_MAXINT64, &server_position))) {
        return error_invalid(error, "cursor: must be the next_cursor of an earlier page");
    }
    db_bind_integer(params, project_position);
    db_bind_integer(params, server_position);
    return true;
}

static void add_entry(cJSON *entries, DbRow row)
{
    static const char *const texts[] = {"time", "who", "action", "subject"};
    static const char *const states[] = {"before", "after"};
    cJSON *entry = json_append_object(entries);
    int64_t server_id = db_integer(row, "server_position");
    json_add_number(entry, "id",
                    (double)(server_id != 0 ? server_id : db_integer(row, "project_position")));
    cJSON_AddBoolToObject(entry, "server_wide", server_id != 0);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        json_add_text_or_null(entry, texts[i], db_text(row, texts[i]));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
        const char *state = db_text(row, states[i]);
        cJSON_AddRawToObject(entry, states[i], state != NULL ? state : "null");
    }
}

cJSON *audit_find(Db *db, const AuditFilter *filter, int64_t limit, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_bool(&params, filter->adds_server_entries);
    db_bind_text(&params, filter->who);
    db_bind_text(&params, filter->action);
    db_bind_text(&params, filter->subject);
    bind_time_or_null(&params, filter->since_us);
    bind_time_or_null(&params, filter->until_us);
    if (!bind_cursor(&params, filter->cursor, error)) {
        return NULL;
    }
    db_bind_integer(&params, limit);
    db_bind_integer(&params, PAGE_BYTES);
    g_autoptr(DbRows) rows = db_query(db, "audit_find", &params, error);
    if (rows == NULL) {
        return NULL;
    }
    cJSON *page = cJSON_CreateObject();
    cJSON *entries = cJSON_AddArrayToObject(page, "entries");
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        add_entry(entries, row);
    }
    DbRow last = {rows, db_row_count(rows) - 1};
    g_autofree char *next =
        last.position >= 0 && db_bool(last, "has_next")
            ? g_strdup_printf("%" PRId64 "_%" PRId64, db_integer(last, "project_position"),
                              db_integer(last, "server_position"))
            : NULL;
    json_add_text_or_null(page, "next_cursor", next);
    return page;
}
