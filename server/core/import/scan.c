#include "scan.h"

#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

/* Tools compute rates in single precision, and some from a mean of other timings. */
#define AGREEMENT_SLACK 0.002

/* What C prints by default, less any trailing zeros. */
#define SIX_DIGITS 1e-5

enum {
    CELL_LINES_MAX = 4,
    FULL_WIDTH_FIRST_BYTE = 0xEF,
    FULL_WIDTH_OFFSET = 0xFEE0,
};

Lines lines_of(const char *text)
{
    return (Lines){.rest = text, .line = g_string_new(NULL)};
}

bool lines_next(Lines *lines)
{
    if (*lines->rest == '\0') {
        return false;
    }
    size_t length = (size_t)(strchrnul(lines->rest, '\n') - lines->rest);
    g_string_truncate(lines->line, 0);
    g_string_append_len(lines->line, lines->rest, (gssize)length);
    lines->rest += length + (lines->rest[length] == '\n');
    lines->number++;
    return true;
}

void lines_clear(Lines *lines)
{
    g_string_free(lines->line, TRUE);
}

static bool has_odd_quotes(const char *start, const char *end)
{
    bool is_odd = false;
    for (const char *at = start; at < end; at++) {
        is_odd = is_odd != (*at == '"');
    }
    return is_odd;
}

void lines_join_quoted(Lines *lines)
{
    if (!has_odd_quotes(lines->line->str, lines->line->str + lines->line->len)) {
        return;
    }
    const char *end = lines->rest;
    for (size_t count = 1; count <= CELL_LINES_MAX && *end != '\0'; count++) {
        end = strchrnul(end + (count > 1), '\n');
        if (has_odd_quotes(lines->rest, end)) {
            g_string_append_c(lines->line, ' ');
            g_string_append_len(lines->line, lines->rest, end - lines->rest);
            g_strdelimit(lines->line->str, "\n", ' ');
            lines->rest = end + (*end == '\n');
            lines->number += count;
            return;
        }
    }
}

/* Not separators and quotes, whose full-width forms are text within a cell. */
void lines_narrow(Lines *lines)
{
    if (strchr(lines->line->str, FULL_WIDTH_FIRST_BYTE) == NULL) {
        return;
    }
    g_autofree char *wide = g_strdup(lines->line->str);
    g_string_truncate(lines->line, 0);
    for (const char *at = wide; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        gunichar narrow = character - FULL_WIDTH_OFFSET;
        bool is_wide = narrow > ' ' && narrow <= '~' && strchr(",;|\"", (int)narrow) == NULL;
        g_string_append_unichar(lines->line, is_wide ? narrow : character);
    }
}

char *lines_at_ends(const char *text, size_t end_bytes)
{
    size_t size_bytes = strlen(text);
    if (size_bytes <= 2 * end_bytes) {
        return g_strdup(text);
    }
    const char *head_end = memrchr(text, '\n', end_bytes);
    g_autofree char *head = g_strndup(text, head_end != NULL ? (size_t)(head_end - text) : 0);
    return g_strconcat(head, strchrnul(text + size_bytes - end_bytes, '\n'), NULL);
}

size_t lines_count_ends(const char *start, const char *end)
{
    size_t count = 0;
    for (const char *at = start; at < end; at++) {
        count += *at == '\n';
    }
    return count;
}

GPtrArray *words_of(const char *text)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = text + strspn(text, " \t"); *at != '\0'; at += strspn(at, " \t")) {
        size_t length = strcspn(at, " \t");
        g_ptr_array_add(words, g_strndup(at, length));
        at += length;
    }
    return words;
}

const GRegex *pattern_regex(Pattern *pattern)
{
    static GMutex compiling;
    if (g_atomic_pointer_get(&pattern->compiled) == NULL) {
        g_mutex_lock(&compiling);
        if (pattern->compiled == NULL) {
            GRegex *regex = g_regex_new(pattern->source, G_REGEX_CASELESS, 0, NULL);
            g_assert(regex != NULL);
            g_atomic_pointer_set(&pattern->compiled, regex);
        }
        g_mutex_unlock(&compiling);
    }
    return g_atomic_pointer_get(&pattern->compiled);
}

bool pattern_test(Pattern *pattern, const char *text)
{
    return g_regex_match(pattern_regex(pattern), text, 0, NULL);
}

GStrv pattern_groups(Pattern *pattern, const char *text)
{
    const GRegex *regex = pattern_regex(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match)) {
        return NULL;
    }
    int count = g_regex_get_capture_count(regex) + 1;
    GStrv groups = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++) {
        char *group = g_match_info_fetch(match, i);
        groups[i] = group != NULL ? group : g_strdup("");
    }
    return groups;
}

char *pattern_find(Pattern *pattern, const char *text)
{
    g_auto(GStrv) groups = pattern_groups(pattern, text);
    return groups != NULL ? g_strdup(groups[1]) : NULL;
}

char *pattern_replace(Pattern *pattern, const char *text, const char *replacement)
{
    char *replaced =
        g_regex_replace_literal(pattern_regex(pattern), text, -1, 0, replacement, 0, NULL);
    return replaced != NULL ? replaced : g_strdup(text);
}

bool pattern_in_any_line(Pattern *pattern, const char *clue, const char *text)
{
    const char *end = text + strlen(text);
    const char *at = text;
    const char *found = NULL;
    while ((found = memmem(at, (size_t)(end - at), clue, strlen(clue))) != NULL) {
        const char *before = memrchr(at, '\n', (size_t)(found - at));
        const char *start = before != NULL ? before + 1 : at;
        at = strchrnul(found, '\n');
        if (at - start <= LINE_MAX_BYTES &&
            g_regex_match_full(pattern_regex(pattern), start, at - start, 0, 0, NULL, NULL)) {
            return true;
        }
    }
    return false;
}

bool printed_read(const char *text, Printed *printed)
{
    if (!text_to_number(text, &printed->value)) {
        return false;
    }
    const char *point = strchr(text, '.');
    const char *exponent = strpbrk(text, "eE");
    double last_digit = exponent != NULL ? g_ascii_strtod(exponent + 1, NULL) : 0;
    last_digit -= point != NULL ? (double)strspn(point + 1, "0123456789") : 0;
    printed->rounding = 0.5 * pow(10, last_digit);
    return true;
}

bool printed_agree(Printed time, Printed rate, double work)
{
    double least = fmax(time.value - time.rounding, 0) * fmax(rate.value - rate.rounding, 0);
    double most = (time.value + time.rounding) * (rate.value + rate.rounding);
    return work >= least * (1 - AGREEMENT_SLACK) && work <= most * (1 + AGREEMENT_SLACK);
}

double printed_best_time(Printed time, Printed rate, double work)
{
    bool rate_is_finer = rate.value > 0 && rate.rounding * time.value < time.rounding * rate.value;
    if (!rate_is_finer ||
        fabs(work / time.value - rate.value) <= rate.rounding + rate.value * SIX_DIGITS) {
        return time.value;
    }
    return CLAMP(work / rate.value, time.value - time.rounding, time.value + time.rounding);
}
