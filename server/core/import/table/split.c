/* From a line of a table to its cells. */
#include "grid.h"

#include "gemmwatch/units.h"

#include <string.h>

static GPtrArray *split_at(Pattern *separator, const char *line)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) pieces = g_regex_split(pattern_regex(separator), line, 0);
    for (char **piece = pieces; *piece != NULL; piece++) {
        g_ptr_array_add(cells, g_strdup(g_strstrip(*piece)));
    }
    return cells;
}

static void join_to_previous(GPtrArray *cells, guint position, const char *joint)
{
    g_autofree char *previous = cells->pdata[position - 1];
    cells->pdata[position - 1] = g_strconcat(previous, joint, cells->pdata[position], NULL);
    g_ptr_array_remove_index(cells, position);
}

static bool has_open_bracket(const char *text)
{
    int depth = 0;
    for (const char *at = text; *at != '\0'; at++) {
        depth += (strchr("[({", *at) != NULL) - (strchr("])}", *at) != NULL);
    }
    return depth > 0;
}

/* "[8, 16]", "8, 16", "12.5 ms", "3 ± 0.1" and "time (ms)" are each one cell. */
static bool continues(const char *previous, const char *word)
{
    return has_open_bracket(previous) || g_str_has_suffix(previous, ",") ||
           g_str_has_suffix(previous, "±") || g_str_has_prefix(word, "±") ||
           ((unit_find(word) != NULL || g_str_equal(word, "%")) && cell_is_figure(previous)) ||
           (word[0] == '(' && (strpbrk(word, "0123456789,") == NULL || strstr(word, "±") != NULL));
}

static void rejoin(GPtrArray *cells, char separator)
{
    guint position = 1;
    while (position < cells->len) {
        const char *previous = cells->pdata[position - 1];
        if (separator == ',' ? has_open_bracket(previous)
                             : continues(previous, cells->pdata[position])) {
            join_to_previous(cells, position, separator == ',' ? "," : " ");
        } else {
            position++;
        }
    }
}

static void remove_markup(GPtrArray *cells)
{
    static Pattern emphasis = {.source = "\\*\\*|`|</?(?:b|strong|code)>|\\\\(?=[|_*\\[\\]<])"};
    static Pattern line_break = {.source = "\\s*(?:<br ?/?>|&nbsp;)\\s*"};
    for (guint i = 0; i < cells->len; i++) {
        if (strpbrk(cells->pdata[i], "*`<\\&") != NULL) {
            g_autofree char *marked = cells->pdata[i];
            g_autofree char *plain = pattern_replace(&emphasis, marked, "");
            cells->pdata[i] = g_strstrip(pattern_replace(&line_break, plain, " "));
        }
    }
}

GPtrArray *split_line(const char *line, char separator)
{
    static Pattern pipe = {.source = "(?<!\\\\)[|│┃]"};
    static Pattern gap = {.source = "\\s{2,}"};
    static Pattern hard_space = {.source = "\u00a0(?!\\d{3}\\b)|\u3000"};
    g_autofree char *spaced =
        strpbrk(line, "\xC2\xE3") != NULL ? pattern_replace(&hard_space, line, " ") : NULL;
    line = spaced != NULL ? spaced : line;
    GPtrArray *cells = NULL;
    if (separator == '|') {
        cells = split_at(&pipe, line);
    } else if (separator == SEPARATOR_GAP) {
        g_autofree char *trimmed = g_strstrip(g_strdup(line));
        cells = split_at(&gap, trimmed);
    } else {
        cells = separator == SEPARATOR_SPACE ? words_of(line) : delimited_split(line, separator);
    }
    if (cells == NULL) {
        return NULL;
    }
    if (separator == SEPARATOR_SPACE || (separator == ',' && strchr(line, '"') == NULL)) {
        rejoin(cells, separator);
    }
    remove_markup(cells);
    return cells;
}

bool split_plain_row(char *line, char separator, guint width, char **cells)
{
    guint count = 0;
    bool has_number = false;
    for (char *start = line, *end = NULL; start != NULL; start = *end != '\0' ? end + 1 : NULL) {
        end = strchrnul(start, separator);
        if (count == width) {
            return false;
        }
        cells[count++] = start;
        has_number = has_number || (g_ascii_isdigit(*start) && end - start < CELL_WORD_BYTES &&
                                    start + strspn(start, "0123456789") == end);
    }
    if (count < width || !has_number || line[0] == '#' || !g_str_is_ascii(line) ||
        strpbrk(line, "\"[({*`<\\&") != NULL) {
        return false;
    }
    for (guint i = 1; i < width; i++) {
        cells[i][-1] = '\0';
    }
    for (guint i = 0; i < width; i++) {
        g_strstrip(cells[i]);
    }
    return true;
}

bool split_is_ruler(const char *line)
{
    size_t length = strcspn(line, "\n");
    const char *first = line + strspn(line, " ");
    return strspn(line, "- ") == length && first[0] == '-' &&
           first[strspn(first, "-") + strspn(first + strspn(first, "-"), " ")] == '-';
}

GPtrArray *split_under_ruler(const char *line, const char *ruler)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    while (ruler[strspn(ruler, " ")] == '-') {
        for (; *ruler == ' '; ruler++, line += *line != '\0') {
            if (*line != ' ' && *line != '\0') {
                return NULL;
            }
        }
        const char *start = line;
        for (; *ruler == '-'; ruler++) {
            line = *line != '\0' ? g_utf8_next_char(line) : line;
        }
        bool is_last = ruler[strspn(ruler, " ")] != '-';
        g_autofree char *cell = g_strndup(start, is_last ? strlen(start) : (size_t)(line - start));
        g_autoptr(GPtrArray) words = words_of(cell);
        g_ptr_array_add(cells, text_list_join(words, " "));
    }
    return g_steal_pointer(&cells);
}

static bool ends_heading(const GPtrArray *words, guint position)
{
    static Pattern whole_heading = {.source = "^(?:op|api|name|[mnk])$"};
    static Pattern second_word = {.source = "^(?:perf|time|latency|shape|type|size|up|no\\.|pr|"
                                            "[mun]s|[tg]flops)(?:\\s*\\(.*)?$"};
    return pattern_test(&second_word, words->pdata[position]) &&
           !pattern_test(&whole_heading, words->pdata[position - 1]);
}

void split_join_headings(GPtrArray *headings, guint width)
{
    guint joinable_count = 0;
    for (guint i = 1; i < headings->len; i++) {
        joinable_count += ends_heading(headings, i);
    }
    if (headings->len != width + joinable_count) {
        return;
    }
    for (guint i = headings->len - 1; i > 0; i--) {
        if (ends_heading(headings, i)) {
            join_to_previous(headings, i, " ");
        }
    }
}
