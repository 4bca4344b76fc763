/* What one cell of a table holds. */
#include "grid.h"

#include "gemmwatch/units.h"

#include <string.h>

#define CELL_UNIT "([\\p{L}%×][\\p{L}/]*)?\\s*"

enum {
    CELL_FIGURE_MAX_BYTES = 200
};

bool cell_figure(const char *cell, CellFigure *figure)
{
    static Pattern pattern = {
        .source = "^~?([+-]?[.,]?\\d(?:[\\d.,']|[ \u202f](?=\\d{3}))*(?:e[+-]?\\d+)?)\\s*" CELL_UNIT
                  "(?:(?:±|\\+/?-)\\s*[\\d.,]+(?:e[+-]?\\d+)?\\s*" CELL_UNIT
                  ")?(?:[(\\[](.*)[])])?\\s*([mun\u00b5\u03bc]s|.?\\x{fe0f}?)$"};
    static Pattern failure = {.source = "fail|wrong|incorrect|mismatch|^nan$"};
    Printed number = {0};
    figure->check = CHECK_UNCHECKED;
    if (strlen(cell) < CELL_WORD_BYTES && text_to_number(cell, &number.value)) {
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
    bool ends_in_unit = unit_find(groups[5]) != NULL && groups[2][0] == '\0';
    if (groups[5][0] != '\0' && !ends_in_unit &&
        g_unichar_type(g_utf8_get_char(groups[5])) != G_UNICODE_OTHER_SYMBOL &&
        groups[5][0] != '*') {
        return false;
    }
    const char *aside = g_strstrip(groups[4]);
    const char *unit = groups[ends_in_unit ? 5 : 2];
    if (unit[0] == '\0' && (unit_find(groups[3]) != NULL || strchr(groups[3], '/') != NULL)) {
        unit = groups[3];
    } else if (unit[0] == '\0' && unit_find(aside) != NULL) {
        unit = aside;
    }
    figure->check = cell_verdict(aside[0] != '\0' ? aside : groups[5]);
    figure->check =
        figure->check == CHECK_PASSED && aside[0] == '\0' ? CHECK_UNCHECKED : figure->check;
    figure->check = pattern_test(&failure, aside) ? CHECK_FAILED : figure->check;
    return g_strlcpy(figure->number, groups[1], sizeof figure->number) < sizeof figure->number &&
           g_strlcpy(figure->unit, unit, sizeof figure->unit) < sizeof figure->unit &&
           delimited_number(figure->number, &number);
}

bool cell_is_figure(const char *cell)
{
    static Pattern suffix = {.source = "^(?:[%x×]|[KMGT]?i?B?|.*/(?:s|sec|op|it|iter))$"};
    CellFigure figure;
    return cell_figure(cell, &figure) &&
           (figure.unit[0] == '\0' || unit_find(figure.unit) != NULL ||
            pattern_test(&suffix, figure.unit));
}

Check cell_verdict(const char *cell)
{
    static Pattern failed = {
        .source = "^(?:(?:cuda )?(?:oom|out of "
                  "memory)|fail(?:ed|ure)?|\\w*error|crash(?:ed)?|timed? ?out|"
                  "incorrect|wrong|mismatch|hang|not ok|killed|segfault|segmentation fault|did not "
                  "finish|失败|不通过)(?:\\s*[(:].*| results?| "
                  "answers?)?$|^[\u274c\u2717\u2718]"};
    static Pattern skipped = {.source = "^(?:skip(?:ped)?|unsupported|not.supported|不支持)$"};
    static Pattern passed = {
        .source = "^(?:pass(?:ed)?|ok|success|correct|通过)(?:\\s*[(:].*)?$|^[\u2705\u2713\u2714]"};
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
    static Pattern negative = {.source = "^(?:false|no?|0(?:[.,]0+)?)$"};
    static Pattern positive = {.source = "^(?:true|y(?:es)?|1(?:[.,]0+)?)$"};
    if (cell[strspn(cell, "0123456789.")] == '\0' && cell[strspn(cell, "01.")] != '\0') {
        return CHECK_UNCHECKED;
    }
    if (pattern_test(&negative, cell)) {
        return CHECK_FAILED;
    }
    return pattern_test(&positive, cell) ? CHECK_PASSED : cell_verdict(cell);
}

bool cell_is_placeholder(const char *cell)
{
    static Pattern placeholder = {
        .source = "^(?:#?n/?a|-?nan|none|null|not (?:run|checked)|unchecked|[-\u2013\u2014/?]+)$"};
    return cell[0] == '\0' || pattern_test(&placeholder, cell);
}

bool cell_is_side_order(const char *letters)
{
    static Pattern order = {.source = "^(?=.*m)(?=.*n)(?=.*k)(?:[mnk]{3}|(?=.*b)[bmnk]{4})$"};
    return pattern_test(&order, letters);
}

bool cell_shape(const char *cell, const char *order, Fields *sides)
{
    static Pattern shape = {.source = "^[\\Wbmnkx_\\d]{5,100}$"};
    static Pattern not_side = {.source = "[^bmnk]+"};
    static Pattern not_digit = {.source = "\\D+"};
    static Pattern abbreviated = {.source = "\\d[km](?![=:\\d])|\\d\\.\\d"};
    if (!pattern_test(&shape, cell) || pattern_test(&abbreviated, cell)) {
        return false;
    }
    g_autofree char *lower = g_ascii_strdown(cell, -1);
    g_autofree char *letters = pattern_replace(&not_side, lower, "");
    g_autofree char *digits = pattern_replace(&not_digit, cell, " ");
    g_autoptr(GPtrArray) numbers = words_of(digits);
    order = letters[0] != '\0' ? letters : order;
    if (order == NULL || !cell_is_side_order(order) || numbers->len != strlen(order)) {
        return false;
    }
    for (guint i = 0; i < numbers->len; i++) {
        int64_t side = 0;
        if (!text_to_integer(numbers->pdata[i], 1, G_MAXINT32, &side)) {
            return false;
        }
        fields_set_number(sides, (char[]){g_ascii_tolower(order[i]), '\0'}, (double)side);
    }
    return true;
}
