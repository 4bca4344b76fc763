/* The files of static/. Every page is index.html, whose script reads the path. */
#include "handlers.h"

#include "gemmwatch/embedded.h"

#include <string.h>

#define IMPORT_MAP_START "<script type=\"importmap\">"

extern const EmbeddedFile embedded_static[];

static const struct {
    const char *suffix;
    const char *content_type;
} content_types[] = {
    {".html", "text/html; charset=utf-8"}, {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},   {".svg", "image/svg+xml"},
    {"", "text/plain; charset=utf-8"},
};

static void respond_with_file(const HttpRequest *request, const EmbeddedFile *file,
                              HttpResponse *response)
{
    size_t type = 0;
    while (!g_str_has_suffix(file->name, content_types[type].suffix)) {
        type++;
    }
    response->content_type = content_types[type].content_type;

    g_autofree char *hash =
        g_compute_checksum_for_string(G_CHECKSUM_MD5, file->data, (gssize)file->size_bytes);
    g_autofree char *tag = g_strdup_printf("\"%s\"", hash);
    fields_set_text(&response->headers, "ETag", tag);
    if (g_strcmp0(request->if_none_match, tag) == 0) {
        response->status = HTTP_NOT_MODIFIED;
    } else {
        g_string_append_len(response->body, file->data, (gssize)file->size_bytes);
    }
}

/* An import map has to be inline, so the policy admits that one script by its hash. */
static char *content_security_policy(const char *page)
{
    const char *start = strstr(page, IMPORT_MAP_START) + strlen(IMPORT_MAP_START);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)start, strstr(start, "</script>") - start);
    guint8 digest[32];
    gsize digest_bytes = sizeof digest;
    g_checksum_get_digest(checksum, digest, &digest_bytes);
    g_autofree char *hash = g_base64_encode(digest, digest_bytes);
    return g_strdup_printf("default-src 'self'; script-src 'self' 'sha256-%s'; object-src 'none'; "
                           "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
                           hash);
}

bool dashboard_page(const HttpRequest *request, HttpResponse *response,
                    G_GNUC_UNUSED GError **error)
{
    const EmbeddedFile *page = embedded_find(embedded_static, "index.html");
    g_autofree char *policy = content_security_policy(page->data);
    fields_set_text(&response->headers, "Content-Security-Policy", policy);
    respond_with_file(request, page, response);
    return true;
}

bool dashboard_asset(const HttpRequest *request, HttpResponse *response, GError **error)
{
    const EmbeddedFile *file = embedded_find(embedded_static, request->path_tail);
    if (file == NULL || g_str_has_suffix(file->name, ".html")) {
        return error_fail(error, ERROR_NOT_FOUND, "the dashboard has no such file");
    }
    respond_with_file(request, file, response);
    return true;
}
