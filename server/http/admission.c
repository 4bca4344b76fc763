/* What is checked before a request's body is read. */
#include "exchange.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <string.h>

#define BEARER_PREFIX "Bearer "
#define PROJECT_PARAMETER "project"

typedef struct {
    Exchange *exchange;
    GError *error;
} QueryReader;

const char *const http_method_names[] = {"GET", "POST", "PUT", "PATCH", "DELETE"};

/* What the route's "*" stands for, "" if it has none, or NULL if the path is not the route's. */
static char *match_path(const char *pattern, const char *path)
{
    size_t before_length = strcspn(pattern, "*");
    if (pattern[before_length] == '\0') {
        return g_str_equal(pattern, path) ? g_strdup("") : NULL;
    }
    const char *after = pattern + before_length + 1;
    size_t fixed_length = before_length + strlen(after);
    bool matches = strlen(path) > fixed_length && strncmp(pattern, path, before_length) == 0 &&
                   g_str_has_suffix(path, after);
    return matches ? g_strndup(path + before_length, strlen(path) - fixed_length) : NULL;
}

static bool find_route(Exchange *exchange, const Route *const *tables, GError **error)
{
    const char *method = g_str_equal(exchange->method, "HEAD") ? "GET" : exchange->method;
    g_autoptr(GPtrArray) allowed = g_ptr_array_new();
    for (const Route *const *table = tables; *table != NULL; table++) {
        for (const Route *route = *table; route->path != NULL; route++) {
            g_autofree char *tail = match_path(route->path, exchange->path);
            if (tail != NULL && g_str_equal(http_method_names[route->method], method)) {
                exchange->route = route;
                exchange->path_tail = g_steal_pointer(&tail);
                exchange->request.path_tail = exchange->path_tail;
                return true;
            }
            if (tail != NULL) {
                g_ptr_array_add(allowed, (char *)http_method_names[route->method]);
            }
        }
    }
    g_autofree char *excerpt = text_excerpt(exchange->path);
    if (allowed->len == 0) {
        return error_fail(error, ERROR_NOT_FOUND, "there is nothing at %s", excerpt);
    }
    g_autofree char *methods = text_list_join(allowed, ", ");
    fields_set_text(&exchange->response.headers, MHD_HTTP_HEADER_ALLOW, methods);
    return error_fail(error, ERROR_METHOD_NOT_ALLOWED, "%s takes %s", excerpt, methods);
}

static bool check_query_name(const Exchange *exchange, const char *name, GError **error)
{
    const Route *route = exchange->route;
    g_autofree char *excerpt = text_excerpt(name);
    if (fields_find(&exchange->request.query, name) != NULL) {
        return error_invalid(error, "%s: is in the query twice; give it once", excerpt);
    }
    if (route->takes_any_query || g_str_equal(name, PROJECT_PARAMETER) ||
        (route->query_names && g_strv_contains(route->query_names, name))) {
        return true;
    }
    g_autofree char *known =
        route->query_names ? g_strjoinv(", ", (char **)route->query_names) : NULL;
    return error_invalid(error, "unknown query parameter \"%s\"; this route takes %s", excerpt,
                         known != NULL ? known : "none");
}

/* It reads on after a mistake, since the project decides whether the caller may hear of one. */
static enum MHD_Result read_query_pair(void *data, G_GNUC_UNUSED enum MHD_ValueKind kind,
                                       const char *name, size_t name_bytes, const char *value,
                                       size_t value_bytes)
{
    QueryReader *reader = data;
    Exchange *exchange = reader->exchange;
    GError **error = reader->error == NULL ? &reader->error : NULL;
    if (!g_utf8_validate_len(name, name_bytes, NULL) ||
        (value != NULL && !g_utf8_validate_len(value, value_bytes, NULL))) {
        error_set(error, ERROR_INVALID_INPUT, "the query must be UTF-8, without %%00");
    } else if ((name_bytes == 0 || check_query_name(exchange, name, error)) &&
               (value_bytes > 0 || g_str_equal(name, PROJECT_PARAMETER))) {
        fields_set_text(&exchange->request.query, name, value != NULL ? value : "");
    }
    return MHD_YES;
}

static char *bearer_token(const Exchange *exchange)
{
    const char *value = exchange_header(exchange, MHD_HTTP_HEADER_AUTHORIZATION);
    if (value == NULL || g_ascii_strncasecmp(value, BEARER_PREFIX, strlen(BEARER_PREFIX)) != 0) {
        return NULL;
    }
    return g_strstrip(g_strdup(value + strlen(BEARER_PREFIX)));
}

/* A health check that failed here would have a busy server restarted. */
static bool check_room(const Exchange *exchange, GError **error)
{
    return !peer_is_over_limit(exchange->peer) || exchange->route->scope == SCOPE_PUBLIC ||
           error_fail(error, ERROR_UNAVAILABLE,
                      "the server has its --max-connections of %d open; try again",
                      exchange->site->settings->max_connections);
}

/*
 * Browsers send Sec-Fetch-Site only over TLS or to localhost. Elsewhere Origin has to do, but a
 * proxy may have rewritten Host; so the dashboard adds a header that no other site's page could.
 */
static bool is_from_another_site(const Exchange *exchange)
{
    const char *site = exchange_header(exchange, "Sec-Fetch-Site");
    if (site != NULL) {
        return !g_str_equal(site, "same-origin") && !g_str_equal(site, "none");
    }
    const char *origin = exchange_header(exchange, MHD_HTTP_HEADER_ORIGIN);
    if (origin == NULL || exchange_header(exchange, "X-Requested-With") != NULL) {
        return false;
    }
    const char *scheme_end = strstr(origin, "://");
    const char *host = exchange_header(exchange, MHD_HTTP_HEADER_HOST);
    return scheme_end == NULL || host == NULL ||
           g_ascii_strcasecmp(scheme_end + strlen("://"), host) != 0;
}

/* Such a page has no token of its own, but a proxy that signs people in may add one to it. */
static bool check_origin(const Exchange *exchange, GError **error)
{
    return exchange->route->method == HTTP_GET || !is_from_another_site(exchange) ||
           error_fail(error, ERROR_FORBIDDEN,
                      "another site's page may not write here; use this server's own dashboard, "
                      "or a program that sends no Origin");
}

static bool ask_service(Exchange *exchange, GError **error)
{
    const HttpService *service = exchange->site->service;
    g_autofree char *token = bearer_token(exchange);
    Visitor visitor = {.bearer_token = token,
                       .project = fields_text(&exchange->request.query, PROJECT_PARAMETER)};
    exchange_identify(exchange, &visitor);
    exchange->request.context =
        service->admit(service->context, exchange->route, &visitor, &exchange->caller, error);
    fields_remove(&exchange->request.query, PROJECT_PARAMETER);
    return exchange->request.context != NULL;
}

bool exchange_admit(Exchange *exchange, GError **error)
{
    if (!find_route(exchange, exchange->site->service->tables, error) ||
        !check_room(exchange, error) || !check_origin(exchange, error)) {
        return false;
    }
    exchange->body.route = exchange->route;
    if (exchange->route->scope == SCOPE_READ) {
        exchange->body.budget = exchange->site->reads;
    }
    QueryReader reader = {.exchange = exchange};
    MHD_get_connection_values_n(exchange->connection, MHD_GET_ARGUMENT_KIND, read_query_pair,
                                &reader);
    g_autoptr(GError) mistake = reader.error;
    if (!ask_service(exchange, error)) {
        return false;
    }
    if (mistake != NULL) {
        g_propagate_error(error, g_steal_pointer(&mistake));
        return false;
    }
    return body_check_declared(&exchange->body, exchange->declared_bytes,
                               exchange_header(exchange, MHD_HTTP_HEADER_CONTENT_ENCODING), error);
}
