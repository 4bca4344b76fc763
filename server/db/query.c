/* Statements, their parameters, and transactions. */
#include "connection.h"

#include "gemmwatch/embedded.h"
#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    BINARY_FORMAT = 1
};

extern const EmbeddedFile embedded_statements[];

const char *db_statement(const char *name)
{
    g_autofree char *file_name = g_strconcat(name, ".sql", NULL);
    const EmbeddedFile *file = embedded_find(embedded_statements, file_name);
    if (file == NULL) {
        g_error("there is no server/store/sql/%s", file_name);
    }
    return file->data;
}

/* A lost connection, a deadlock, a full disk or a shutdown: the same request may work later. */
static bool is_passing_trouble(const char *sqlstate)
{
    static const char *const classes[] = {"08", "40", "53", "57"};
    for (size_t i = 0; sqlstate != NULL && i < G_N_ELEMENTS(classes); i++) {
        if (g_str_has_prefix(sqlstate, classes[i])) {
            return true;
        }
    }
    return sqlstate == NULL;
}

PGresult *db_checked(Db *db, PGresult *result, const char *doing, GError **error)
{
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_COPY_IN) {
        return result;
    }
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    g_autofree char *reason =
        g_strchomp(g_strdup(message ? message : PQerrorMessage(db->connection)));
    bool is_passing = is_passing_trouble(PQresultErrorField(result, PG_DIAG_SQLSTATE));
    error_set(error, is_passing ? ERROR_UNAVAILABLE : ERROR_INTERNAL,
              "the database failed (%s): %s", doing, reason);
    PQclear(result);
    return NULL;
}

bool db_run_script(Db *db, const char *script, const char *doing, GError **error)
{
    g_autoptr(DbRows) rows = db_checked(db, PQexec(db->connection, script), doing, error);
    return rows != NULL;
}

bool db_begin(Db *db, GError **error)
{
    return db_run_script(db, "BEGIN", "begin", error);
}

bool db_begin_snapshot(Db *db, GError **error)
{
    return db_run_script(db, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", "begin", error);
}

bool db_commit(Db *db, GError **error)
{
    g_autoptr(DbRows) rows = db_checked(db, PQexec(db->connection, "COMMIT"), "commit", error);
    if (rows == NULL) {
        return false;
    }
    /* After a failed statement, COMMIT succeeds by rolling back. */
    return g_str_equal(PQcmdStatus(rows), "COMMIT") ||
           error_fail(error, ERROR_UNAVAILABLE, "the database rolled the change back; try again");
}

bool db_roll_back(Db *db, GError **error)
{
    return db_run_script(db, "ROLLBACK", "roll back", error);
}

void db_params_clear(DbParams *params)
{
    g_clear_pointer(&params->values, g_ptr_array_unref);
}

static void bind_owned(DbParams *params, char *text)
{
    if (params->values == NULL) {
        params->values = g_ptr_array_new_with_free_func(g_free);
    }
    g_ptr_array_add(params->values, text);
}

void db_bind_text(DbParams *params, const char *text)
{
    bind_owned(params, g_strdup(text));
}

void db_bind_name(DbParams *params, const char *name)
{
    db_bind_text(params, name != NULL ? name : "");
}

void db_bind_integer(DbParams *params, int64_t integer)
{
    bind_owned(params, g_strdup_printf("%" PRId64, integer));
}

void db_bind_id(DbParams *params, int64_t id)
{
    bind_owned(params, id != 0 ? g_strdup_printf("%" PRId64, id) : NULL);
}

void db_bind_double(DbParams *params, double number)
{
    char text[NUMBER_TEXT_BYTES];
    db_bind_text(params, isnan(number) ? NULL : text_from_number(number, text));
}

void db_bind_bool(DbParams *params, bool flag)
{
    db_bind_text(params, flag ? "true" : "false");
}

void db_bind_time(DbParams *params, int64_t time_us)
{
    bind_owned(params, text_from_time(time_us));
}

void db_bind_list(DbParams *params, const GPtrArray *texts)
{
    if (texts == NULL) {
        bind_owned(params, NULL);
        return;
    }
    GString *literal = g_string_new("{");
    for (guint i = 0; i < texts->len; i++) {
        g_string_append(literal, i > 0 ? ",\"" : "\"");
        for (const char *at = texts->pdata[i]; *at != '\0'; at++) {
            if (*at == '"' || *at == '\\') {
                g_string_append_c(literal, '\\');
            }
            g_string_append_c(literal, *at);
        }
        g_string_append_c(literal, '"');
    }
    g_string_append_c(literal, '}');
    bind_owned(params, g_string_free(literal, FALSE));
}

/* Unnamed statements pass through PgBouncer, and are planned knowing which filters are NULL. */
DbRows *db_query(Db *db, const char *name, const DbParams *params, GError **error)
{
    const GPtrArray *values = params != NULL ? params->values : NULL;
    PGresult *result =
        PQexecParams(db->connection, db_statement(name), values ? (int)values->len : 0, NULL,
                     values ? (const char *const *)values->pdata : NULL, NULL, NULL, BINARY_FORMAT);
    return db_checked(db, result, name, error);
}

bool db_execute(Db *db, const char *name, const DbParams *params, GError **error)
{
    g_autoptr(DbRows) rows = db_query(db, name, params, error);
    return rows != NULL;
}

bool db_execute_on_id(Db *db, const char *name, int64_t id, bool *was_found, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, id);
    g_autoptr(DbRows) rows = db_query(db, name, &params, error);
    if (rows != NULL && was_found != NULL) {
        *was_found = db_row_count(rows) > 0;
    }
    return rows != NULL;
}

cJSON *db_query_json(Db *db, const char *name, const DbParams *params, GError **error)
{
    g_autoptr(DbRows) rows = db_query(db, name, params, error);
    cJSON *list = rows != NULL ? cJSON_CreateArray() : NULL;
    for (DbRow row = {rows, 0}; rows != NULL && row.position < db_row_count(rows); row.position++) {
        cJSON_AddItemToArray(list, cJSON_Parse(db_text(row, "json")));
    }
    return list;
}

cJSON *db_query_json_by_name(Db *db, const char *name, const char *only_param, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, only_param);
    return db_query_json(db, name, &params, error);
}
