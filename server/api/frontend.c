#include "frontend.h"

#include "access_flags.h"
#include "flags.h"
#include "gemmwatch/error.h"
#include "gemmwatch/token_file.h"
#include "monitor/log.h"

#include <string.h>

#define LISTEN_DEFAULT "127.0.0.1:8080"
#define MAX_CONNECTIONS_DEFAULT 512
#define REQUEST_TIMEOUT_DEFAULT_S 120
#define REQUEST_MEMORY_DEFAULT_MIB 512

enum {
    LIMIT_MAX = 1000000
};

static const NumberFlag connections_flag = {"--max-connections", "connections", 1, LIMIT_MAX, NULL};
static const NumberFlag memory_flag = {"--request-memory", "MiB", 1, LIMIT_MAX, NULL};
static const NumberFlag timeout_flag = {"--request-timeout", "seconds", 1, LIMIT_MAX, NULL};

struct Frontend {
    char *listen;
    char *certificate_path;
    char *key_path;
    char *connections_text;
    char *memory_text;
    char *timeout_text;
    AccessFlags access;
    HttpSettings settings;

    HttpServer *server;
    Tokens *tokens;
    Api api;
    HttpService service;
};

Frontend *frontend_new(void)
{
    log_install();
    Frontend *frontend = g_new0(Frontend, 1);
    frontend->settings = (HttpSettings){.max_connections = MAX_CONNECTIONS_DEFAULT,
                                        .request_timeout_s = REQUEST_TIMEOUT_DEFAULT_S,
                                        .request_memory_mib = REQUEST_MEMORY_DEFAULT_MIB};
    return frontend;
}

void frontend_free(Frontend *frontend)
{
    g_clear_pointer(&frontend->server, http_free);
    g_clear_pointer(&frontend->api.snapshots, snapshots_free);
    g_clear_pointer(&frontend->tokens, tokens_free);
    access_flags_clear(&frontend->access);
    g_free(frontend->listen);
    g_free(frontend->certificate_path);
    g_free(frontend->key_path);
    g_free(frontend->connections_text);
    g_free(frontend->memory_text);
    g_free(frontend->timeout_text);
    g_free(frontend->settings.tls_certificate);
    g_free(frontend->settings.tls_key);
    g_free(frontend->settings.proof_secret);
    g_free(frontend);
}

static gboolean choose_log_format(G_GNUC_UNUSED const char *option, const char *name,
                                  G_GNUC_UNUSED gpointer data, GError **error)
{
    return log_choose_format(name, error);
}

void frontend_add_options(Frontend *frontend, GOptionContext *context)
{
    HttpSettings *settings = &frontend->settings;
    const GOptionEntry entries[] = {
        {"listen", 0, 0, G_OPTION_ARG_STRING, &frontend->listen,
         "Where to listen (default " LISTEN_DEFAULT "; port 0 picks a free one)", "HOST:PORT"},
        {"tls-cert", 0, 0, G_OPTION_ARG_FILENAME, &frontend->certificate_path,
         "Serve HTTPS with this certificate and its chain, in PEM", "FILE"},
        {"tls-key", 0, 0, G_OPTION_ARG_FILENAME, &frontend->key_path,
         "The certificate's private key, in PEM", "FILE"},
        {"log-format", 0, 0, G_OPTION_ARG_CALLBACK, choose_log_format, "text (the default) or json",
         "FORMAT"},
        {"log-requests", 0, 0, G_OPTION_ARG_NONE, &settings->logs_requests,
         "Log every request, and not only those that the server fails", NULL},
        {"max-connections", 0, 0, G_OPTION_ARG_STRING, &frontend->connections_text,
         "The most to serve at once (default " G_STRINGIFY(MAX_CONNECTIONS_DEFAULT) ")", "N"},
        {"request-memory", 0, 0, G_OPTION_ARG_STRING, &frontend->memory_text,
         "What large uploads and reads share (default " G_STRINGIFY(REQUEST_MEMORY_DEFAULT_MIB) ")",
         "MIB"},
        {"request-timeout", 0, 0, G_OPTION_ARG_STRING, &frontend->timeout_text,
         "For a slow client, and for a wait for memory (default " G_STRINGIFY(
             REQUEST_TIMEOUT_DEFAULT_S) ")",
         "SECONDS"},
        {0},
    };
    g_option_context_add_main_entries(context, entries, NULL);
    access_flags_add(&frontend->access, context);
    g_option_context_set_description(
        context, "Writes need a token, and so do reads from another machine or through a proxy.\n"
                 "The first token is GEMMWATCH_ADMIN_TOKEN. Without it, one is made and\n"
                 "saved in ~/.config/gemmwatch/token, where the same user's client finds it.\n"
                 "`gemmwatch token add` makes more.\n");
}

static bool read_pem(const char *flag, const char *path, const char *kind, char **pem,
                     GError **error)
{
    if (!g_file_get_contents(path, pem, NULL, error)) {
        return error_prefix(error, "%s: ", flag);
    }
    g_autofree char *marker_end = g_strconcat(kind, "-----", NULL);
    return strstr(*pem, marker_end) != NULL ||
           error_invalid(error, "%s: %s has no PEM block of type %s", flag, path, kind);
}

static bool read_tls_files(Frontend *frontend, GError **error)
{
    HttpSettings *settings = &frontend->settings;
    if (frontend->certificate_path == NULL || frontend->key_path == NULL) {
        return frontend->certificate_path == frontend->key_path ||
               error_invalid(error, "give both --tls-cert and --tls-key, or neither");
    }
    if (!read_pem("--tls-cert", frontend->certificate_path, "CERTIFICATE",
                  &settings->tls_certificate, error) ||
        !read_pem("--tls-key", frontend->key_path, "PRIVATE KEY", &settings->tls_key, error)) {
        return false;
    }
    return strstr(settings->tls_key, "ENCRYPTED") == NULL ||
           error_invalid(error, "--tls-key: %s has a passphrase; `openssl pkey` removes it",
                         frontend->key_path);
}

/* A token that a person chose might be guessed from its proofs, so it has none unless it is saved.
 */
static char *provable_token(void)
{
    g_autofree char *given = g_strdup(g_getenv("GEMMWATCH_ADMIN_TOKEN"));
    g_autofree char *saved = token_file_read();
    if (given == NULL || g_strstrip(given)[0] == '\0') {
        return g_steal_pointer(&saved);
    }
    return token_is_generated(given) || g_strcmp0(given, saved) == 0 ? g_steal_pointer(&given)
                                                                     : NULL;
}

bool frontend_listen(Frontend *frontend, guint database_connection_count, GError **error)
{
    HttpSettings *settings = &frontend->settings;
    if (!flag_read_number(connections_flag, frontend->connections_text, &settings->max_connections,
                          error) ||
        !flag_read_number(memory_flag, frontend->memory_text, &settings->request_memory_mib,
                          error) ||
        !flag_read_number(timeout_flag, frontend->timeout_text, &settings->request_timeout_s,
                          error) ||
        !read_tls_files(frontend, error) ||
        !access_flags_read(&frontend->access, &frontend->api.openness, error)) {
        return false;
    }
    settings->proxy = frontend->access.proxy;

    /* The two queues of reads then leave half of the connections to everything else. */
    settings->read_turn_count = MAX(database_connection_count / 4, 1);
    frontend->server =
        http_listen(frontend->listen ? frontend->listen : LISTEN_DEFAULT, settings, error);
    frontend->tokens = frontend->server != NULL ? tokens_load(error) : NULL;
    settings->proof_secret = frontend->tokens != NULL ? provable_token() : NULL;
    return frontend->tokens != NULL;
}

Budget *frontend_read_budget(const Frontend *frontend)
{
    return http_read_budget(frontend->server);
}

bool frontend_serve(Frontend *frontend, DbPool *pool, GError **error)
{
    size_t kept_bytes = (size_t)frontend->settings.request_memory_mib * MIB / 2;
    frontend->api = (Api){.pool = pool,
                          .tokens = frontend->tokens,
                          .openness = frontend->api.openness,
                          .server = frontend->server,
                          .snapshots = snapshots_new(kept_bytes),
                          .start_us = g_get_real_time()};
    frontend->service = api_service(&frontend->api);
    if (!http_serve(frontend->server, &frontend->service, error)) {
        return false;
    }
    g_message("listening on %s", http_url(frontend->server));
    return true;
}

void frontend_stop(Frontend *frontend)
{
    http_stop(frontend->server);
}
