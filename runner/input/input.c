#include "input.h"

#include "gemmwatch/error.h"
#include "gemmwatch/gzip.h"
#include "gemmwatch/text.h"
#include "tar.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

enum {
    READ_BYTES = 65536
};

/* One of the user's paths, being walked. */
typedef struct {
    const InputWalk *walk;
    const char *given;
    GHashTable *folders; /* those entered, so that a link leads into none twice */
    size_t visit_count;
} Walker;

typedef FILE Stream;

static void stream_close(Stream *stream)
{
    if (stream != stdin) {
        fclose(stream);
    }
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_close)

static bool is_standard_input(const char *path)
{
    return g_str_equal(path, "-");
}

static Stream *stream_open(const char *path)
{
    return is_standard_input(path) ? stdin : fopen(path, "rbe");
}

static bool fail_unreadable(GError **error)
{
    return error_invalid(error, "could not read it: %s", g_strerror(errno));
}

/* Reads on until `content` has at least `enough_bytes`. A NULL stream could not be opened. */
static bool stream_read(Stream *stream, size_t enough_bytes, GString *content, GError **error)
{
    char buffer[READ_BYTES];
    while (stream != NULL && content->len < enough_bytes && !feof(stream) && !ferror(stream)) {
        g_string_append_len(content, buffer, (gssize)fread(buffer, 1, sizeof buffer, stream));
    }
    return (stream != NULL && !ferror(stream)) || fail_unreadable(error);
}

const char *input_name(const char *path)
{
    return is_standard_input(path) ? "standard input" : path;
}

GString *input_read(const char *path, GError **error)
{
    g_autoptr(GString) content = g_string_new(NULL);
    g_autoptr(Stream) stream = stream_open(path);
    return stream_read(stream, SIZE_MAX, content, error) ? g_steal_pointer(&content) : NULL;
}

typedef struct {
    Stream *stream;
    char piece[READ_BYTES];
} Pieces;

static size_t next_piece(void *data, const char **bytes)
{
    Pieces *pieces = data;
    *bytes = pieces->piece;
    return fread(pieces->piece, 1, sizeof pieces->piece, pieces->stream);
}

/* Reads a file's start, and if that is a trace's, the rest of it into `trace`. */
static bool read_start(Stream *stream, GString *start, Trace **trace, GError **error)
{
    if (!stream_read(stream, TRACE_START_BYTES, start, error)) {
        return false;
    }
    if (!trace_is_start(start->str, start->len)) {
        return true;
    }
    Pieces pieces = {.stream = stream};
    *trace = trace_read(start->str, start->len, &(ByteSource){next_piece, &pieces}, error);
    return *trace != NULL;
}

GString *input_read_results(const char *path, Trace **trace, GError **error)
{
    g_autoptr(GString) content = g_string_new(NULL);
    g_autoptr(Stream) stream = stream_open(path);
    return read_start(stream, content, trace, error) &&
                   stream_read(stream, SIZE_MAX, content, error)
               ? g_steal_pointer(&content)
               : NULL;
}

static bool is_hidden(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    for (GStrv part = parts; *part != NULL; part++) {
        if (**part == '.' && !g_str_equal(*part, ".") && !g_str_equal(*part, "..")) {
            return true;
        }
    }
    return false;
}

/* A glob matches the end of a path, from any slash: "*.log", or "night/a?.log". */
static bool matches(const char *glob, const char *path)
{
    for (const char *end = path; end != NULL; end = strchr(end, '/')) {
        end += *end == '/';
        if (fnmatch(glob, end, FNM_PATHNAME) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_wanted(const InputWalk *walk, const char *path)
{
    bool is_included = walk->includes == NULL;
    for (char *const *glob = walk->includes; !is_included && *glob != NULL; glob++) {
        is_included = matches(*glob, path);
    }
    return is_included && g_str_has_suffix(path, MAPPING_SUFFIX) == walk->wants_mappings;
}

static void visit(Walker *walker, InputFile file, const GString *content, const GError *trouble)
{
    file.content = trouble == NULL ? content : NULL;
    file.trouble = trouble;
    walker->visit_count++;
    walker->walk->visit(walker->walk->data, &file);
}

static bool fail_empty(const InputWalk *walk, GError **error)
{
    return error_invalid(error, "it has no file %s",
                         walk->includes != NULL
                             ? "that matches --include"
                             : "to read; hidden files and mappings are not read");
}

static void visit_member(Walker *walker, InputFile file, Tar *tar, const TarMember *member)
{
    g_autofree char *name = g_strdup_printf("%s: %s", file.name, member->name);
    if (!member->has_content) {
        text_list_add(walker->walk->warnings, "%s is a link or a device, and was not read", name);
        return;
    }
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Trace) trace = NULL;
    g_autoptr(GString) content = tar_read(tar, &trace, &trouble);
    file.trace = trace;
    file.name = name;
    file.member = member->name;
    file.is_found = true;
    file.written_us = member->written_us;
    visit(walker, file, content, trouble);
}

static bool walk_archive(Walker *walker, InputFile file, const GString *start, Stream *rest,
                         GError **error)
{
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Tar) tar = tar_open(start, rest, &trouble);
    size_t earlier_count = walker->visit_count;
    TarMember member = {0};
    while (tar != NULL && tar_next(tar, &member, &trouble)) {
        if (!is_hidden(member.name) && is_wanted(walker->walk, member.name)) {
            visit_member(walker, file, tar, &member);
        } else if (!file.is_on_disk && g_str_has_suffix(member.name, MAPPING_SUFFIX)) {
            text_list_add(walker->walk->warnings,
                          "%s was not used, since the archive came by a pipe; name the archive's "
                          "file, or give --mapping",
                          member.name);
        }
    }
    if (trouble != NULL) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return false;
    }
    return walker->visit_count > earlier_count || fail_empty(walker->walk, error);
}

static bool read_and_visit(Walker *walker, InputFile file, GError **error)
{
    g_autoptr(GString) content = g_string_new(NULL);
    g_autoptr(Stream) stream = stream_open(file.path);
    g_autoptr(Trace) trace = NULL;
    if (!read_start(stream, content, &trace, error)) {
        return false;
    }
    file.trace = trace;
    bool is_streamed = !gzip_is_packed(content->str, content->len) && tar_is_archive(content);
    if (!is_streamed && !stream_read(stream, SIZE_MAX, content, error)) {
        return false;
    }
    if (tar_is_archive(content)) {
        return walk_archive(walker, file, content, stream, error);
    }
    visit(walker, file, content, NULL);
    return true;
}

static void walk_path(Walker *walker, const char *path);

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* By bytes, so that the order does not depend on the locale. */
static int compare_names(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name);
}

static bool walk_folder(Walker *walker, const char *path, const struct stat *status, GError **error)
{
    char *id = g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
    if (!g_hash_table_add(walker->folders, id)) {
        return true;
    }
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_visible, compare_names);
    if (count < 0) {
        return fail_unreadable(error);
    }
    for (int i = 0; i < count; i++) {
        g_autofree char *inner = g_build_filename(path, entries[i]->d_name, NULL);
        walk_path(walker, inner);
        free(entries[i]);
    }
    free(entries);
    return path != walker->given || walker->visit_count > 0 || fail_empty(walker->walk, error);
}

static void walk_path(Walker *walker, const char *path)
{
    struct stat status = {0};
    bool exists = !is_standard_input(path) && stat(path, &status) == 0;
    bool is_on_disk = exists && S_ISREG(status.st_mode);
    bool is_found = path != walker->given;
    InputFile file = {.name = input_name(path),
                      .given = input_name(walker->given),
                      .path = path,
                      .is_found = is_found,
                      .is_on_disk = is_on_disk,
                      .written_us = is_on_disk ? status.st_mtime * G_USEC_PER_SEC : INT64_MAX};
    g_autoptr(GError) trouble = NULL;
    if (exists && S_ISDIR(status.st_mode)) {
        walk_folder(walker, path, &status, &trouble);
    } else if (is_found && !is_wanted(walker->walk, path)) {
        return;
    } else if (is_found && exists && !is_on_disk) {
        text_list_add(walker->walk->warnings, "%s is not a plain file, and was not read", path);
    } else {
        read_and_visit(walker, file, &trouble);
    }
    if (trouble != NULL) {
        visit(walker, file, NULL, trouble);
    }
}

void input_walk(const InputWalk *walk, char *const *paths)
{
    for (char *const *path = paths; *path != NULL; path++) {
        g_autoptr(GHashTable) folders =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

        /* A shell's "*" names the mappings beside the results too. */
        if (!g_str_has_suffix(*path, MAPPING_SUFFIX)) {
            walk_path(&(Walker){.walk = walk, .given = *path, .folders = folders}, *path);
        }
    }
}

static void keep_mapping(void *mappings, const InputFile *file)
{
    if (file->member != NULL && file->content != NULL) {
        g_hash_table_insert(mappings, g_strdup(file->member),
                            g_string_new_len(file->content->str, (gssize)file->content->len));
    }
}

static void free_content(void *content)
{
    g_string_free(content, TRUE);
}

/* A mapping may be packed after its table, so the archive is gone through a second time. */
const GString *input_mappings_find(InputMappings *packed, const InputFile *file, const char *member)
{
    if (!file->is_on_disk) {
        return NULL;
    }
    if (g_strcmp0(packed->archive, file->path) != 0) {
        input_mappings_clear(packed);
        packed->archive = g_strdup(file->path);
        packed->contents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_content);
        InputWalk walk = {.wants_mappings = true, .visit = keep_mapping, .data = packed->contents};
        input_walk(&walk, (char *[]){packed->archive, NULL});
    }
    return g_hash_table_lookup(packed->contents, member);
}

void input_mappings_clear(InputMappings *packed)
{
    g_clear_pointer(&packed->archive, g_free);
    g_clear_pointer(&packed->contents, g_hash_table_unref);
}
