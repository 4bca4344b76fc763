#include "exchange.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <string.h>

#define BEARER_PREFIX "Bearer "
#define MIB ((size_t)1024 * 1024)

/* Most clients cannot read an answer until they have sent everything, so a refused body is read. */
#define DISCARDED_BODY_MAX_BYTES (1024 * MIB)

struct Exchange {
    struct MHD_Connection *connection;
    char *method;
    char *path;
    char *path_tail;
    const Route *route;
    HttpRequest request;
    HttpResponse response;
    size_t received_bytes;
    GError *error;
};

static const char *const method_names[] = {"GET", "POST", "PUT", "PATCH", "DELETE"};

static const char *header(const Exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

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
            if (tail != NULL && g_str_equal(method_names[route->method], method)) {
                exchange->route = route;
                exchange->path_tail = g_steal_pointer(&tail);
                exchange->request.path_tail = exchange->path_tail;
                return true;
            }
            if (tail != NULL) {
                g_ptr_array_add(allowed, (char *)method_names[route->method]);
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
    if (route->takes_any_query ||
        (route->query_names && g_strv_contains(route->query_names, name))) {
        return true;
    }
    g_autofree char *known =
        route->query_names ? g_strjoinv(", ", (char **)route->query_names) : NULL;
    return error_invalid(error, "unknown query parameter \"%s\"; this route takes %s", excerpt,
                         known != NULL ? known : "none");
}

static enum MHD_Result read_query_pair(void *data, G_GNUC_UNUSED enum MHD_ValueKind kind,
                                       const char *name, size_t name_bytes, const char *value,
                                       size_t value_bytes)
{
    Exchange *exchange = data;
    if (!g_utf8_validate_len(name, name_bytes, NULL) ||
        (value != NULL && !g_utf8_validate_len(value, value_bytes, NULL))) {
        error_set(&exchange->error, ERROR_INVALID_INPUT, "the query must be UTF-8, without %%00");
        return MHD_NO;
    }
    if (name_bytes > 0 && !check_query_name(exchange, name, &exchange->error)) {
        return MHD_NO;
    }
    if (value_bytes > 0) {
        fields_set_text(&exchange->request.query, name, value);
    }
    return MHD_YES;
}

static char *bearer_token(const Exchange *exchange)
{
    const char *value = header(exchange, MHD_HTTP_HEADER_AUTHORIZATION);
    if (value == NULL || g_ascii_strncasecmp(value, BEARER_PREFIX, strlen(BEARER_PREFIX)) != 0) {
        return NULL;
    }
    return g_strstrip(g_strdup(value + strlen(BEARER_PREFIX)));
}

static void check_size(Exchange *exchange, guint64 size_bytes)
{
    if (exchange->error != NULL || size_bytes <= exchange->route->max_body_bytes) {
        return;
    }
    if (exchange->route->max_body_bytes == 0) {
        error_set(&exchange->error, ERROR_INVALID_INPUT, "this route takes no body");
    } else {
        error_set(&exchange->error, ERROR_TOO_LARGE,
                  "the body is over this route's limit of %zu MiB; send it in parts",
                  exchange->route->max_body_bytes / MIB);
    }
}

Exchange *exchange_new(const HttpService *service, struct MHD_Connection *connection,
                       const char *method, const char *path)
{
    Exchange *exchange = g_new0(Exchange, 1);
    exchange->connection = connection;
    exchange->method = g_utf8_make_valid(method, -1);
    exchange->path = g_utf8_make_valid(path, -1);
    exchange->request.context = service->context;
    exchange->request.if_none_match = header(exchange, MHD_HTTP_HEADER_IF_NONE_MATCH);
    exchange->request.body = g_string_new(NULL);
    exchange->response.status = HTTP_OK;
    exchange->response.body = g_string_new(NULL);

    g_autofree char *token = bearer_token(exchange);
    if (find_route(exchange, service->tables, &exchange->error) &&
        service->authorise(service->context, exchange->route->scope, token, &exchange->error)) {
        MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, read_query_pair, exchange);
        const char *length = header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH);
        check_size(exchange, length != NULL ? g_ascii_strtoull(length, NULL, 10) : 0);
    }
    return exchange;
}

void exchange_free(Exchange *exchange)
{
    g_free(exchange->method);
    g_free(exchange->path);
    g_free(exchange->path_tail);
    fields_clear(&exchange->request.query);
    g_string_free(exchange->request.body, TRUE);
    g_string_free(exchange->response.body, TRUE);
    fields_clear(&exchange->response.headers);
    g_clear_error(&exchange->error);
    g_free(exchange);
}

bool exchange_can_refuse_early(const Exchange *exchange)
{
    return exchange->error != NULL && header(exchange, MHD_HTTP_HEADER_EXPECT) != NULL;
}

bool exchange_receive(Exchange *exchange, const char *bytes, size_t size_bytes)
{
    exchange->received_bytes += size_bytes;
    check_size(exchange, exchange->received_bytes);
    if (exchange->error == NULL) {
        g_string_append_len(exchange->request.body, bytes, (gssize)size_bytes);
    }
    return exchange->received_bytes <= DISCARDED_BODY_MAX_BYTES;
}

void http_respond_json(HttpResponse *response, unsigned status, const cJSON *json)
{
    g_autofree char *text = json_print(json);
    response->status = status;
    response->content_type = "application/json";
    g_string_assign(response->body, text);
    g_string_append_c(response->body, '\n');
}

static void respond_with_error(Exchange *exchange)
{
    const GError *error = exchange->error;
    unsigned status = error_http_status(error);
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON *details = cJSON_AddObjectToObject(json, "error");
    cJSON_AddStringToObject(details, "code", error_name(error));
    cJSON_AddStringToObject(details, "message", message);
    http_respond_json(&exchange->response, status, json);

    Fields *headers = &exchange->response.headers;
    if (status == MHD_HTTP_UNAUTHORIZED) {
        fields_set_text(headers, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    } else if (status == MHD_HTTP_SERVICE_UNAVAILABLE) {
        fields_set_text(headers, MHD_HTTP_HEADER_RETRY_AFTER, "2");
    }
    if (status >= MHD_HTTP_INTERNAL_SERVER_ERROR) {
        g_autofree char *line =
            g_strdup_printf("%s %s: %s", exchange->method, exchange->path, message);
        g_autofree char *printable = text_printable(line);
        g_printerr("gemmwatchd: %s\n", printable);
    }
}

enum MHD_Result exchange_answer(Exchange *exchange)
{
    HttpResponse *response = &exchange->response;
    if (exchange->error != NULL ||
        !exchange->route->handle(&exchange->request, response, &exchange->error)) {
        respond_with_error(exchange);
    }

    /* The exchange is freed only after the answer has been sent. */
    struct MHD_Response *answer = MHD_create_response_from_buffer(
        response->body->len, response->body->str, MHD_RESPMEM_PERSISTENT);
    if (response->content_type != NULL) {
        MHD_add_response_header(answer, MHD_HTTP_HEADER_CONTENT_TYPE, response->content_type);
    }
    MHD_add_response_header(answer, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(answer, MHD_HTTP_HEADER_CACHE_CONTROL, "no-cache");
    for (size_t i = 0; i < response->headers.count; i++) {
        MHD_add_response_header(answer, response->headers.items[i].name,
                                response->headers.items[i].text);
    }
    enum MHD_Result outcome = MHD_queue_response(exchange->connection, response->status, answer);
    MHD_destroy_response(answer);
    return outcome;
}
