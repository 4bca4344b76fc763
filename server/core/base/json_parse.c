/* The strict way into cJSON. */
#include "gemmwatch/json.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

enum {
    SMALL_OBJECT_MEMBERS = 24, /* up to this, repeated keys are looked for without a hash table */
    VALUES_MAX = 20000000,     /* each takes 64 bytes in the tree, and as few as two in the text */
};

static bool fail_at(const char *text, const char *position, const char *problem, GError **error)
{
    size_t line = 1;
    const char *line_start = text;
    for (const char *at = text; at < position; at++) {
        if (*at == '\n') {
            line++;
            line_start = at + 1;
        }
    }
    return error_invalid(error, "invalid JSON at line %zu, column %zu: %s", line,
                         (size_t)(position - line_start) + 1, problem);
}

static bool has_prefix(const char *at, const char *end, const char *prefix)
{
    return (size_t)(end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

static bool is_sound_unicode_escape(const char *escape, const char *end)
{
    if (end - escape < 6 || has_prefix(escape, end, "\\u0000")) {
        return false;
    }
    return g_ascii_isxdigit(escape[2]) && g_ascii_isxdigit(escape[3]) &&
           g_ascii_isxdigit(escape[4]) && g_ascii_isxdigit(escape[5]);
}

/* Looks for what cJSON would pass over, in the object or list at `start`. */
static bool scan(const char *text, const char *start, const char *end, GError **error)
{
    bool in_string = false;
    int depth = 0;
    int value_count = 1;
    for (const char *at = start; at < end; at++) {
        if (*at == '"') {
            in_string = !in_string;
        } else if (in_string && *at == '\\') {
            if (has_prefix(at, end, "\\u") && !is_sound_unicode_escape(at, end)) {
                return fail_at(text, at, "\\u needs four hex digits, and not 0000", error);
            }
            at += at + 1 < end;
        } else if (in_string) {
            continue;
        } else if (*at == ',' && ++value_count > VALUES_MAX) {
            return error_fail(error, ERROR_TOO_LARGE,
                              "the JSON has more than 20 million values; send it in parts");
        } else if ((*at == '{' || *at == '[') && ++depth > JSON_DEPTH_MAX) {
            return fail_at(text, at, "nested more than 32 deep", error);
        } else if ((*at == '}' || *at == ']') && --depth <= 0) {
            break;
        } else if (has_prefix(at, end, "NaN") || has_prefix(at, end, "Infinity")) {
            return fail_at(text, at,
                           "NaN and Infinity are not JSON numbers; leave the sample out, or give "
                           "the result \"check\": \"failed\" and a reason",
                           error);
        }
    }
    return true;
}

static const char *repeated_key(const cJSON *object)
{
    g_autoptr(GHashTable) seen = NULL;
    if (cJSON_GetArraySize(object) > SMALL_OBJECT_MEMBERS) {
        seen = g_hash_table_new(g_str_hash, g_str_equal);
    }
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, object) {
        bool is_first = seen != NULL
                            ? g_hash_table_add(seen, member->string)
                            : cJSON_GetObjectItemCaseSensitive(object, member->string) == member;
        if (!is_first) {
            return member->string;
        }
    }
    return NULL;
}

static bool check_tree(const cJSON *json, const char *name, GError **error)
{
    if (cJSON_IsNumber(json) && !isfinite(json->valuedouble)) {
        g_autofree char *excerpt = text_excerpt(name);
        return error_invalid(error, "%s: a number is too large to represent", excerpt);
    }
    const char *repeated = cJSON_IsObject(json) ? repeated_key(json) : NULL;
    if (repeated != NULL) {
        g_autofree char *excerpt = text_excerpt(repeated);
        return error_invalid(error, "the key \"%s\" appears twice in one object; keep one",
                             excerpt);
    }
    const cJSON *child = NULL;
    cJSON_ArrayForEach (child, json) {
        if (!check_tree(child, child->string ? child->string : name, error)) {
            return false;
        }
    }
    return true;
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && g_ascii_isspace(*at)) {
        at++;
    }
    return at;
}

static void report_syntax(const char *text, const char *stop, const char *end, GError **error)
{
    g_autofree char *rest = g_strndup(stop, MIN((size_t)(end - stop), 20));
    g_autofree char *excerpt = text_excerpt(rest);
    g_autofree char *problem = skip_blanks(stop + 1, end) >= end
                                   ? g_strdup("the text is cut off, or ends wrongly")
                                   : g_strdup_printf("cannot read on from \"%s\"", excerpt);
    fail_at(text, stop, problem, error);
}

cJSON *json_parse_next(const char *text, size_t size_bytes, size_t *offset, GError **error)
{
    const char *end = text + size_bytes;
    const char *start = skip_blanks(text + *offset, end);
    if (start == end) {
        error_set(error, ERROR_INVALID_INPUT, "expected JSON, but the text is empty");
        return NULL;
    }
    if (!scan(text, start, end, error)) {
        return NULL;
    }

    const char *stop = start;
    g_autoptr(cJSON) json = cJSON_ParseWithLengthOpts(start, (size_t)(end - start), &stop, false);
    if (json == NULL) {
        report_syntax(text, stop, end, error);
        return NULL;
    }
    const char *invalid = NULL;
    if (!g_utf8_validate_len(start, (size_t)(stop - start), &invalid)) {
        fail_at(text, invalid, "this byte is not UTF-8 text; send UTF-8", error);
        return NULL;
    }
    if (!check_tree(json, "the document", error)) {
        return NULL;
    }
    *offset = (size_t)(skip_blanks(stop, end) - text);
    return g_steal_pointer(&json);
}

cJSON *json_parse(const char *text, size_t size_bytes, GError **error)
{
    size_t offset = 0;
    g_autoptr(cJSON) json = json_parse_next(text, size_bytes, &offset, error);
    if (json != NULL && offset < size_bytes) {
        fail_at(text, text + offset, "more text follows the document; send only one", error);
        return NULL;
    }
    return g_steal_pointer(&json);
}
