/* What one cell of a table holds. */
#include "table.h"

#include "gemmwatch/units.h"

#include <string.h>

enum {
    CELL_FIGURE_MAX_BYTES = 200
};

bool cell_figure(const char *cell, CellFigure *figure)
{
    static Pattern pattern = {
        .source = "^~?([+-]?[.,]?\\d(?:[\\d.,']|[ \u202f](?=\\d{3}))*(?:e[+-]?\\d+)?)\\s*"
                  "([\\p{L}%×][\\p{L}/]*)?\\s*(?:(?:±|\\+/?-).*|\\((.*)\\))?$"};
    Printed number = {0};
    figure->check = CHECK_UNCHECKED;
    if (strlen(cell) < CELL_WORD_BYTES && printed_read(cell, &number)) {
        g_strlcpy(figure->number, cell, sizeof figure->number);
        figure->unit[0] = '\0';
        return true;
    }
    bool may_be_figure =
        strspn(cell, "0123456789+-.,~") > 0 && strlen(cell) < CELL_FIGURE_MAX_BYTES;
    g_auto(GStrv) groups = may_be_figure ? pattern_groups(&pattern, cell) : NULL;
    if (groups == NULL) {
        return false;
    }
    const char *aside = g_strstrip(groups[3]);
    const char *unit = groups[2][0] == '\0' && unit_find(aside) != NULL ? aside : groups[2];
    figure->check = aside[0] != '\0' ? cell_verdict(aside) : CHECK_UNCHECKED;
    return g_strlcpy(figure->number, groups[1], sizeof figure->number) < sizeof figure->number &&
           g_strlcpy(figure->unit, unit, sizeof figure->unit) < sizeof figure->unit &&
           delimited_number(figure->number, &number);
}

bool cell_is_figure(const char *cell)
{
    CellFigure figure;
    return cell_figure(cell, &figure);
}

Check cell_verdict(const char *cell)
{
    static Pattern failed = {
        .source = "^(?:oom|out of memory|fail(?:ed|ure)?|error|crash(?:ed)?|time ?out|"
                  "incorrect|wrong|mismatch|hang|失败)(?:\\s*[(:].*| results?| "
                  "answers?)?$|^[\u274c\u2717\u2718]"};
    static Pattern skipped = {.source = "^(?:skip(?:ped)?|unsupported|not.supported|不支持)$"};
    static Pattern passed = {.source =
                                 "^(?:pass(?:ed)?|ok|success|correct|通过)$|^[\u2705\u2713\u2714]"};
    if (pattern_test(&failed, cell)) {
        return CHECK_FAILED;
    }
    if (pattern_test(&skipped, cell)) {
        return CHECK_SKIPPED;
    }
    return pattern_test(&passed, cell) ? CHECK_PASSED : CHECK_UNCHECKED;
}

Check cell_check(const char *cell)
{
    static Pattern negative = {.source = "^(?:false|no)$"};
    static Pattern positive = {.source = "^(?:true|yes)$"};
    if (pattern_test(&negative, cell)) {
        return CHECK_FAILED;
    }
    return pattern_test(&positive, cell) ? CHECK_PASSED : cell_verdict(cell);
}

bool cell_is_placeholder(const char *cell)
{
    static Pattern placeholder = {.source = "^(?:#?n/?a|-?nan|none|null|[-\u2013\u2014/?]+)$"};
    return pattern_test(&placeholder, cell);
}

bool cell_shape(const char *cell, bool is_named_above, GemmShape *shape)
{
    static Pattern named = {.source = "^\\W*M\\s*[=:]\\s*(\\d{1,9})\\W+N\\s*[=:]\\s*(\\d{1,9})\\W+"
                                      "K\\s*[=:]\\s*(\\d{1,9})\\W*$"};
    static Pattern bare = {.source = "^\\W*(\\d{1,9})[\\Wx_]+(\\d{1,9})[\\Wx_]+(\\d{1,9})\\W*$"};
    g_auto(GStrv) sides = pattern_groups(&named, cell);
    if (sides == NULL && is_named_above) {
        sides = pattern_groups(&bare, cell);
    }
    if (sides != NULL) {
        *shape =
            (GemmShape){g_ascii_strtoll(sides[1], NULL, 10), g_ascii_strtoll(sides[2], NULL, 10),
                        g_ascii_strtoll(sides[3], NULL, 10)};
    }
    return sides != NULL;
}
