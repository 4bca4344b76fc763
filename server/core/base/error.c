#include "gemmwatch/error.h"

enum {
    HTTP_REQUEST_TIMEOUT = 408,
    HTTP_TOO_MANY_REQUESTS = 429,
};

typedef struct {
    const char *name;
    unsigned http_status;
    ExitStatus exit_status;
} ErrorMeaning;

static const ErrorMeaning meanings[] = {
    [ERROR_INVALID_INPUT] = {"invalid_input", 400, STATUS_BAD_INPUT},
    [ERROR_UNAUTHORIZED] = {"unauthorized", 401, STATUS_BAD_INPUT},
    [ERROR_FORBIDDEN] = {"forbidden", 403, STATUS_BAD_INPUT},
    [ERROR_NOT_FOUND] = {"not_found", 404, STATUS_BAD_INPUT},
    [ERROR_METHOD_NOT_ALLOWED] = {"method_not_allowed", 405, STATUS_BAD_INPUT},
    [ERROR_CONFLICT] = {"conflict", 409, STATUS_BAD_INPUT},
    [ERROR_TOO_LARGE] = {"too_large", 413, STATUS_BAD_INPUT},
    [ERROR_UNSUPPORTED_ENCODING] = {"unsupported_encoding", 415, STATUS_BAD_INPUT},
    [ERROR_UNAVAILABLE] = {"unavailable", 503, STATUS_UNAVAILABLE},
    [ERROR_INTERNAL] = {"internal", 500, STATUS_UNAVAILABLE},
};

GQuark error_quark(void)
{
    return g_quark_from_static_string("gemmwatch-error");
}

void error_set(GError **error, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(GEMMWATCH_ERROR, (int)code, format, arguments));
    va_end(arguments);
}

static const ErrorMeaning *meaning_of(const GError *error)
{
    if (error->domain == GEMMWATCH_ERROR) {
        return &meanings[error->code];
    }
    bool is_users_doing = error->domain == G_OPTION_ERROR || error->domain == G_FILE_ERROR;
    return &meanings[is_users_doing ? ERROR_INVALID_INPUT : ERROR_INTERNAL];
}

const char *error_name(const GError *error)
{
    return meaning_of(error)->name;
}

unsigned error_http_status(const GError *error)
{
    return meaning_of(error)->http_status;
}

ExitStatus error_exit_status(const GError *error)
{
    return meaning_of(error)->exit_status;
}

ErrorCode error_code_for_http_status(long status)
{
    for (size_t code = 0; code < G_N_ELEMENTS(meanings); code++) {
        if (meanings[code].http_status == status) {
            return (ErrorCode)code;
        }
    }
    bool may_pass = status == HTTP_REQUEST_TIMEOUT || status == HTTP_TOO_MANY_REQUESTS;
    return status / 100 == 4 && !may_pass ? ERROR_INVALID_INPUT : ERROR_UNAVAILABLE;
}
