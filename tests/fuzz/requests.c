/* What the server reads of a request before any handler does, and what it then logs. */
#include "fuzz.h"

#include "gemmwatch/error.h"
#include "gemmwatch/gzip.h"
#include "http/exchange.h"
#include "monitor/log.h"

#define TOKEN "gw_0123456789abcdef0123456789abcdef0123456789abcdef"

enum {
    BODY_MAX_BYTES = 2048
};

/* In place of libmicrohttpd's: lines of "Name: value" for headers, and "?name=value" for the query.
 */
struct MHD_Connection {
    GStrv lines;
};

const char *MHD_lookup_connection_value(struct MHD_Connection *connection,
                                        G_GNUC_UNUSED enum MHD_ValueKind kind, const char *key)
{
    size_t length = strlen(key);
    for (GStrv line = connection->lines; *line != NULL; line++) {
        if (g_ascii_strncasecmp(*line, key, length) == 0 && (*line)[length] == ':') {
            return *line + length + 1 + strspn(*line + length + 1, " ");
        }
    }
    return NULL;
}

int MHD_get_connection_values_n(struct MHD_Connection *connection, enum MHD_ValueKind kind,
                                MHD_KeyValueIteratorN iterator, void *iterator_cls)
{
    enum MHD_Result goes_on = MHD_YES;
    for (GStrv line = connection->lines; goes_on == MHD_YES && *line != NULL; line++) {
        if (**line == '?') {
            g_autofree char *name = g_strndup(*line + 1, strcspn(*line + 1, "="));
            const char *value = strchr(*line, '=') != NULL ? strchr(*line, '=') + 1 : NULL;
            goes_on = iterator(iterator_cls, kind, name, strlen(name), value,
                               value != NULL ? strlen(value) : 0);
        }
    }
    return 0;
}

static const char *const query_names[] = {"suite", "format", NULL};
static const Route routes[] = {
    {.method = HTTP_GET, .path = "/runs", .query_names = query_names},
    {.method = HTTP_GET, .path = "/runs/*/results", .takes_any_query = true},
    {.method = HTTP_DELETE, .path = "/runs/*"},
    {.method = HTTP_POST, .path = "/runs", .max_body_bytes = BODY_MAX_BYTES},
    {.method = HTTP_POST,
     .path = "/import",
     .max_body_bytes = BODY_MAX_BYTES,
     .max_unpacked_bytes = MIB},
    {0},
};

static void *admit(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const Route *route,
                   const Visitor *visitor, char **caller, GError **error)
{
    g_assert_true(visitor->project == NULL || g_utf8_validate(visitor->project, -1, NULL));
    *caller = g_strdup(visitor->bearer_token);
    bool is_admitted =
        g_strcmp0(visitor->bearer_token, "") != 0 || error_invalid(error, "the token is empty");
    return is_admitted ? g_strdup("admitted") : NULL;
}

static void expect_fit_for_a_handler(const Exchange *exchange)
{
    g_assert_true(g_utf8_validate(exchange->request.path_tail, -1, NULL));
    const char *query = fields_json(&exchange->request.query);
    g_assert_true(g_utf8_validate(query, -1, NULL));
    g_assert_cmpuint(exchange->body.bytes->len, <=, exchange->route->max_body_bytes);
    const char *site = exchange_header(exchange, "Sec-Fetch-Site");
    g_assert_true(exchange->route->method == HTTP_GET || g_strcmp0(site, "cross-site") != 0);
}

/* Gives the body as a handler would get it, or NULL if the request is refused. */
static GString *receive(const char *head, const char *bytes, size_t size_bytes)
{
    g_auto(GStrv) lines = g_strsplit(head, "\n", -1);
    g_auto(GStrv) words = g_strsplit(lines[0] != NULL ? lines[0] : "", " ", 2);
    if (g_strv_length(words) < 2) {
        return NULL;
    }
    const HttpService service = {.tables = (const Route *const[]){routes, NULL},
                                 .admit = admit,
                                 .free_request_context = g_free};
    const HttpSettings settings = {.max_connections = 1, .request_timeout_s = 60};
    Site site = {.service = &service,
                 .settings = &settings,
                 .uploads = budget_new("uploads", MIB, 1),
                 .reads = budget_new("reads", MIB, 1),
                 .traffic = traffic_new()};
    struct MHD_Connection connection = {lines + 1};
    Exchange *exchange =
        exchange_new(&site, NULL, &connection, words[0], words[1], MHD_HTTP_VERSION_1_1);
    exchange_receive(exchange, bytes, size_bytes / 2);
    exchange_receive(exchange, bytes + size_bytes / 2, size_bytes - size_bytes / 2);

    GString *body = NULL;
    bool is_read = exchange->error == NULL && body_finish(&exchange->body, &exchange->error);
    if (expect_outcome(is_read, &exchange->error)) {
        expect_fit_for_a_handler(exchange);
        body = g_steal_pointer(&exchange->body.bytes);
    }
    exchange_end(exchange);
    g_assert_cmpuint(budget_usage(site.uploads).used_bytes, ==, 0);
    g_assert_cmpuint(budget_usage(site.reads).used_bytes, ==, 0);
    budget_free(site.uploads);
    budget_free(site.reads);
    traffic_free(site.traffic);
    return body;
}

/* "METHOD PATH", the connection's lines, an empty line and the body. */
void fuzz_request(const Input *input)
{
    const char *gap = strstr(input->text, "\n\n");
    size_t head_bytes = gap != NULL ? (size_t)(gap - input->text) + 2 : strlen(input->text);
    g_autofree char *head = g_strndup(input->text, head_bytes);
    G_GNUC_UNUSED g_autoptr(GString) body =
        receive(head, input->bytes + head_bytes, input->size_bytes - head_bytes);
}

/* Packed in two members, it arrives whole if it is within the limit. Cut or damaged, never changed.
 */
void fuzz_body(const Input *input)
{
    static const char head[] = "POST /runs";
    g_autoptr(GString) plain = g_string_new_len(input->bytes, (gssize)input->size_bytes);
    size_t half_bytes = plain->len / 2;
    g_autoptr(GString) packed = gzip_pack(plain->str, half_bytes, 1);
    size_t first_bytes = packed->len;
    g_autoptr(GString) second = gzip_pack(plain->str + half_bytes, plain->len - half_bytes, 9);
    g_string_append_len(packed, second->str, (gssize)second->len);

    g_autoptr(GString) whole = receive(head, packed->str, packed->len);
    g_assert_true((whole != NULL) == (MAX(plain->len, packed->len) <= BODY_MAX_BYTES));
    g_assert_true(whole == NULL || g_string_equal(whole, plain));

    /* Without its first two bytes it is not gzip, and one member is a whole file. */
    size_t position = 2 + g_str_hash(input->text) % (packed->len - 2);
    g_autoptr(GString) cut = receive(head, packed->str, position);
    g_assert_true(cut == NULL || position == first_bytes);
    packed->str[position] = plain->str[0];
    g_autoptr(GString) damaged = receive(head, packed->str, packed->len);
    g_assert_true(damaged == NULL || g_string_equal(damaged, plain));
}

/* Wherever a token stands in a line, it is masked. It goes in place of the first "$". */
void fuzz_log(const Input *input)
{
    g_autoptr(GString) line = g_string_new(input->text);
    g_string_replace(line, "$", TOKEN, 1);
    g_autofree char *masked = log_without_secrets(line->str);
    g_assert_true(g_utf8_validate(masked, -1, NULL));
    g_assert_null(strstr(masked, TOKEN));
    g_assert_null(strchr(masked, '\n'));
}

/* There is no connection, so no peer to time or cut off. */

bool peer_is_loopback(G_GNUC_UNUSED const Peer *peer)
{
    return true;
}

bool peer_is_service(G_GNUC_UNUSED const Peer *peer)
{
    return false;
}

bool peer_is_over_limit(G_GNUC_UNUSED const Peer *peer)
{
    return false;
}

bool peer_was_cut(G_GNUC_UNUSED Peer *peer)
{
    return false;
}

const char *peer_address(G_GNUC_UNUSED const Peer *peer)
{
    return "";
}

void peer_end_request(G_GNUC_UNUSED Peer *peer)
{
}
