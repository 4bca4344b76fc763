#include "delimited.h"

#include "adapter.h"
#include "gemmwatch/text.h"

#include <csv.h>
#include <math.h>
#include <string.h>

#define DIGITS "0123456789"
#define NARROW_NO_BREAK_SPACE "\xE2\x80\xAF"

typedef struct {
    GArray *records;
    Record current;
    bool has_content;
} Collector;

char delimited_separator(const char *header_line)
{
    size_t counts[UCHAR_MAX + 1] = {0};
    for (const char *at = header_line; *at != '\0'; at++) {
        counts[(unsigned char)*at]++;
    }
    char best = ',';
    for (const char *other = ";\t"; *other != '\0'; other++) {
        if (counts[(unsigned char)*other] > counts[(unsigned char)best]) {
            best = *other;
        }
    }
    return best;
}

static void record_clear(gpointer data)
{
    g_ptr_array_unref(((Record *)data)->cells);
}

static void collect_cell(void *bytes, size_t size_bytes, void *data)
{
    Collector *collector = data;
    char *cell = g_strstrip(g_strndup(size_bytes > 0 ? bytes : "", size_bytes));
    collector->has_content = collector->has_content || cell[0] != '\0';
    g_ptr_array_add(collector->current.cells, cell);
}

static void collect_record(G_GNUC_UNUSED int terminator, void *data)
{
    Collector *collector = data;
    if (collector->has_content) {
        g_array_append_val(collector->records, collector->current);
        collector->current.cells = g_ptr_array_new_with_free_func(g_free);
    }
    g_ptr_array_set_size(collector->current.cells, 0);
    collector->has_content = false;
}

/* Line by line, because libcsv does not count lines. */
static bool feed(struct csv_parser *parser, Lines *lines, size_t first_line_number,
                 Collector *collector)
{
    bool is_in_quotes = false;
    while (collector->records->len <= IMPORT_ROWS_MAX && lines_next(lines)) {
        if (!is_in_quotes) {
            collector->current.line_number = first_line_number + lines->number - 1;
        }
        for (const char *at = lines->line->str; (at = strchr(at, '"')) != NULL; at++) {
            is_in_quotes = !is_in_quotes;
        }
        g_string_append_c(lines->line, '\n');
        if (csv_parse(parser, lines->line->str, lines->line->len, collect_cell, collect_record,
                      collector) != lines->line->len) {
            return false;
        }
    }
    return csv_fini(parser, collect_cell, collect_record, collector) == 0;
}

GArray *delimited_read(const char *text, char separator, size_t first_line_number, GError **error)
{
    g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(Record));
    g_array_set_clear_func(records, record_clear);
    Collector collector = {.records = records};
    collector.current.cells = g_ptr_array_new_with_free_func(g_free);

    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)separator);
    g_auto(Lines) lines = lines_of(text);
    bool is_sound = feed(&parser, &lines, first_line_number, &collector);
    csv_free(&parser);
    record_clear(&collector.current);
    if (records->len > IMPORT_ROWS_MAX) {
        error_set(error, ERROR_INVALID_INPUT, "it has more than %d rows; split the file",
                  IMPORT_ROWS_MAX);
        return NULL;
    }
    if (!is_sound) {
        error_set(error, ERROR_INVALID_INPUT,
                  "line %zu: a double quote is out of place or never closed; within a quoted cell, "
                  "write it twice",
                  collector.current.line_number);
        return NULL;
    }
    return g_steal_pointer(&records);
}

GArray *delimited_read_from(const char *text, Pattern *header, const char *headings_in_words,
                            GError **error)
{
    g_auto(Lines) lines = lines_of(text);
    for (const char *start = text; lines_next(&lines); start = lines.rest) {
        if (lines.line->len <= LINE_MAX_BYTES && pattern_test(header, lines.line->str)) {
            return delimited_read(start, delimited_separator(lines.line->str), lines.number, error);
        }
    }
    error_set(error, ERROR_OTHER_LAYOUT, "no line has the headings %s", headings_in_words);
    return NULL;
}

GPtrArray *delimited_split(const char *line, char separator)
{
    g_autoptr(GArray) records = delimited_read(line, separator, 1, NULL);
    if (records == NULL) {
        return NULL;
    }
    return records->len > 0 ? g_ptr_array_ref(g_array_index(records, Record, 0).cells)
                            : g_ptr_array_new_with_free_func(g_free);
}

static char *without_marks(const char *digits, const char *marks)
{
    GString *plain = g_string_new(NULL);
    for (const char *at = digits; *at != '\0'; at++) {
        if (strchr(marks, *at) == NULL) {
            g_string_append_c(plain, *at);
        }
    }
    return g_string_free(plain, FALSE);
}

/* Groups of three, with an optional fraction after a different mark. */
static Pattern grouped = {.source = "^(\\d{1,3}([,. ']|" NARROW_NO_BREAK_SPACE
                                    ")\\d{3}(?:\\2\\d{3})*)(?:(?!\\2)[.,](\\d+))?$"};

static bool read_grouped(const char *cell, Printed *number)
{
    g_auto(GStrv) parts = g_ascii_isdigit(cell[0]) ? pattern_groups(&grouped, cell) : NULL;
    if (parts == NULL) {
        return false;
    }
    g_autofree char *whole = without_marks(parts[1], parts[2]);
    g_autofree char *plain = g_strconcat(whole, parts[3][0] != '\0' ? "." : "", parts[3], NULL);
    return printed_read(plain, number);
}

bool delimited_number(const char *cell, Printed *number)
{
    g_autofree char *with_point = strchr(cell, ',') ? g_strdelimit(g_strdup(cell), ",", '.') : NULL;
    return printed_read(with_point != NULL ? with_point : cell, number) ||
           read_grouped(cell, number);
}

bool delimited_is_ambiguous(const char *cell)
{
    size_t lead = strspn(cell, DIGITS);
    return lead >= 1 && lead <= 3 && cell[0] != '0' && (cell[lead] == '.' || cell[lead] == ',') &&
           strspn(cell + lead + 1, DIGITS) == 3 && cell[lead + 4] == '\0';
}

char delimited_decimal_mark(const char *cell)
{
    const char *first = strpbrk(cell, ".,");
    Printed number = {0};
    if (first == NULL || delimited_is_ambiguous(cell) || !delimited_number(cell, &number)) {
        return 0;
    }
    const char *second = strpbrk(first + 1, ".,");
    if (second == NULL) {
        return *first;
    }
    return *first == '.' ? ',' : '.';
}

bool delimited_number_with(const char *cell, char decimal_mark, Printed *number)
{
    bool is_grouped = delimited_is_ambiguous(cell) && strchr(cell, decimal_mark) == NULL;
    return is_grouped ? read_grouped(cell, number) : delimited_number(cell, number);
}

bool delimited_count(const char *cell, double *count)
{
    Printed number = {0};
    bool is_read = delimited_is_ambiguous(cell) ? read_grouped(cell, &number)
                                                : delimited_number(cell, &number);
    *count = number.value;
    return is_read && number.value == floor(number.value) &&
           fabs(number.value) <= EXACT_INTEGER_MAX;
}
