#include "tar.h"

#include "gemmwatch/error.h"
#include "gemmwatch/gzip.h"
#include "gemmwatch/import.h"
#include "gemmwatch/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>

#define UNPACKED_MAX_BYTES ((int64_t)UNPACKED_MAX_GIB << 30)

enum {
    PIECE_BYTES = 65536,
    UNPACKED_MAX_GIB = 4,
};

struct Tar {
    struct archive *archive;
    const GString *start; /* NULL once libarchive has it */
    FILE *rest;
    int64_t member_bytes;
    int64_t total_bytes;
    bool is_broken; /* which tar_read has reported */
    char piece[PIECE_BYTES];
    char member_piece[PIECE_BYTES];
};

bool tar_is_archive(const GString *start)
{
    g_autoptr(GString) unpacked = g_string_new(NULL);
    if (gzip_is_packed(start->str, start->len)) {
        gzip_unpack(start->str, start->len, TAR_HEADER_BYTES, gzip_collect, unpacked);
        start = unpacked;
    }
    return text_is_tar(start->str, start->len);
}

static bool fail_too_large(GError **error)
{
    return error_fail(error, ERROR_TOO_LARGE,
                      "the archive holds more than %d GiB; unpack it, and name the folder",
                      UNPACKED_MAX_GIB);
}

static bool fail_broken(Tar *tar, GError **error)
{
    const char *cause = archive_error_string(tar->archive);
    tar->is_broken = true;
    return error_invalid(error, "the archive is damaged or cut off, and the rest was not read (%s)",
                         cause != NULL ? cause : "it has no end mark");
}

static void discard(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *bytes,
                    G_GNUC_UNUSED size_t size_bytes)
{
}

/* libarchive does not test gzip's checksum. */
static bool check_packed(const GString *packed, GError **error)
{
    GzipOutcome outcome = gzip_unpack(packed->str, packed->len, UNPACKED_MAX_BYTES, discard, NULL);

    /* BSD's tar, and so macOS's, pads what it writes to a pipe with zeros. */
    while (outcome.unread_bytes > 0 && packed->str[packed->len - outcome.unread_bytes] == '\0') {
        outcome.unread_bytes--;
    }
    return outcome.end == GZIP_STOPPED ? fail_too_large(error) : gzip_check_whole(outcome, error);
}

static la_ssize_t read_piece(struct archive *archive, void *data, const void **piece)
{
    Tar *tar = data;
    const GString *start = g_steal_pointer(&tar->start);
    *piece = start != NULL ? start->str : tar->piece;
    size_t size_bytes = start != NULL ? start->len : fread(tar->piece, 1, PIECE_BYTES, tar->rest);
    if (ferror(tar->rest)) {
        archive_set_error(archive, errno, "%s", g_strerror(errno));
        return -1;
    }
    return (la_ssize_t)size_bytes;
}

Tar *tar_open(const GString *start, FILE *rest, GError **error)
{
    bool is_packed = gzip_is_packed(start->str, start->len);
    if (is_packed && !check_packed(start, error)) {
        return NULL;
    }
    g_autoptr(Tar) tar = g_new0(Tar, 1);
    tar->archive = archive_read_new();
    tar->start = start;
    tar->rest = rest;
    if (is_packed) {
        archive_read_support_filter_gzip(tar->archive);
    }
    archive_read_support_format_tar(tar->archive);
    archive_read_set_options(tar->archive, "read_concatenated_archives");
    if (archive_read_open(tar->archive, tar, NULL, read_piece, NULL) != ARCHIVE_OK) {
        fail_broken(tar, error);
        return NULL;
    }
    return g_steal_pointer(&tar);
}

void tar_free(Tar *tar)
{
    archive_read_free(tar->archive);
    g_free(tar);
}

/* libarchive takes a cut between two members for the end. */
static bool has_end_mark(const Tar *tar)
{
    return archive_filter_bytes(tar->archive, 0) > archive_read_header_position(tar->archive);
}

bool tar_next(Tar *tar, TarMember *member, GError **error)
{
    struct archive_entry *entry = NULL;
    while (!tar->is_broken) {
        int status = archive_read_next_header(tar->archive, &entry);
        if (status == ARCHIVE_EOF && has_end_mark(tar)) {
            return false;
        }
        if ((status != ARCHIVE_OK && status != ARCHIVE_WARN) ||
            archive_entry_pathname(entry) == NULL) {
            return fail_broken(tar, error);
        }
        tar->member_bytes = CLAMP(archive_entry_size(entry), 0, UNPACKED_MAX_BYTES + 1);
        tar->total_bytes += tar->member_bytes;
        if (tar->total_bytes > UNPACKED_MAX_BYTES) {
            return fail_too_large(error);
        }
        if (archive_entry_filetype(entry) != AE_IFDIR) {
            *member = (TarMember){.name = archive_entry_pathname(entry),
                                  .written_us = CLAMP(archive_entry_mtime(entry), 0, G_MAXUINT32) *
                                                G_USEC_PER_SEC,
                                  .has_content = archive_entry_filetype(entry) == AE_IFREG &&
                                                 archive_entry_hardlink(entry) == NULL};
            return true;
        }
    }
    return false;
}

static size_t next_of_member(void *data, const char **bytes)
{
    Tar *tar = data;
    *bytes = tar->member_piece;
    la_ssize_t size_bytes = archive_read_data(tar->archive, tar->member_piece, PIECE_BYTES);
    tar->is_broken |= size_bytes < 0;
    return (size_t)MAX(size_bytes, 0);
}

/* Reads on until `content` has that size, or the member gives no more. */
static void read_up_to(Tar *tar, int64_t size_bytes, GString *content)
{
    size_t had_bytes = content->len;
    g_string_set_size(content, (gsize)size_bytes);
    la_ssize_t got_bytes =
        archive_read_data(tar->archive, content->str + had_bytes, content->len - had_bytes);
    tar->is_broken |= got_bytes < 0;
    g_string_truncate(content, had_bytes + (size_t)MAX(got_bytes, 0));
}

GString *tar_read(Tar *tar, Trace **trace, GError **error)
{
    g_autoptr(GString) content = g_string_new(NULL);
    read_up_to(tar, MIN(tar->member_bytes, TRACE_START_BYTES), content);
    if (tar->is_broken) {
        fail_broken(tar, error);
        return NULL;
    }
    if (trace_is_start(content->str, content->len)) {
        *trace = trace_read(content->str, content->len, &(ByteSource){next_of_member, tar}, error);
        if (tar->is_broken) {
            g_clear_error(error);
            fail_broken(tar, error);
        }
        return *trace != NULL && !tar->is_broken ? g_steal_pointer(&content) : NULL;
    }
    if (tar->member_bytes > (int64_t)IMPORT_UNPACKED_MAX_MIB << 20) {
        error_set(error, ERROR_TOO_LARGE, "it is larger than %d MiB; unpack it, and name the file",
                  IMPORT_UNPACKED_MAX_MIB);
        return NULL;
    }
    read_up_to(tar, tar->member_bytes, content);
    return (int64_t)content->len == tar->member_bytes || fail_broken(tar, error)
               ? g_steal_pointer(&content)
               : NULL;
}
