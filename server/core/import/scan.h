/* What adapters read text with: lines, patterns, and numbers as tools print them. */
#ifndef CORE_IMPORT_SCAN_H
#define CORE_IMPORT_SCAN_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *rest;
    GString *line; /* the current one, without its end; the caller may change it */
    size_t number; /* from 1 */
} Lines;

Lines lines_of(const char *text);
bool lines_next(Lines *lines);
void lines_clear(Lines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, lines_clear)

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

/* Whether any line matches. Only lines with `clue` in them, in any case, are tried. */
bool pattern_in_any_line(Pattern *pattern, const char *clue, const char *text);

/* A number with how far rounding may have moved it: "0.53" is 0.53, give or take 0.005. */
typedef struct {
    double value;
    double rounding;
} Printed;

bool printed_read(const char *text, Printed *printed);

/* Whether `time * rate` can be `work`, given their rounding. The units must agree. */
bool printed_agree(Printed time, Printed rate, double work);

/* The time, or `work` over the rate where the rate was printed with more digits. */
double printed_best_time(Printed time, Printed rate, double work);

#endif
