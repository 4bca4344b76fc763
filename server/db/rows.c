/* Values out of a result, which arrives in PostgreSQL's binary format. */
#include "connection.h"

#include <string.h>

enum {
    GUESS_COUNT = 251
};

void db_rows_free(DbRows *rows)
{
    PQclear(rows);
}

int db_row_count(const DbRows *rows)
{
    return PQntuples(rows);
}

/*
 * PQfnumber would copy and case-fold the name on every call. Each row is asked for the same names,
 * so a name's last answer is tried first.
 */
static int column_number(DbRow row, const char *column)
{
    static _Thread_local int guesses[GUESS_COUNT];
    int *guess = &guesses[(uintptr_t)column % GUESS_COUNT];
    int count = PQnfields(row.rows);
    if (*guess < count && strcmp(PQfname(row.rows, *guess), column) == 0) {
        return *guess;
    }
    for (*guess = 0; *guess < count; (*guess)++) {
        if (strcmp(PQfname(row.rows, *guess), column) == 0) {
            return *guess;
        }
    }
    g_error("the statement has no column %s", column);
}

const void *db_bytes(DbRow row, const char *column, size_t *size_bytes)
{
    int number = column_number(row, column);
    *size_bytes = (size_t)PQgetlength(row.rows, row.position, number);
    return PQgetvalue(row.rows, row.position, number);
}

const char *db_text(DbRow row, const char *column)
{
    size_t size_bytes = 0;
    const char *text = db_bytes(row, column, &size_bytes);
    return size_bytes > 0 ? text : NULL;
}

int64_t db_unpack_integer(const void *packed, size_t size_bytes)
{
    const unsigned char *bytes = packed;
    uint64_t bits = size_bytes > 0 && bytes[0] >= 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size_bytes; i++) {
        bits = bits << 8 | bytes[i];
    }
    return (int64_t)bits;
}

int64_t db_integer(DbRow row, const char *column)
{
    size_t size_bytes = 0;
    const void *bytes = db_bytes(row, column, &size_bytes);
    return db_unpack_integer(bytes, size_bytes);
}

double db_double(DbRow row, const char *column)
{
    int64_t bits = db_integer(row, column);
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

bool db_bool(DbRow row, const char *column)
{
    return db_integer(row, column) != 0;
}

int64_t db_time_us(DbRow row, const char *column)
{
    return db_integer(row, column) + POSTGRES_EPOCH_US;
}

int db_choice(DbRow row, const char *column, const char *const *names)
{
    for (int i = 0; names[i] != NULL; i++) {
        if (g_strcmp0(names[i], db_text(row, column)) == 0) {
            return i;
        }
    }
    g_error("the column %s has a value that its constraint should refuse", column);
}
