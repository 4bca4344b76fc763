/* The strict way into cJSON. */
#include "gemmwatch/json.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

enum {
    SMALL_OBJECT_MEMBERS = 24, /* up to this, repeated keys are looked for without a hash table */
    VALUES_MAX = 20000000,     /* each takes 64 bytes in the tree, and as few as two in the text */
    PART_VALUES_MAX = 1000000, /* in one item of a long list, and in all that is outside it */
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

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && g_ascii_isspace(*at)) {
        at++;
    }
    return at;
}

/* What one pass over a value finds. */
typedef struct {
    const char *list_name; /* of the outer object's member that is read apart, or NULL */
    const char *list_start;
    const char *list_end; /* just after it, like the next; NULL if the text ends first */
    const char *value_end;
    size_t item_count;
} Outline;

/* Moves from the opening quote to the closing one, or to the end. */
static bool scan_string(const char *text, const char **position, const char *end, GError **error)
{
    const char *at = *position + 1;
    for (; at < end && *at != '"'; at++) {
        if (*at == '\\' && has_prefix(at, end, "\\u") && !is_sound_unicode_escape(at, end)) {
            return fail_at(text, at, "\\u needs four hex digits, and not 0000", error);
        }
        at += *at == '\\' && at + 1 < end;
    }
    *position = at;
    return true;
}

/* The list that the string between these quotes names, if it is `name`. */
static const char *named_list(const char *opening, const char *closing, const char *end,
                              const char *name)
{
    if (closing == end || (size_t)(closing - opening - 1) != strlen(name) ||
        !has_prefix(opening + 1, end, name)) {
        return NULL;
    }
    const char *colon = skip_blanks(closing + 1, end);
    const char *value = has_prefix(colon, end, ":") ? skip_blanks(colon + 1, end) : end;
    return has_prefix(value, end, "[") ? value : NULL;
}

static bool fail_too_many(const Outline *outline, GError **error)
{
    return error_fail(error, ERROR_TOO_LARGE, "%s; send it in parts",
                      outline->list_name != NULL
                          ? "a result, or the rest of the run, has more than a million values"
                          : "the JSON has more than 20 million values");
}

/* Looks for what cJSON would pass over, in the object or list at `start`. */
static bool scan(const char *text, const char *start, const char *end, Outline *outline,
                 GError **error)
{
    int depth = 0;
    size_t value_count = 1;
    size_t values_max = outline->list_name != NULL ? PART_VALUES_MAX : VALUES_MAX;
    bool is_in_list = false;
    for (const char *at = start; at < end && outline->value_end == NULL; at++) {
        const char *first = at;
        switch (*at) {
        case '"':
            if (!scan_string(text, &at, end, error)) {
                return false;
            }
            if (depth == 1 && outline->list_name != NULL && outline->list_start == NULL) {
                outline->list_start = named_list(first, at, end, outline->list_name);
            }
            at -= at == end;
            break;
        case ',':
            if (is_in_list && depth == 2) {
                outline->item_count++;
                value_count = 0;
            }
            if (++value_count > values_max) {
                return fail_too_many(outline, error);
            }
            break;
        case '{':
        case '[':
            if (++depth > JSON_DEPTH_MAX) {
                return fail_at(text, at, "nested more than 32 deep", error);
            }
            is_in_list |= at == outline->list_start;
            break;
        case '}':
        case ']':
            outline->value_end = --depth <= 0 ? at + 1 : NULL;
            if (is_in_list && depth == 1) {
                outline->list_end = at + 1;
                is_in_list = false;
            }
            break;
        case 'N':
        case 'I':
            if (has_prefix(at, end, "NaN") || has_prefix(at, end, "Infinity")) {
                return fail_at(text, at,
                               "NaN and Infinity are not JSON numbers; leave the sample out, or "
                               "give the result \"check\": \"failed\" and a reason",
                               error);
            }
            break;
        default:
            break;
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

static void report_syntax(const char *text, const char *stop, const char *end, GError **error)
{
    g_autofree char *rest = g_strndup(stop, MIN((size_t)(end - stop), 20));
    g_autofree char *excerpt = text_excerpt(rest);
    g_autofree char *problem = skip_blanks(stop + 1, end) >= end
                                   ? g_strdup("the text is cut off, or ends wrongly")
                                   : g_strdup_printf("cannot read on from \"%s\"", excerpt);
    fail_at(text, stop, problem, error);
}

/* Takes `json` over, which cJSON made of the text from `start` to `stop`. */
static cJSON *checked(cJSON *json, JsonText *source, const char *start, const char *stop,
                      GError **error)
{
    g_autoptr(cJSON) owned = json;
    const char *end = source->text + source->size_bytes;
    const char *invalid = NULL;
    if (json == NULL) {
        report_syntax(source->text, stop, end, error);
        return NULL;
    }
    if (!g_utf8_validate_len(start, (size_t)(stop - start), &invalid)) {
        fail_at(source->text, invalid, "this byte is not UTF-8 text; send UTF-8", error);
        return NULL;
    }
    if (!check_tree(json, "the document", error)) {
        return NULL;
    }
    source->offset = (size_t)(skip_blanks(stop, end) - source->text);
    return g_steal_pointer(&owned);
}

cJSON *json_parse_item(JsonText *source, GError **error)
{
    const char *start = source->text + source->offset;
    const char *stop = start;
    cJSON *json =
        cJSON_ParseWithLengthOpts(start, source->size_bytes - source->offset, &stop, false);
    return checked(json, source, start, stop, error);
}

/* The value with nothing between its list's brackets. */
static cJSON *parse_around_list(JsonText *source, const Outline *outline, GError **error)
{
    const char *start = source->text + source->offset;
    const char *end = outline->value_end ? outline->value_end : source->text + source->size_bytes;
    g_autoptr(GString) rest = g_string_new_len(start, outline->list_start + 1 - start);
    size_t head_bytes = rest->len;
    g_string_append_len(rest, outline->list_end - 1, end - (outline->list_end - 1));
    const char *stop = rest->str;
    cJSON *json = cJSON_ParseWithLengthOpts(rest->str, rest->len, &stop, false);
    size_t read_bytes = (size_t)(stop - rest->str);
    return checked(json, source, start,
                   read_bytes < head_bytes ? start + read_bytes
                                           : outline->list_end - 1 + (read_bytes - head_bytes),
                   error);
}

/* A list that never ends is read item by item, to find where it goes wrong. */
static void report_open_list(JsonText list, GError **error)
{
    GError *fault = NULL;
    for (bool is_first = true; fault == NULL && json_step(&list, is_first, &fault);
         is_first = false) {
        cJSON_Delete(json_parse_item(&list, &fault));
    }
    if (fault == NULL) {
        report_syntax(list.text, list.text + list.offset, list.text + list.size_bytes, &fault);
    }
    g_propagate_error(error, fault);
}

cJSON *json_parse_apart(JsonText *source, const char *list_name, JsonList *list, GError **error)
{
    const char *text = source->text;
    const char *end = text + source->size_bytes;
    const char *start = skip_blanks(text + source->offset, end);
    source->offset = (size_t)(start - text);
    if (start == end) {
        error_set(error, ERROR_INVALID_INPUT, "expected JSON, but the text is empty");
        return NULL;
    }
    Outline outline = {.list_name = *start == '{' ? list_name : NULL};
    if (!scan(text, start, end, &outline, error)) {
        return NULL;
    }
    if (outline.list_start == NULL) {
        return json_parse_item(source, error);
    }
    *list = (JsonList){{text, source->size_bytes, (size_t)(outline.list_start - text)},
                       outline.item_count +
                           !has_prefix(skip_blanks(outline.list_start + 1, end), end, "]")};
    if (outline.list_end == NULL) {
        report_open_list(list->items, error);
        return NULL;
    }
    return parse_around_list(source, &outline, error);
}

bool json_step(JsonText *source, bool is_first, GError **error)
{
    const char *end = source->text + source->size_bytes;
    const char *at = source->text + source->offset;
    const char *next = at < end ? skip_blanks(at + 1, end) : end;
    bool is_empty = is_first && has_prefix(next, end, "]");
    bool has_ended = is_empty || has_prefix(at, end, "]");
    if (!has_ended && !has_prefix(at, end, is_first ? "[" : ",")) {
        report_syntax(source->text, at, end, error);
        return false;
    }
    source->offset = (size_t)((is_empty ? skip_blanks(next + 1, end) : next) - source->text);
    return !has_ended;
}

bool json_has_list(const char *text, size_t size_bytes, const char *list_name)
{
    Outline outline = {.list_name = list_name};
    scan(text, text, text + size_bytes, &outline, NULL);
    return outline.list_start != NULL;
}

bool json_expect_end(const JsonText *source, GError **error)
{
    return source->offset == source->size_bytes ||
           fail_at(source->text, source->text + source->offset,
                   "more text follows the document; send only one", error);
}

cJSON *json_parse(const char *text, size_t size_bytes, GError **error)
{
    JsonText source = {text, size_bytes, 0};
    g_autoptr(cJSON) json = json_parse_apart(&source, NULL, &(JsonList){0}, error);
    return json != NULL && json_expect_end(&source, error) ? g_steal_pointer(&json) : NULL;
}
