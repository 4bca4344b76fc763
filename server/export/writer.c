#include "file.h"

#include "gemmwatch/error.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BUFFER_BYTES = 128 * 1024
};

struct ExportWriter {
    char *path;
    char *partial_path; /* NULL when writing to a pipe or the like, and once finished */
    int fd;
    gzFile file; /* on a duplicate of fd, which it closes before we can sync */
    GChecksum *checksum;
};

static bool fail_to_write(const ExportWriter *writer, GError **error)
{
    return error_fail(error, ERROR_UNAVAILABLE, "could not write %s: %s", writer->path,
                      g_strerror(errno));
}

static bool open_destination(ExportWriter *writer, bool may_overwrite, GError **error)
{
    struct stat existing;
    bool exists = stat(writer->path, &existing) == 0;
    if (g_str_equal(writer->path, "-")) {
        writer->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else if (exists && !S_ISREG(existing.st_mode)) {
        writer->fd = open(writer->path, O_WRONLY | O_CLOEXEC);
    } else if (exists && !may_overwrite) {
        return error_invalid(error, "%s exists; choose another name, or add --overwrite",
                             writer->path);
    } else {
        /* A link is followed and not replaced: it may be /dev/stdout. */
        g_autofree char *target = exists ? realpath(writer->path, NULL) : NULL;
        if (target != NULL) {
            g_free(writer->path);
            writer->path = g_steal_pointer(&target);
        }
        writer->partial_path = g_strconcat(writer->path, ".partial-XXXXXX", NULL);
        writer->fd = g_mkstemp_full(writer->partial_path, O_WRONLY | O_CLOEXEC, 0600);
    }
    return writer->fd >= 0 ||
           error_invalid(error, "could not create %s: %s", writer->path, g_strerror(errno));
}

ExportWriter *export_writer_open(const char *path, bool may_overwrite, GError **error)
{
    g_autoptr(ExportWriter) writer = g_new0(ExportWriter, 1);
    writer->path = g_strdup(path);
    writer->fd = -1;
    writer->checksum = g_checksum_new(G_CHECKSUM_SHA256);
    if (!open_destination(writer, may_overwrite, error)) {
        return NULL;
    }
    const char *mode = g_str_has_suffix(path, ".gz") ? "w1" : "wT"; /* the quickest, or plain */
    writer->file = gzdopen(fcntl(writer->fd, F_DUPFD_CLOEXEC, 0), mode);
    if (writer->file == NULL) {
        fail_to_write(writer, error);
        return NULL;
    }
    gzbuffer(writer->file, BUFFER_BYTES);
    return g_steal_pointer(&writer);
}

void export_writer_free(ExportWriter *writer)
{
    g_clear_pointer(&writer->file, gzclose);
    if (writer->fd >= 0) {
        close(writer->fd);
        if (writer->partial_path != NULL) {
            unlink(writer->partial_path);
        }
    }
    g_checksum_free(writer->checksum);
    g_free(writer->partial_path);
    g_free(writer->path);
    g_free(writer);
}

bool export_write_row(ExportWriter *writer, const char *row, size_t size_bytes, GError **error)
{
    g_checksum_update(writer->checksum, (const guchar *)row, (gssize)size_bytes);
    return gzfwrite(row, size_bytes, 1, writer->file) == 1 || fail_to_write(writer, error);
}

static bool write_text(ExportWriter *writer, const char *text, GError **error)
{
    return export_write_row(writer, text, strlen(text), error);
}

bool export_write_header(ExportWriter *writer, int64_t schema_version, GError **error)
{
    g_autofree char *lines =
        g_strdup_printf(EXPORT_SIGNATURE EXPORT_FORMAT "\nschema %" PRId64 "\n", schema_version);
    return write_text(writer, lines, error);
}

bool export_write_table(ExportWriter *writer, const ExportTable *table, GError **error)
{
    g_autofree char *line =
        g_strdup_printf("table %s %" PRId64 " %s\n", table->name, table->last_id, table->columns);
    return write_text(writer, line, error);
}

bool export_write_table_end(ExportWriter *writer, GError **error)
{
    return write_text(writer, EXPORT_END_OF_ROWS "\n", error);
}

static bool put_in_place(ExportWriter *writer, GError **error)
{
    if (fsync(writer->fd) != 0 || rename(writer->partial_path, writer->path) != 0) {
        return fail_to_write(writer, error);
    }
    g_clear_pointer(&writer->partial_path, g_free);

    /* Not every file system can sync a directory, and the file is whole either way. */
    g_autofree char *directory = g_path_get_dirname(writer->path);
    int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
    return true;
}

bool export_writer_finish(ExportWriter *writer, GError **error)
{
    g_autofree char *line =
        g_strdup_printf(EXPORT_CHECKSUM_PREFIX "%s\n", g_checksum_get_string(writer->checksum));
    if (gzputs(writer->file, line) < 0 || gzclose(g_steal_pointer(&writer->file)) != Z_OK) {
        return fail_to_write(writer, error);
    }
    return writer->partial_path == NULL || put_in_place(writer, error);
}
