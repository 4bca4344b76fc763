/* Arrays of one dimension in PostgreSQL's binary format, whose elements are like COPY's values. */
#include "connection.h"

#include <math.h>
#include <string.h>

/* Of dimensions, whether any element is NULL, the elements' type, their count, the first index. */
enum {
    HEADER_WORDS = 5,
    COUNT_WORD = 3,
};

GByteArray *db_array_new(DbType type, guint count)
{
    const guint32 header[HEADER_WORDS] = {GUINT32_TO_BE(1), GUINT32_TO_BE(1), GUINT32_TO_BE(type),
                                          GUINT32_TO_BE(count), GUINT32_TO_BE(1)};
    GByteArray *array = g_byte_array_sized_new(sizeof header + 2 * sizeof(int32_t) * count);
    return g_byte_array_append(array, (const guint8 *)header, sizeof header);
}

static int32_t word_at(const char *bytes)
{
    guint32 word = 0;
    memcpy(&word, bytes, sizeof word);
    return (int32_t)GUINT32_FROM_BE(word);
}

DbArray db_array(DbRow row, const char *column)
{
    size_t size_bytes = 0;
    const char *bytes = db_bytes(row, column, &size_bytes);
    if (size_bytes < HEADER_WORDS * sizeof(int32_t)) {
        return (DbArray){0};
    }
    return (DbArray){bytes + HEADER_WORDS * sizeof(int32_t),
                     (guint)word_at(bytes + COUNT_WORD * sizeof(int32_t))};
}

/* NULL for a NULL element. */
static const char *next_bytes(DbArray *array, size_t *size_bytes)
{
    if (array->left == 0) {
        return NULL;
    }
    int32_t length = word_at(array->next);
    const char *bytes = array->next + sizeof length;
    *size_bytes = (size_t)MAX(length, 0);
    *array = (DbArray){bytes + *size_bytes, array->left - 1};
    return length >= 0 ? bytes : NULL;
}

int64_t db_array_integer(DbArray *array)
{
    size_t size_bytes = 0;
    const char *bytes = next_bytes(array, &size_bytes);
    return db_unpack_integer(bytes, size_bytes);
}

double db_array_double(DbArray *array)
{
    size_t size_bytes = 0;
    const char *bytes = next_bytes(array, &size_bytes);
    return bytes != NULL ? db_unpack_double(bytes) : NAN;
}

char *db_array_text(DbArray *array)
{
    size_t size_bytes = 0;
    const char *bytes = next_bytes(array, &size_bytes);
    return bytes != NULL ? g_strndup(bytes, size_bytes) : NULL;
}
