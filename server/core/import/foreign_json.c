#include "foreign_json.h"

#include <string.h>

#define BLANKS " \t\n"
#define WORD_BYTES "0123456789+-.abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* A copy of one value in strict JSON, and how to close it after its last whole entry. */
typedef struct {
    GString *strict;
    char closers[JSON_DEPTH_MAX + 1];
    size_t depth;
    size_t whole_bytes;
    size_t whole_depth;
    char whole_closers[JSON_DEPTH_MAX + 1];
} Copy;

JsonValues json_values_of(const char *text)
{
    return (JsonValues){.rest = text, .last_line_number = 1};
}

void json_values_clear(JsonValues *values)
{
    g_clear_pointer(&values->value, cJSON_Delete);
}

static bool starts_value(const char *at)
{
    if (*at == '[') {
        at += 1 + strspn(at + 1, BLANKS);
    }
    return *at == '{' && at[1 + strspn(at + 1, BLANKS)] == '"';
}

/* These give the end of what they copied, which is `at` if it is not JSON. */
static const char *copy_string(const char *at, Copy *copy)
{
    const char *end = at + 1;
    while (*end != '"' && *end != '\n' && *end != '\0') {
        end += end[0] == '\\' && end[1] != '\0' ? 2 : 1;
    }
    if (*end != '"') {
        return at;
    }
    g_string_append_len(copy->strict, at, end + 1 - at);
    return end + 1;
}

static const char *copy_word(const char *at, Copy *copy)
{
    const char *end = at + strspn(at, WORD_BYTES);
    const char *letters = at + (*at == '-' || *at == '+');
    if (g_ascii_strncasecmp(letters, "nan", 3) == 0 ||
        g_ascii_strncasecmp(letters, "inf", 3) == 0) {
        g_string_append(copy->strict, "null");
    } else {
        g_string_append_len(copy->strict, at, end - at);
    }
    return end;
}

static const char *copy_bracket(const char *at, Copy *copy)
{
    bool opens = *at == '{' || *at == '[';
    if (opens ? copy->depth == JSON_DEPTH_MAX : copy->closers[copy->depth - 1] != *at) {
        return at;
    }
    g_string_append_c(copy->strict, *at);
    if (opens) {
        copy->closers[copy->depth++] = *at == '{' ? '}' : ']';
    } else if (--copy->depth > 0 && copy->depth <= 2) {
        copy->whole_bytes = copy->strict->len;
        copy->whole_depth = copy->depth;
        memcpy(copy->whole_closers, copy->closers, sizeof copy->closers);
    }
    return at + 1;
}

static const char *copy_token(const char *at, Copy *copy)
{
    if (*at == '\0') {
        return at;
    }
    if (strchr(BLANKS ",:", *at) != NULL) {
        g_string_append_c(copy->strict, *at);
        return at + 1;
    }
    if (strchr("{}[]", *at) != NULL) {
        return copy_bracket(at, copy);
    }
    return *at == '"' ? copy_string(at, copy) : copy_word(at, copy);
}

static const char *read_value(const char *start, JsonValues *values)
{
    g_autoptr(GString) strict = g_string_new(NULL);
    Copy copy = {.strict = strict};
    const char *at = copy_bracket(start, &copy);
    for (const char *before = start; copy.depth > 0 && at != before;) {
        before = at;
        at = copy_token(at, &copy);
    }
    const char *line_end = copy.depth > 0 ? strchrnul(at, '\n') : at;
    values->is_cut_off = copy.depth > 0 && line_end[strspn(line_end, BLANKS)] == '\0';
    if (values->is_cut_off) {
        g_string_truncate(strict, copy.whole_bytes);
        while (copy.whole_depth > 0) {
            g_string_append_c(strict, copy.whole_closers[--copy.whole_depth]);
        }
    }
    values->value = json_parse(strict->str, strict->len, NULL);
    return line_end;
}

bool json_values_next(JsonValues *values)
{
    json_values_clear(values);
    const char *start = values->rest + strspn(values->rest, BLANKS ",");
    while (*start != '\0' && !starts_value(start)) {
        start = strchrnul(start, '\n');
        start += strspn(start, BLANKS);
    }
    if (*start == '\0') {
        return false;
    }
    values->line_number = values->last_line_number + lines_count_ends(values->rest, start);
    values->rest = read_value(start, values);
    values->last_line_number = values->line_number + lines_count_ends(start, values->rest);
    return true;
}

const char *foreign_text(const cJSON *object, const char *name)
{
    const char *text = cJSON_GetStringValue(json_member(object, name));
    return text != NULL && text[0] != '\0' ? text : NULL;
}

double foreign_number(const cJSON *object, const char *name)
{
    const cJSON *member = json_member(object, name);
    if (cJSON_IsNumber(member)) {
        return member->valuedouble;
    }
    const char *text = foreign_text(object, name);
    double number = NAN;
    return text != NULL && text_to_number(text + strspn(text, " "), &number) ? number : NAN;
}

void foreign_copy_env(const cJSON *object, const char *name, Run *header, const char *env_name)
{
    if (foreign_text(object, name) != NULL) {
        fields_set_text(&header->env, env_name, foreign_text(object, name));
    }
}
