#include "file.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BUFFER_BYTES = 128 * 1024,
    HEADING_MAX_BYTES = 64 * 1024,
    ROW_MAX_BYTES = 1024 * 1024 * 1024, /* PostgreSQL's own limit */
};

struct ExportReader {
    char *name;
    gzFile file;
    char buffer[BUFFER_BYTES];
    size_t start; /* of what is unread in the buffer */
    size_t end;

    GString *line; /* ends in a bare newline, or is empty at the end of the file */
    int64_t line_number;
    GChecksum *checksum;
    int64_t schema_version;
    bool is_in_table;
    bool is_over; /* it has been found whole, or refused */
};

void export_table_clear(ExportTable *table)
{
    g_free(table->name);
    g_free(table->columns);
}

static bool fail_damaged(ExportReader *reader, const char *how, GError **error)
{
    reader->is_over = true;
    return error_invalid(error, "%s is damaged: line %" PRId64 ": %s", reader->name,
                         reader->line_number, how);
}

static bool fail_cut_short(ExportReader *reader, GError **error)
{
    reader->is_over = true;
    return error_invalid(error, "%s is cut short, at line %" PRId64, reader->name,
                         reader->line_number);
}

static bool fill_buffer(ExportReader *reader, GError **error)
{
    int count = gzread(reader->file, reader->buffer, sizeof reader->buffer);
    reader->start = 0;
    reader->end = (size_t)MAX(count, 0);
    int status = Z_OK;
    gzerror(reader->file, &status);
    if (count > 0 || status == Z_OK) {
        return true;
    }
    if (status == Z_ERRNO) {
        reader->is_over = true;
        return error_invalid(error, "could not read %s: %s", reader->name, g_strerror(errno));
    }
    return status == Z_BUF_ERROR ? fail_cut_short(reader, error)
                                 : fail_damaged(reader, "its gzip data is corrupt", error);
}

/* A carriage return in a value is escaped, so a bare one can only have come from Windows. */
static void end_line_plainly(GString *line)
{
    g_string_truncate(line, line->len - (line->str[line->len - 1] == '\n'));
    g_string_truncate(line, line->len - (line->len > 0 && line->str[line->len - 1] == '\r'));
    g_string_append_c(line, '\n');
}

static bool read_line(ExportReader *reader, size_t max_bytes, GError **error)
{
    GString *line = g_string_truncate(reader->line, 0);
    reader->line_number++;
    for (const char *newline = NULL; newline == NULL;) {
        if (reader->start == reader->end && !fill_buffer(reader, error)) {
            return false;
        }
        if (reader->end == 0) {
            break;
        }
        const char *unread = reader->buffer + reader->start;
        newline = memchr(unread, '\n', reader->end - reader->start);
        size_t count = newline ? (size_t)(newline + 1 - unread) : reader->end - reader->start;
        g_string_append_len(line, unread, (gssize)count);
        reader->start += count;
        if (line->len > max_bytes) {
            return fail_damaged(reader, "it is too long", error);
        }
    }
    if (line->len > 0) {
        end_line_plainly(line);
    }
    return true;
}

static void count_line(ExportReader *reader)
{
    g_checksum_update(reader->checksum, (const guchar *)reader->line->str,
                      (gssize)reader->line->len);
}

/* One that the end of the file has cut is not to be interpreted. */
static bool read_inner_line(ExportReader *reader, size_t max_bytes, GError **error)
{
    if (!read_line(reader, max_bytes, error)) {
        return false;
    }
    return reader->end > 0 || fail_cut_short(reader, error);
}

static bool read_signature(ExportReader *reader, GError **error)
{
    if (!fill_buffer(reader, error)) {
        return false;
    }
    if (memcmp(reader->buffer, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        reader->start = strlen(BYTE_ORDER_MARK);
    }
    if (reader->end == 0) {
        return error_invalid(error, "%s is empty", reader->name);
    }
    if (strncmp(reader->buffer + reader->start, EXPORT_SIGNATURE, strlen(EXPORT_SIGNATURE)) != 0) {
        return error_invalid(error,
                             "%s is not from `gemmwatchd export`; `gemmwatch submit` takes "
                             "benchmark results, and pg_restore or psql takes a dump",
                             reader->name);
    }
    const char *first_return = memchr(reader->buffer, '\r', reader->end - 1);
    if (first_return != NULL && memchr(reader->buffer, '\n', reader->end) == NULL) {
        return fail_damaged(reader, "its line ends have been turned into carriage returns", error);
    }
    if (!read_inner_line(reader, HEADING_MAX_BYTES, error)) {
        return false;
    }
    count_line(reader);
    const char *format = g_strchomp(reader->line->str + strlen(EXPORT_SIGNATURE));
    g_autofree char *excerpt = text_excerpt(format);
    return g_str_equal(format, EXPORT_FORMAT) ||
           error_invalid(error,
                         "%s is in format \"%s\", and this gemmwatchd reads format " EXPORT_FORMAT
                         "; if a newer one wrote it, upgrade gemmwatchd",
                         reader->name, excerpt);
}

/* The line's words after the first, if that is `keyword` and they are `count`; else NULL. */
static GStrv words_after(ExportReader *reader, const char *keyword, guint count)
{
    const GString *line = reader->line;
    if (!g_str_has_prefix(line->str, keyword) ||
        !g_utf8_validate(line->str, (gssize)line->len, NULL)) {
        return NULL;
    }
    g_auto(GStrv) words = g_strsplit(g_strchomp(line->str + strlen(keyword)), " ", (gint)count);
    return g_strv_length(words) == count ? g_steal_pointer(&words) : NULL;
}

static bool read_schema_version(ExportReader *reader, GError **error)
{
    if (!read_inner_line(reader, HEADING_MAX_BYTES, error)) {
        return false;
    }
    count_line(reader);
    g_auto(GStrv) words = words_after(reader, "schema ", 1);
    return (words != NULL && text_to_integer(words[0], 1, G_MAXINT, &reader->schema_version)) ||
           fail_damaged(reader, "it should give the schema's version", error);
}

ExportReader *export_reader_open(const char *path, GError **error)
{
    bool is_standard_input = g_str_equal(path, "-");
    g_autoptr(ExportReader) reader = g_new0(ExportReader, 1);
    reader->name = g_strdup(is_standard_input ? "standard input" : path);
    reader->line = g_string_new(NULL);
    reader->checksum = g_checksum_new(G_CHECKSUM_SHA256);
    reader->file = is_standard_input ? gzdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "r")
                                     : gzopen(path, "re");
    if (reader->file == NULL) {
        error_set(error, ERROR_INVALID_INPUT, "could not open %s: %s", path, g_strerror(errno));
        return NULL;
    }
    return read_signature(reader, error) && read_schema_version(reader, error)
               ? g_steal_pointer(&reader)
               : NULL;
}

void export_reader_free(ExportReader *reader)
{
    g_clear_pointer(&reader->file, gzclose);
    g_checksum_free(reader->checksum);
    g_string_free(reader->line, TRUE);
    g_free(reader->name);
    g_free(reader);
}

int64_t export_schema_version(const ExportReader *reader)
{
    return reader->schema_version;
}

static bool check_ending(ExportReader *reader, GError **error)
{
    g_autofree char *expected =
        g_strconcat(EXPORT_CHECKSUM_PREFIX, g_checksum_get_string(reader->checksum), "\n", NULL);
    if (reader->end == 0 && reader->line->len < strlen(expected)) {
        return fail_cut_short(reader, error);
    }
    if (!g_str_equal(reader->line->str, expected)) {
        return fail_damaged(reader, "the checksum does not match what comes before it", error);
    }
    do {
        if (!read_line(reader, HEADING_MAX_BYTES, error)) {
            return false;
        }
    } while (reader->line->len > 0 && strspn(reader->line->str, " \t\n") == reader->line->len);
    reader->is_over = true;
    return reader->line->len == 0 || fail_damaged(reader, "it follows the export's end", error);
}

bool export_read_table(ExportReader *reader, ExportTable *table, GError **error)
{
    if (!read_line(reader, HEADING_MAX_BYTES, error)) {
        return false;
    }
    if (reader->end == 0 || g_str_has_prefix(reader->line->str, EXPORT_CHECKSUM_PREFIX)) {
        return check_ending(reader, error);
    }
    count_line(reader);
    g_auto(GStrv) words = words_after(reader, "table ", 3);
    if (words == NULL || !text_to_integer(words[1], 0, INT64_MAX, &table->last_id)) {
        return fail_damaged(reader, "it should start a table, or give the checksum", error);
    }
    table->name = g_strdup(words[0]);
    table->columns = g_strdup(words[2]);
    reader->is_in_table = true;
    return true;
}

bool export_read_row(ExportReader *reader, const GString **row, GError **error)
{
    if (!read_inner_line(reader, ROW_MAX_BYTES, error)) {
        return false;
    }
    count_line(reader);
    reader->is_in_table = !g_str_has_prefix(reader->line->str, EXPORT_END_OF_ROWS);
    *row = reader->is_in_table ? reader->line : NULL;
    return reader->is_in_table || reader->line->len == strlen(EXPORT_END_OF_ROWS "\n") ||
           fail_damaged(reader, "something has been added to the end of the line", error);
}

void export_blame_damage(ExportReader *reader, GError **error)
{
    g_autoptr(GError) damage = NULL;
    while (!reader->is_over) {
        g_auto(ExportTable) table = {0};
        const GString *row = NULL;
        if (reader->is_in_table) {
            export_read_row(reader, &row, &damage);
        } else {
            export_read_table(reader, &table, &damage);
        }
    }
    if (damage != NULL) {
        g_clear_error(error);
        g_propagate_error(error, g_steal_pointer(&damage));
    }
}
