/* The files of static/. Every page is index.html, whose script reads the path. */
#include "handlers.h"

#include "gemmwatch/embedded.h"
#include "gemmwatch/gzip.h"
#include "lock.h"

#include <string.h>

#define IMPORT_MAP_START "<script type=\"importmap\">"
#define EDITION_MARK '@'

enum {
    GZIP_LEVEL = 6,
    EDITION_DIGITS = 12,
};

extern const EmbeddedFile embedded_static[];

static const struct {
    const char *suffix;
    const char *content_type;
} content_types[] = {
    {".html", "text/html; charset=utf-8"}, {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},   {".svg", "image/svg+xml"},
    {".json", "application/json"},         {"", "text/plain; charset=utf-8"},
};

/* What is worked out at a file's first request, and kept. */
typedef struct {
    const char *content_type;
    char *tag;
    GString *packed;
} Asset;

static Asset *asset_new(const EmbeddedFile *file)
{
    size_t type = 0;
    while (!g_str_has_suffix(file->name, content_types[type].suffix)) {
        type++;
    }
    g_autofree char *hash =
        g_compute_checksum_for_string(G_CHECKSUM_MD5, file->data, (gssize)file->size_bytes);
    Asset *asset = g_new(Asset, 1);

    /* The tag is weak, because it stands for the packed form too. */
    *asset = (Asset){content_types[type].content_type, g_strdup_printf("W/\"%s\"", hash),
                     gzip_pack(file->data, file->size_bytes, GZIP_LEVEL)};
    return asset;
}

static const Asset *asset_of(const EmbeddedFile *file)
{
    static GMutex mutex;
    static GHashTable *assets;
    LOCK_FOR_BLOCK(&mutex);
    if (assets == NULL) {
        assets = g_hash_table_new(NULL, NULL);
    }
    if (!g_hash_table_contains(assets, file)) {
        g_hash_table_insert(assets, (gpointer)file, asset_new(file));
    }
    return g_hash_table_lookup(assets, file);
}

static void respond_with_file(const HttpRequest *request, const EmbeddedFile *file,
                              HttpResponse *response)
{
    const Asset *asset = asset_of(file);
    response->content_type = asset->content_type;
    fields_set_text(&response->headers, "ETag", asset->tag);
    if (request->if_none_match != NULL &&
        strstr(request->if_none_match, asset->tag + strlen("W/")) != NULL) {
        response->status = HTTP_NOT_MODIFIED;
    } else if (request->accepts_gzip) {
        fields_set_text(&response->headers, "Content-Encoding", "gzip");
        g_string_append_len(response->body, asset->packed->str, (gssize)asset->packed->len);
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

/*
 * The page asks for its files in a directory named for their content, so a browser may keep them
 * without asking again, and still sees an upgrade at once.
 */
typedef struct {
    char *directory; /* under /static/ */
    EmbeddedFile page;
    char *policy;
} Edition;

static gpointer edition_new(G_GNUC_UNUSED gpointer data)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    for (const EmbeddedFile *file = embedded_static; file->name != NULL; file++) {
        g_checksum_update(checksum, (const guchar *)file->name, -1);
        g_checksum_update(checksum, (const guchar *)file->data, (gssize)file->size_bytes + 1);
    }
    Edition *edition = g_new(Edition, 1);
    edition->directory =
        g_strdup_printf("%c%.*s/", EDITION_MARK, EDITION_DIGITS, g_checksum_get_string(checksum));

    edition->page = *embedded_find(embedded_static, "index.html");
    GString *text = g_string_new(edition->page.data);
    g_autofree char *prefix = g_strconcat("/static/", edition->directory, NULL);
    g_string_replace(text, "/static/", prefix, 0);
    edition->page.size_bytes = text->len;
    edition->page.data = g_string_free(text, FALSE);
    edition->policy = content_security_policy(edition->page.data);
    return edition;
}

static const Edition *this_edition(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, edition_new, NULL);
}

bool dashboard_page(const HttpRequest *request, HttpResponse *response,
                    G_GNUC_UNUSED GError **error)
{
    const Edition *edition = this_edition();
    fields_set_text(&response->headers, "Content-Security-Policy", edition->policy);
    respond_with_file(request, &edition->page, response);
    return true;
}

bool dashboard_asset(const HttpRequest *request, HttpResponse *response, GError **error)
{
    /* During an upgrade, another server's page may ask. It gets ours, but must not keep it. */
    const char *path = request->path_tail;
    const char *slash = strchr(path, '/');
    const char *name = path[0] == EDITION_MARK && slash != NULL ? slash + 1 : path;
    const EmbeddedFile *file = embedded_find(embedded_static, name);
    if (file == NULL || g_str_has_suffix(file->name, ".html")) {
        return error_fail(error, ERROR_NOT_FOUND, "the dashboard has no such file");
    }
    if (g_str_has_prefix(path, this_edition()->directory)) {
        fields_set_text(&response->headers, "Cache-Control", "max-age=31536000, immutable");
    }
    respond_with_file(request, file, response);
    return true;
}

bool openapi_get(const HttpRequest *request, HttpResponse *response, G_GNUC_UNUSED GError **error)
{
    respond_with_file(request, embedded_find(embedded_static, "openapi.json"), response);
    return true;
}
