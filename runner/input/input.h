/* The files that a user's paths stand for: plain ones, those in folders, and archives' members. */
#ifndef RUNNER_INPUT_INPUT_H
#define RUNNER_INPUT_INPUT_H

#include "gemmwatch/trace.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define MAPPING_SUFFIX ".mapping.json"

/* It lasts as long as the visit. */
typedef struct {
    const char *name;   /* for messages */
    const char *given;  /* the same for the path that the user gave: it, or its folder or archive */
    const char *path;   /* its own, or its archive's; "-" is standard input */
    const char *member; /* its name in the archive, or NULL */
    bool is_found;      /* in a folder or an archive, and not named by the user */
    bool is_on_disk;    /* so it can be read again, unlike a pipe */
    int64_t written_us; /* INT64_MAX if that is not known */
    const GString *content; /* of a trace, only its start */
    Trace *trace;           /* NULL unless it is one */
    const GError *trouble;  /* in place of the content; its message leaves out the name */
} InputFile;

typedef struct {
    char *const *includes; /* globs, one of which a found file must match; NULL takes all */
    bool wants_mappings;   /* in place of all other files */
    void (*visit)(void *data, const InputFile *file);
    void *data;
    GPtrArray *warnings; /* strings, about what has no content to read, such as a socket */
} InputWalk;

/*
 * Visits each file in turn: a folder's in the order of their names, and a tar archive's as they
 * were packed. Hidden files and mappings are passed over. What cannot be read is visited with
 * `trouble`, and so is a folder or an archive in which nothing was found. Nothing is written to
 * disk.
 */
void input_walk(const InputWalk *walk, char *const *paths);

/* The mappings in the archive that was last asked about. */
typedef struct {
    char *archive;
    GHashTable *contents;
} InputMappings;

/* The content of a mapping in the same archive as `file`, or NULL. */
const GString *input_mappings_find(InputMappings *packed, const InputFile *file,
                                   const char *member);
void input_mappings_clear(InputMappings *packed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(InputMappings, input_mappings_clear)

/* The whole of one file. The error leaves out its name, which input_name gives. */
GString *input_read(const char *path, GError **error);

/* The same, but of a trace it gives only the start, and sets `trace`. */
GString *input_read_results(const char *path, Trace **trace, GError **error);
const char *input_name(const char *path);

#endif
