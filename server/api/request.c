#include "handlers.h"

#include <string.h>

/* Decoded like a file, because that is what `curl --data-binary @run.json` sends. */
cJSON *request_json(const HttpRequest *request, GPtrArray *warnings, GError **error)
{
    g_autofree char *text = text_decode(request->body->str, request->body->len, warnings, error);
    return text != NULL ? json_parse(text, strlen(text), error) : NULL;
}
