/* Replaces secrets in text by three stars. A finished mask may be shared among threads. */
#ifndef RUNNER_PROCESS_MASK_H
#define RUNNER_PROCESS_MASK_H

#include <glib.h>

typedef struct Mask Mask;

/* Even an empty one hides what looks like a gemmwatch token, and a URL's user and password. */
Mask *mask_new(void);
void mask_free(Mask *mask);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mask, mask_free)

/*
 * Hides each of its lines and any 12 bytes of one, also as written in a URL, JSON, base64 or hex.
 * Fewer than four bytes cannot be told from other text, and are left alone.
 */
void mask_add(Mask *mask, const char *secret);

/* Hides the value only where it follows its name, as in a listing of the environment. */
void mask_add_variable(Mask *mask, const char *name, const char *value);

/* Adds the user and password of each URL in the text. */
void mask_add_credentials(Mask *mask, const char *text);

/* Gives valid UTF-8. Text that had a secret is also tidied. */
char *mask_text(const Mask *mask, const char *text);

/*
 * Appends to `out` the lines that these bytes complete, masked unless `mask` is NULL. The rest
 * waits in `pending`, so the result is the same however a stream is cut into chunks. Only the end
 * of a line of over 64 KiB is kept.
 */
void mask_feed(const Mask *mask, GString *pending, const char *bytes, size_t size_bytes,
               GString *out);

/* The same for what is pending at the end of the stream. */
void mask_flush(const Mask *mask, GString *pending, GString *out);

#endif
