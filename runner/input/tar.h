/* The members of a tar archive, read in memory one at a time. */
#ifndef RUNNER_INPUT_TAR_H
#define RUNNER_INPUT_TAR_H

#include "gemmwatch/trace.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum {
    TAR_HEADER_BYTES = 512
};

typedef struct {
    const char *name; /* lasts until the next member */
    int64_t written_us;
    bool has_content; /* a link or a device has none */
} TarMember;

typedef struct Tar Tar;

/* Whether a file that starts so is an archive, plain or gzipped. */
bool tar_is_archive(const GString *start);

/*
 * The archive is `start`, and then what is left of `rest`; it borrows both. A gzipped one must be
 * wholly in `start`, so that its checksum is tested before any member is believed.
 */
Tar *tar_open(const GString *start, FILE *rest, GError **error);
void tar_free(Tar *tar);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tar, tar_free)

/* False at the end, with an error if the archive is damaged or cut off. Folders are left out. */
bool tar_next(Tar *tar, TarMember *member, GError **error);

/* The member's content. Of a trace it gives only the start, and sets `trace`. */
GString *tar_read(Tar *tar, Trace **trace, GError **error);

#endif
