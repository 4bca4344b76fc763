/* The project's one error domain, and what each code means over HTTP and on exit. */
#ifndef GEMMWATCH_ERROR_H
#define GEMMWATCH_ERROR_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
    ERROR_INVALID_INPUT,
    ERROR_UNAUTHORIZED,
    ERROR_FORBIDDEN,
    ERROR_NOT_FOUND,
    ERROR_METHOD_NOT_ALLOWED,
    ERROR_CONFLICT,
    ERROR_TOO_LARGE,
    ERROR_UNSUPPORTED_ENCODING,
    ERROR_UNAVAILABLE,
    ERROR_INTERNAL,
} ErrorCode;

typedef enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_INCONCLUSIVE = 3,
    STATUS_UNAVAILABLE = 4,
} ExitStatus;

#define GEMMWATCH_ERROR (error_quark())
GQuark error_quark(void);

void error_set(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* These evaluate to false, so that a failing function can end with `return error_invalid(...)`. */
#define error_fail(error, code, ...) (error_set(error, code, __VA_ARGS__), false)
#define error_invalid(error, ...) error_fail(error, ERROR_INVALID_INPUT, __VA_ARGS__)
#define error_prefix(error, ...) (g_prefix_error(error, __VA_ARGS__), false)

/* Of GLib's own errors, bad options and unreadable files are bad input; the rest are internal. */
const char *error_name(const GError *error);
unsigned error_http_status(const GError *error);
ExitStatus error_exit_status(const GError *error);
ErrorCode error_code_for_http_status(long status);

#endif
