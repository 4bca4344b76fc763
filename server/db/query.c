/* Statements and their parameters. */
#include "connection.h"

#include "gemmwatch/embedded.h"
#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define SQLSTATE_READ_ONLY "25006"

enum {
    TEXT_FORMAT = 0,
    BINARY_FORMAT = 1,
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

/* The same request may work later. */
static bool is_passing_trouble(const char *sqlstate)
{
    static const char *const prefixes[] = {
        "08",               /* a lost connection, and whatever PgBouncer refuses */
        SQLSTATE_READ_ONLY, /* a standby that has yet to be promoted */
        "25P",              /* a transaction that failed or idled too long */
        "40",               /* a deadlock, or a conflict with a replica's replay */
        "53",               /* a full disk */
        "55P03",            /* lock_timeout */
        "57",               /* a shutdown, or a cancelled statement */
        "58",               /* a failing disk */
    };
    for (size_t i = 0; sqlstate != NULL && i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(sqlstate, prefixes[i])) {
            return true;
        }
    }
    return sqlstate == NULL;
}

static void explain_failure(Db *db, const PGresult *result, const char *doing, GError **error)
{
    if (db->exceeded_s != 0) {
        error_set(error, ERROR_UNAVAILABLE,
                  "the database took longer than the limit of %d s (%s); try again, or raise the "
                  "server's --query-timeout",
                  db->exceeded_s, doing);
        return;
    }
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    g_autofree char *reason =
        g_strchomp(g_strdup(message ? message : PQerrorMessage(db->connection)));
    error_set(error, is_passing_trouble(sqlstate) ? ERROR_UNAVAILABLE : ERROR_INTERNAL,
              "the database failed (%s): %s", doing, reason);

    /* A new connection may find the new primary. */
    db->is_spent |= g_strcmp0(sqlstate, SQLSTATE_READ_ONLY) == 0;
}

PGresult *db_checked(Db *db, PGresult *result, const char *doing, GError **error)
{
    ExecStatusType status = PQresultStatus(result);
    bool is_good = status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK ||
                   status == PGRES_COPY_IN || status == PGRES_COPY_OUT;

    /* A commit that is cancelled while it waits for a synchronous standby claims success. */
    if (is_good && db->exceeded_s == 0) {
        return result;
    }
    explain_failure(db, result, doing, error);
    PQclear(result);
    return NULL;
}

DbRows *db_query_script(Db *db, const char *script, const char *doing, GError **error)
{
    watchdog_begin(db);
    PGresult *result = PQexec(db->connection, script);
    watchdog_end(db);
    return db_checked(db, result, doing, error);
}

bool db_run_script(Db *db, const char *script, const char *doing, GError **error)
{
    g_autoptr(DbRows) rows = db_query_script(db, script, doing, error);
    return rows != NULL;
}

void db_params_clear(DbParams *params)
{
    g_clear_pointer(&params->values, g_ptr_array_unref);
    g_clear_pointer(&params->lengths, g_array_unref);
}

static void bind_value(DbParams *params, void *value, int length)
{
    if (params->values == NULL) {
        params->values = g_ptr_array_new_with_free_func(g_free);
        params->lengths = g_array_new(FALSE, FALSE, sizeof(int));
    }
    g_ptr_array_add(params->values, value);
    g_array_append_val(params->lengths, length);
}

static void bind_owned(DbParams *params, char *text)
{
    bind_value(params, text, 0);
}

void db_bind_array(DbParams *params, GByteArray *array)
{
    int length = (int)array->len;
    bind_value(params, g_byte_array_free(array, FALSE), length);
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

static DbRows *run_statement(Db *db, const char *name, const DbParams *params, GError **error)
{
    const GPtrArray *bound = params != NULL ? params->values : NULL;
    int count = bound != NULL ? (int)bound->len : 0;
    const char *const *values = bound != NULL ? (const char *const *)bound->pdata : NULL;
    const int *lengths = bound != NULL ? (const int *)params->lengths->data : NULL;
    g_autofree int *formats = g_new(int, count);
    for (int i = 0; i < count; i++) {
        formats[i] = lengths[i] > 0 ? BINARY_FORMAT : TEXT_FORMAT;
    }
    if (!db_prepare(db, name, count, error)) {
        return NULL;
    }
    watchdog_begin(db);
    PGresult *result = db->is_direct ? PQexecPrepared(db->connection, name, count, values, lengths,
                                                      formats, BINARY_FORMAT)
                                     : PQexecParams(db->connection, db_statement(name), count, NULL,
                                                    values, lengths, formats, BINARY_FORMAT);
    watchdog_end(db);
    return db_checked(db, result, name, error);
}

/* Only a transaction can choose a schema, so a lone statement of another project is given one. */
DbRows *db_query(Db *db, const char *name, const DbParams *params, GError **error)
{
    if (db->project_id == DEFAULT_PROJECT_ID ||
        PQtransactionStatus(db->connection) != PQTRANS_IDLE) {
        return run_statement(db, name, params, error);
    }
    g_autoptr(DbRows) rows = db_begin(db, error) ? run_statement(db, name, params, error) : NULL;
    if (rows == NULL) {
        db_roll_back(db, NULL);
        return NULL;
    }
    return db_commit(db, error) ? g_steal_pointer(&rows) : NULL;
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
