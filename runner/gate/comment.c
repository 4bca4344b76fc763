/* A pull request's comment, on GitHub or GitLab. It is found again by a marker of its own. */
#include "report.h"

#include "gemmwatch/core.h"

#include <curl/curl.h>
#include <string.h>

#define CUT_NOTE "\n\n*Cut short to fit a comment.*\n"

enum {
    TIMEOUT_S = 30,
    PAGE_COMMENTS = 100,
    PAGES_MAX = 50,
    BODY_MAX_CHARACTERS = 65000, /* GitHub refuses more than 65,536 */
};

typedef struct {
    char *comments_url;
    char *comment_url; /* of one, less its id */
    const char *edit_method;
    char *authorization;
} Forge;

static void forge_clear(Forge *forge)
{
    g_free(forge->comments_url);
    g_free(forge->comment_url);
    g_free(forge->authorization);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Forge, forge_clear)

static bool find_forge(const Ci *ci, Forge *forge, GError **error)
{
    bool is_github = ci->kind == CI_GITHUB;
    const char *api = g_getenv(is_github ? "GITHUB_API_URL" : "CI_API_V4_URL");
    const char *project = g_getenv(is_github ? "GITHUB_REPOSITORY" : "CI_MERGE_REQUEST_PROJECT_ID");
    g_autofree char *token = g_strdup(g_getenv("GEMMWATCH_FORGE_TOKEN"));
    if (token == NULL || g_strstrip(token)[0] == '\0' || strpbrk(token, "\r\n") != NULL) {
        return error_invalid(error, "GEMMWATCH_FORGE_TOKEN holds no token");
    }
    if (api == NULL || project == NULL) {
        return error_invalid(error, "this job does not name its forge and repository");
    }
    if (is_github) {
        forge->comments_url =
            g_strdup_printf("%s/repos/%s/issues/%s/comments", api, project, ci->number);
        forge->comment_url = g_strdup_printf("%s/repos/%s/issues/comments", api, project);
    } else {
        forge->comments_url =
            g_strdup_printf("%s/projects/%s/merge_requests/%s/notes", api, project, ci->number);
        forge->comment_url = g_strdup(forge->comments_url);
    }
    forge->edit_method = is_github ? "PATCH" : "PUT";
    forge->authorization = g_strconcat("Authorization: Bearer ", token, NULL);
    return true;
}

static size_t receive(char *bytes, size_t size, size_t count, void *text)
{
    g_string_append_len(text, bytes, (gssize)(size * count));
    return size * count;
}

static cJSON *call(const Forge *forge, const char *method, const char *url, const char *body,
                   GError **error)
{
    g_autoptr(GString) answer = g_string_new(NULL);
    struct curl_slist *headers = curl_slist_append(NULL, forge->authorization);
    headers = curl_slist_append(headers, "Content-Type: application/json");
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "gemmwatch/" GEMMWATCH_VERSION);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, answer);
    if (body != NULL) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    }
    CURLcode outcome = curl_easy_perform(curl);
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    cJSON *json = outcome == CURLE_OK && status / 100 == 2 ? cJSON_Parse(answer->str) : NULL;
    if (outcome != CURLE_OK) {
        error_set(error, ERROR_UNAVAILABLE, "%s", curl_easy_strerror(outcome));
    } else if (json == NULL) {
        error_set(error, status / 100 == 4 ? ERROR_FORBIDDEN : ERROR_UNAVAILABLE,
                  "the forge answered with HTTP %ld", status);
    }
    return json;
}

/* A reply that quotes ours has the marker too, but does not start with it. */
static bool find_own(const Forge *forge, const char *marker, double *id, GError **error)
{
    int count = PAGE_COMMENTS;
    for (int page = 1; page <= PAGES_MAX && count == PAGE_COMMENTS; page++) {
        g_autofree char *url =
            g_strdup_printf("%s?per_page=%d&page=%d", forge->comments_url, PAGE_COMMENTS, page);
        g_autoptr(cJSON) comments = call(forge, "GET", url, NULL, error);
        if (comments == NULL) {
            return false;
        }
        const cJSON *comment = NULL;
        cJSON_ArrayForEach (comment, comments) {
            const char *body = cJSON_GetStringValue(json_member(comment, "body"));
            double own_id = cJSON_GetNumberValue(json_member(comment, "id"));
            *id = body != NULL && g_str_has_prefix(body, marker) && own_id > *id ? own_id : *id;
        }
        count = cJSON_GetArraySize(comments);
    }
    return true;
}

static char *print_body(const char *marker, const char *name, const char *markdown)
{
    g_autoptr(GString) text = g_string_new(marker);
    g_string_append(text, "\n**gemmwatch:** ");
    markdown_append_text(text, name);
    g_string_append_printf(text, "\n\n%s", markdown);
    if (g_utf8_strlen(text->str, -1) > BODY_MAX_CHARACTERS) {
        const char *end = g_utf8_offset_to_pointer(text->str, BODY_MAX_CHARACTERS);
        g_string_append(g_string_truncate(text, (gsize)(end - text->str)), CUT_NOTE);
    }
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "body", text->str);
    return json_print(json);
}

bool report_comment(const Ci *ci, const char *name, const char *markdown, GError **error)
{
    /* A hash, since a name could end the HTML comment. */
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    g_autofree char *marker = g_strdup_printf("<!-- gemmwatch %.16s -->", hash);
    g_autofree char *body = print_body(marker, name, markdown);
    g_auto(Forge) forge = {0};
    double id = 0;
    if (!find_forge(ci, &forge, error) || !find_own(&forge, marker, &id, error)) {
        return false;
    }
    g_autofree char *url = g_strdup_printf("%s/%.0f", forge.comment_url, id);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(cJSON) answer = id != 0 ? call(&forge, forge.edit_method, url, body, &trouble) : NULL;
    if (trouble != NULL && trouble->code != ERROR_FORBIDDEN) {
        return error_fail(error, ERROR_UNAVAILABLE, "%s", trouble->message);
    }
    if (answer == NULL) {
        answer = call(&forge, "POST", forge.comments_url, body, error);
    }
    return answer != NULL;
}
