/* Bulk loading in PostgreSQL's binary COPY format. */
#include "connection.h"

#include <math.h>
#include <string.h>

enum {
    NULL_LENGTH = -1,
    END_OF_ROWS = -1,
};

static void append_big_endian(GByteArray *copy, int64_t integer, size_t size_bytes)
{
    uint64_t bits = GUINT64_TO_BE((uint64_t)integer);
    g_byte_array_append(copy, (const guint8 *)&bits + sizeof bits - size_bytes, (guint)size_bytes);
}

GByteArray *db_copy_new(void)
{
    /* The signature with its NUL, no flags, and no header extension. */
    static const char signature[] = "PGCOPY\n\377\r\n";
    GByteArray *copy = g_byte_array_new();
    g_byte_array_append(copy, (const guint8 *)signature, sizeof signature);
    append_big_endian(copy, 0, sizeof(int32_t));
    append_big_endian(copy, 0, sizeof(int32_t));
    return copy;
}

void db_copy_row(GByteArray *copy, int16_t column_count)
{
    append_big_endian(copy, column_count, sizeof column_count);
}

void db_copy_integer(GByteArray *copy, int64_t integer, size_t size_bytes)
{
    /* In one piece, since each call to append costs more than the rest. */
    guint32 length = GUINT32_TO_BE(size_bytes);
    uint64_t bits = GUINT64_TO_BE((uint64_t)integer << 8 * (sizeof bits - size_bytes));
    guint8 value[sizeof length + sizeof bits];
    memcpy(value, &length, sizeof length);
    memcpy(value + sizeof length, &bits, sizeof bits);
    g_byte_array_append(copy, value, (guint)(sizeof length + size_bytes));
}

void db_copy_double(GByteArray *copy, double number)
{
    int64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    if (isnan(number)) {
        append_big_endian(copy, NULL_LENGTH, sizeof(int32_t));
    } else {
        db_copy_integer(copy, bits, sizeof bits);
    }
}

void db_copy_array(GByteArray *copy, const GByteArray *array)
{
    if (array == NULL) {
        append_big_endian(copy, NULL_LENGTH, sizeof(int32_t));
    } else {
        db_copy_bytes(copy, array->data, array->len);
    }
}

void db_copy_bytes(GByteArray *copy, const void *bytes, size_t size_bytes)
{
    append_big_endian(copy, (int64_t)size_bytes, sizeof(int32_t));
    if (size_bytes > 0) {
        g_byte_array_append(copy, bytes, (guint)size_bytes);
    }
}

void db_copy_text(GByteArray *copy, const char *text)
{
    if (text == NULL) {
        append_big_endian(copy, NULL_LENGTH, sizeof(int32_t));
    } else {
        db_copy_bytes(copy, text, strlen(text));
    }
}

PGresult *db_copy_outcome(Db *db)
{
    PGresult *outcome = PQgetResult(db->connection);
    ExecStatusType status = PQresultStatus(outcome);
    if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) {
        g_clear_pointer(&outcome, PQclear); /* the connection broke midway */
    } else {
        /* libpq is ready for the next statement only once it has given NULL. */
        PQclear(PQgetResult(db->connection));
    }
    return outcome;
}

bool db_copy_send(Db *db, const char *name, GByteArray *copy, GError **error)
{
    /* Outside a transaction, the rows would go to the default project. */
    g_assert(PQtransactionStatus(db->connection) != PQTRANS_IDLE);
    db_copy_row(copy, END_OF_ROWS);
    if (!db_run_script(db, db_statement(name), name, error)) {
        return false;
    }
    watchdog_begin(db);
    bool is_sent = PQputCopyData(db->connection, (const char *)copy->data, (int)copy->len) == 1 &&
                   PQputCopyEnd(db->connection, NULL) == 1;
    PGresult *outcome = is_sent ? db_copy_outcome(db) : NULL;
    watchdog_end(db);
    g_autoptr(DbRows) rows = db_checked(db, outcome, name, error);
    return rows != NULL;
}
