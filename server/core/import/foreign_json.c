#include "foreign_json.h"

#include <string.h>

#define BLANKS " \t\n"
#define WORD_BYTES "0123456789+-.abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* A copy of one value in strict JSON. */
typedef struct {
    GString *strict;
    size_t depth;
} Copy;

bool json_starts_text(const char *text)
{
    const char *at = text + strspn(text, BLANKS);
    if (*at == '[') {
        at += 1 + strspn(at + 1, BLANKS);
    }
    return *at == '{';
}

JsonValues json_values_of(const char *text)
{
    return (JsonValues){.rest = text, .last_line_number = 1, .is_all_json = json_starts_text(text)};
}

void json_values_clear(JsonValues *values)
{
    g_clear_pointer(&values->value, cJSON_Delete);
}

/* Brackets that end the text are the start of a value that was cut off. */
static bool starts_value(const char *at)
{
    if (*at != '[' && *at != '{') {
        return false;
    }
    if (*at == '[') {
        at += 1 + strspn(at + 1, BLANKS);
    }
    const char *inside = *at == '{' ? at + 1 + strspn(at + 1, BLANKS) : NULL;
    return inside != NULL ? *inside == '"' || *inside == '\0' : *at == '\0';
}

/*
 * Whether a line that starts no value is what is left of one. A log may quote a whole object after
 * words of its own, but among JSON lines that is a record which something wrote over.
 */
static bool is_remnant(const char *line, bool is_all_json)
{
    size_t length = strcspn(line, "\n");
    ptrdiff_t unopened_count = 0;
    for (size_t i = 0; i < length; i++) {
        unopened_count += (line[i] == '}') - (line[i] == '{');
    }
    bool has_member = memmem(line, length, "\":", 2) != NULL;
    return is_all_json ? has_member || unopened_count != 0 : has_member && unopened_count > 0;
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

static const char *copy_token(const char *at, Copy *copy)
{
    if (*at == '\0') {
        return at;
    }
    if (strchr(BLANKS ",:{}[]", *at) != NULL) {
        copy->depth += *at == '{' || *at == '[';
        copy->depth -= *at == '}' || *at == ']';
        g_string_append_c(copy->strict, *at);
        return at + 1;
    }
    return *at == '"' ? copy_string(at, copy) : copy_word(at, copy);
}

static const char *read_value(const char *start, JsonValues *values)
{
    g_autoptr(GString) strict = g_string_new(NULL);
    Copy copy = {.strict = strict};
    const char *at = copy_token(start, &copy);
    for (const char *before = start; copy.depth > 0 && at != before;) {
        before = at;
        at = copy_token(at, &copy);
    }
    const char *line_end = copy.depth > 0 ? strchrnul(at, '\n') : at;
    values->is_cut_off = copy.depth > 0 && line_end[strspn(line_end, BLANKS)] == '\0';
    values->value = copy.depth == 0 ? json_parse(strict->str, strict->len, NULL) : NULL;
    return line_end;
}

bool json_values_next(JsonValues *values)
{
    json_values_clear(values);
    const char *start = values->rest + strspn(values->rest, BLANKS ",");
    while (*start != '\0' && !starts_value(start) && !is_remnant(start, values->is_all_json)) {
        start = strchrnul(start, '\n');
        start += strspn(start, BLANKS);
    }
    if (*start == '\0') {
        return false;
    }
    values->line_number = values->last_line_number + lines_count_ends(values->rest, start);
    values->is_cut_off = false;
    values->rest = starts_value(start) ? read_value(start, values) : strchrnul(start, '\n');
    values->last_line_number = values->line_number + lines_count_ends(start, values->rest);
    return true;
}

bool json_values_refuse(const JsonValues *values, GError **error)
{
    return error_invalid(
        error, "the JSON that starts at line %zu is %s, so results may be missing; %s",
        values->line_number, values->is_cut_off ? "cut off" : "broken",
        values->is_cut_off ? "get the whole file, or measure again" : "mend it, or measure again");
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
