#include "client.h"

#include "gemmwatch/core.h"
#include "gemmwatch/error.h"
#include "gemmwatch/report.h"
#include "gemmwatch/text.h"
#include "gemmwatch/token_file.h"
#include "header.h"
#include "own_server.h"
#include "process/process.h"

#include <curl/curl.h>
#include <math.h>
#include <string.h>

#define URL_DEFAULT "http://127.0.0.1:8080"

enum {
    ATTEMPTS = 4,
    FIRST_RETRY_DELAY_US = 250000,
    RETRY_AFTER_MAX_S = 60,
    CONNECT_TIMEOUT_S = 10,
    SILENCE_TIMEOUT_S = 300,
};

/* What a failed attempt says about the next. */
typedef struct {
    bool is_futile;
    curl_off_t after_s;
} Retry;

typedef struct {
    const Call *call;
    CURL *curl;
    Reply *reply;
} Download;

typedef struct curl_slist HeaderList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HeaderList, curl_slist_free_all)

void reply_free(Reply *reply)
{
    g_string_free(reply->body, TRUE);
    g_free(reply->gate);
    g_free(reply);
}

static _Thread_local const char *thread_project;
static _Thread_local const char *thread_token;

void client_act_for(const char *project, const char *token)
{
    thread_project = project;
    thread_token = token;
}

static const char *given_token(void)
{
    return thread_token != NULL ? thread_token : process_variable("GEMMWATCH_TOKEN");
}

char *client_project(void)
{
    const char *chosen =
        thread_project != NULL ? thread_project : process_variable("GEMMWATCH_PROJECT");
    g_autofree char *token = g_strdup(given_token());
    return g_strdup(chosen != NULL || token == NULL ? chosen : token_project(g_strstrip(token)));
}

char *client_url(const char *path, const Fields *query)
{
    const char *base =
        process_variable("GEMMWATCH_URL") ? process_variable("GEMMWATCH_URL") : URL_DEFAULT;
    GString *url = g_string_new(strstr(base, "://") != NULL ? "" : "http://");
    g_string_append_len(url, base, (gssize)(strlen(base) - g_str_has_suffix(base, "/")));
    g_string_append(url, path);
    for (size_t i = 0; query != NULL && i < query->count; i++) {
        g_string_append_c(url, i == 0 ? '?' : '&');
        g_string_append_uri_escaped(url, query->items[i]->name, NULL, FALSE);
        g_string_append_c(url, '=');
        g_string_append_uri_escaped(url, query->items[i]->text, ":,", FALSE);
    }
    g_autofree char *project = client_project();
    if (project != NULL && path[0] != '\0' &&
        (query == NULL || fields_find(query, "project") == NULL)) {
        g_string_append(url, query != NULL && query->count > 0 ? "&project=" : "?project=");
        g_string_append_uri_escaped(url, project, NULL, FALSE);
    }
    return g_string_free(url, FALSE);
}

/* For messages, which end up in logs. */
static char *server_without_password(void)
{
    g_autofree char *url = client_url("", NULL);
    g_autoptr(Mask) mask = mask_new();
    return mask_text(mask, url);
}

static bool is_this_machine(const char *url)
{
    static const char *const hosts[] = {"127.0.0.1", "localhost", "::1", "0.0.0.0", NULL};
    g_autofree char *host = NULL;
    return g_uri_split(url, G_URI_FLAGS_NONE, NULL, NULL, &host, NULL, NULL, NULL, NULL, NULL) &&
           host != NULL && g_strv_contains(hosts, host);
}

bool client_knows_project(void)
{
    g_autofree char *project = client_project();
    g_autofree char *url = client_url("", NULL);
    g_autofree char *saved = is_this_machine(url) ? token_file_read() : NULL;
    return project != NULL || given_token() != NULL || saved != NULL;
}

/* The saved token goes only to the server that made it, and `*is_withheld` from any other. */
static CURLcode choose_token(CURL *curl, char **token, bool *is_withheld)
{
    *token = g_strdup(given_token());
    g_autofree char *url = client_url("/api/routes", NULL);
    g_autofree char *saved = *token == NULL && is_this_machine(url) ? token_file_read() : NULL;
    if (saved == NULL) {
        return CURLE_OK;
    }
    bool is_own = false;
    CURLcode outcome = own_server_check(curl, url, saved, &is_own);
    *is_withheld = !is_own;
    *token = is_own ? g_steal_pointer(&saved) : NULL;
    return outcome;
}

static HeaderList *request_headers(const Call *call, char *token)
{
    HeaderList *headers = NULL;
    if (token != NULL) {
        g_autofree char *line = g_strconcat("Authorization: Bearer ", g_strstrip(token), NULL);
        headers = curl_slist_append(headers, line);
    }
    return call->body != NULL ? curl_slist_append(headers, "Content-Type: application/json")
                              : headers;
}

static size_t receive_body(char *bytes, size_t size, size_t count, void *data)
{
    Download *download = data;
    const Call *call = download->call;
    long status = 0;
    curl_easy_getinfo(download->curl, CURLINFO_RESPONSE_CODE, &status);
    if (call->receive != NULL && status / 100 == 2) {
        download->reply->was_passed_on = true;
        return call->receive(call->receiver, bytes, size * count) ? size * count : 0;
    }
    g_string_append_len(download->reply->body, bytes, (gssize)(size * count));
    return size * count;
}

static bool fail_with_reply(const Reply *reply, long status, const char *url, GError **error)
{
    g_autoptr(cJSON) json = json_parse(reply->body->str, reply->body->len, NULL);
    const char *message = cJSON_GetStringValue(json_member(json_member(json, "error"), "message"));
    if (message == NULL) {
        return error_fail(error, ERROR_UNAVAILABLE,
                          "%s answered with HTTP %ld, and not as gemmwatchd; check GEMMWATCH_URL",
                          url, status);
    }

    /* Both are mended by another token, so what was to be posted is kept for then. */
    ErrorCode code = error_code_for_http_status(status);
    return error_fail(error, code == ERROR_FORBIDDEN ? ERROR_UNAUTHORIZED : code, "%s", message);
}

static void explain_failure(CURLcode outcome, const char *detail, Retry *retry, GError **error)
{
    g_autofree char *server = server_without_password();
    bool is_plain = g_str_has_prefix(server, "http://");
    const char *remedy = "start gemmwatchd, or set GEMMWATCH_URL";
    retry->is_futile =
        outcome == CURLE_PEER_FAILED_VERIFICATION || outcome == CURLE_SSL_CACERT_BADFILE;
    if (retry->is_futile) {
        error_set(error, ERROR_UNAVAILABLE,
                  "could not trust the server at %s: %s; GEMMWATCH_URL must use a name in its "
                  "certificate, and GEMMWATCH_CA_FILE names a private CA's, in PEM",
                  server, detail);
        return;
    }
    if (outcome == CURLE_SSL_CONNECT_ERROR) {
        remedy = "if it has no --tls-cert, GEMMWATCH_URL starts with http://";
    } else if (is_plain && (outcome == CURLE_GOT_NOTHING || outcome == CURLE_RECV_ERROR)) {
        remedy = "it may have stopped, or if it has --tls-cert, GEMMWATCH_URL starts with https://";
    }
    error_set(error, ERROR_UNAVAILABLE, "could not reach the server at %s: %s; %s", server,
              curl_easy_strerror(outcome), remedy);
}

/* A private CA takes the place of the system's, so that no other can vouch for the server. */
static void choose_trust(CURL *curl)
{
    const char *path = process_variable("GEMMWATCH_CA_FILE");
    if (path != NULL) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, path);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
}

static CURL *open_handle(const Call *call, const char *url, char *detail)
{
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "gemmwatch/" GEMMWATCH_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME,
                     call->silence_max_s > 0 ? call->silence_max_s : (long)SILENCE_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    choose_trust(curl);
    if (is_this_machine(url)) {
        curl_easy_setopt(curl, CURLOPT_PROXY,
                         ""); /* a cluster's http_proxy has its own localhost */
    }
    return curl;
}

static CURLcode send_request(CURL *curl, const Call *call, const char *url, char *token,
                             Reply *reply)
{
    g_autoptr(HeaderList) headers = request_headers(call, token);
    Download download = {.call = call, .curl = curl, .reply = reply};
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &download);
    KeptHeader gate = {REPORT_GATE_HEADER ":", &reply->gate};
    header_keep(curl, &gate);
    if (call->body != NULL) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call->body);
    }
    return curl_easy_perform(curl);
}

static Reply *attempt(const Call *call, const char *url, Retry *retry, GError **error)
{
    char detail[CURL_ERROR_SIZE] = "";
    g_autoptr(Reply) reply = g_new0(Reply, 1);
    reply->body = g_string_new(NULL);
    g_autoptr(CURL) curl = open_handle(call, url, detail);
    g_autofree char *token = NULL;
    bool is_token_withheld = false;
    CURLcode outcome = choose_token(curl, &token, &is_token_withheld);
    if (outcome == CURLE_OK) {
        outcome = send_request(curl, call, url, token, reply);
    }
    if (outcome != CURLE_OK && reply->was_passed_on) {
        retry->is_futile = true;
        error_set(error, ERROR_UNAVAILABLE,
                  "the answer broke off (%s), so the output is incomplete; try again",
                  curl_easy_strerror(outcome));
        return NULL;
    }
    if (outcome != CURLE_OK) {
        explain_failure(outcome, detail, retry, error);
        return NULL;
    }

    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry->after_s);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    if (status / 100 == 2) {
        return g_steal_pointer(&reply);
    }
    g_autofree char *server = server_without_password();
    fail_with_reply(reply, status, server, error);
    if (is_token_withheld && error_code_for_http_status(status) == ERROR_UNAUTHORIZED) {
        g_prefix_error(error,
                       "the saved token was not sent, as %s does not lead straight to the server "
                       "that made it: ",
                       server);
    }
    return NULL;
}

/* A line end within it would start a header of its own. */
static bool check_token(GError **error)
{
    g_autofree char *token = g_strdup(given_token());
    return token == NULL || strpbrk(g_strstrip(token), "\r\n") == NULL ||
           error_fail(error, ERROR_UNAUTHORIZED,
                      "GEMMWATCH_TOKEN has more than one line; it must hold the token alone");
}

Reply *client_call(const Call *call, GError **error)
{
    if (!check_token(error)) {
        return NULL;
    }
    g_autofree char *name = g_uri_escape_string(call->name != NULL ? call->name : "", NULL, FALSE);
    g_autofree char *path = g_strconcat(call->path, name, NULL);
    g_autofree char *url = client_url(path, call->query);
    for (int tries = 1;; tries++) {
        g_autoptr(GError) trouble = NULL;
        Retry retry = {0};
        Reply *reply = attempt(call, url, &retry, &trouble);
        if (reply != NULL) {
            return reply;
        }
        if (tries == ATTEMPTS || call->is_not_repeatable || retry.is_futile ||
            trouble->code != ERROR_UNAVAILABLE) {
            g_propagate_error(error, g_steal_pointer(&trouble));
            return NULL;
        }

        /* Those that a busy server turned away together must not come back together. */
        double asked_s = (double)CLAMP(retry.after_s, 0, RETRY_AFTER_MAX_S);
        g_usleep(((gulong)FIRST_RETRY_DELAY_US << (tries - 1)) +
                 (gulong)(asked_s * g_random_double_range(1, 1.5) * G_USEC_PER_SEC));
    }
}

cJSON *client_call_json(const Call *call, GError **error)
{
    g_autoptr(Reply) reply = client_call(call, error);
    if (reply == NULL) {
        return NULL;
    }
    cJSON *json = json_parse(reply->body->str, reply->body->len, NULL);
    if (json == NULL) {
        error_set(error, ERROR_UNAVAILABLE, "the server's answer is not JSON; check GEMMWATCH_URL");
    }
    return json;
}

void client_prepare_for_threads(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

double client_backoff_s(double first_s, int failures, double longest_s)
{
    return fmin(first_s * exp2(failures), longest_s) * g_random_double_range(0.75, 1);
}

/* The token is checked before the body, so an empty run is refused as invalid only if it is good.
 */
bool client_check_can_submit(GError **error)
{
    g_autoptr(GError) refusal = NULL;
    g_autoptr(Reply) reply =
        client_call(&(Call){.method = "POST", .path = "/api/runs", .body = "{}"}, &refusal);
    if (reply != NULL || refusal->code == ERROR_INVALID_INPUT) {
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&refusal));
    return false;
}
