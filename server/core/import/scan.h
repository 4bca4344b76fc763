/* What adapters read text with: lines, patterns, and numbers as tools print them. */
#ifndef CORE_IMPORT_SCAN_H
#define CORE_IMPORT_SCAN_H

#include <glib.h>
#include <math.h>
#include <stdbool.h>

/* No tool prints a longer line of results, and patterns may be slow on one. */
enum {
    LINE_MAX_BYTES = 16384
};

typedef struct {
    const char *rest;
    GString *line; /* the current one, without its end; the caller may change it */
    size_t number; /* from 1 */
} Lines;

Lines lines_of(const char *text);
bool lines_next(Lines *lines);
void lines_clear(Lines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, lines_clear)

/* Where a quoted cell is left open and soon closed, takes the lines that it spans as one. */
void lines_join_quoted(Lines *lines);

/* Turns full-width letters, digits and brackets, as Chinese keyboards type them, into ASCII. */
void lines_narrow(Lines *lines);

/* The whole lines within so many bytes of each end of the text. */
char *lines_at_ends(const char *text, size_t end_bytes);

size_t lines_count_ends(const char *start, const char *end);

/* The words between spaces and tabs. */
GPtrArray *words_of(const char *text);

/* A regular expression that ignores letter case, compiled at first use. Declare it static. */
typedef struct {
    const char *source;
    GRegex *compiled;
} Pattern;

const GRegex *pattern_regex(Pattern *pattern);
bool pattern_test(Pattern *pattern, const char *text);

/* NULL when it does not match; else the whole match and then every group, "" where one is unused.
 */
GStrv pattern_groups(Pattern *pattern, const char *text);

/* The first group of a match, or NULL. */
char *pattern_find(Pattern *pattern, const char *text);

/* A copy with `replacement` for every match. */
char *pattern_replace(Pattern *pattern, const char *text, const char *replacement);

/* Whether any line matches. Only lines that have exactly `clue` in them are tried. */
bool pattern_in_any_line(Pattern *pattern, const char *clue, const char *text);

/* A number with how far rounding may have moved it: "0.53" is 0.53, give or take 0.005. */
typedef struct {
    double value;
    double rounding;
} Printed;

#define PRINTED_NONE ((Printed){NAN, 0})

bool printed_read(const char *text, Printed *printed);

/* Whether `time * rate` can be `work`, given their rounding. The units must agree. */
bool printed_agree(Printed time, Printed rate, double work);

/* The time, or `work` over the rate where the rate's further digits show it to be another. */
double printed_best_time(Printed time, Printed rate, double work);

#endif
