/* What a table's headings and cells show of each column. */
#include "table.h"

#include "gemmwatch/units.h"

#include <string.h>

enum {
    MEASURED_DIGITS_MIN = 3, /* a setting such as 0.5 has fewer */
    SIZE_STEP = 8,
    KNOWN_FIGURES_MAX = 1000,
    RATIO_ROWS_MAX = 16,
    RATIO_COLUMNS_MAX = 32,
};

static bool is_relative(const char *unit)
{
    return g_strv_contains((const char *[]){"%", "x", "X", "×", NULL}, unit);
}

static void tally_figure(const CellFigure *figure, Tally *tally)
{
    static Pattern padding = {.source = "[.,]\\d*00$"};
    Printed number = {0};
    delimited_number_with(figure->number, '.', &number);
    bool is_fraction = number.value != floor(number.value);
    g_autofree char *digits =
        g_ascii_strdown(figure->number, (gssize)strcspn(figure->number, "eE"));
    g_strstrip(g_strdelimit(digits, "0.,+-", ' '));
    size_t digit_count =
        strlen(digits) - (strpbrk(figure->number, ".,") != NULL && fabs(number.value) > 1);
    tally->least = tally->figures == 0 ? number.value : fmin(tally->least, number.value);
    tally->figures++;
    tally->with_unit += figure->unit[0] != '\0' && !is_relative(figure->unit);
    tally->relative += is_relative(figure->unit);
    tally->fractions += is_fraction;
    tally->precise +=
        is_fraction && digit_count + (fabs(number.value) < 0.1) >= MEASURED_DIGITS_MIN;
    bool is_padded =
        g_str_has_suffix(figure->number, "00") && pattern_test(&padding, figure->number);
    tally->round +=
        !is_fraction && (number.value < SIZE_STEP || fmod(number.value, SIZE_STEP) == 0 ||
                         g_str_has_suffix(figure->number, ".0") || is_padded);
    tally->padded += is_fraction && is_padded;
}

static void tally_text(const char *cell, Tally *tally)
{
    static Pattern compound = {
        .source = "(?<![\\w.])\\d[\\d.,]* ?(?:[mun\u00b5\u03bc]s|[GT]FLOPS|[MGT]i?B/s)\\b|"
                  "^[\\d.]*\\.\\d+ ?(?:/|->|\u2192|vs) ?[\\d.]+"};
    g_auto(Fields) sides = {0};
    g_autofree char *dtype = dtype_canonical(cell);
    g_autofree char *unit = strpbrk(cell, "([, ") != NULL ? title_unit(cell) : NULL;
    tally->compound += pattern_test(&compound, cell);
    tally->unit_names += unit != NULL;
    tally->shapes += cell_shape(cell, NULL, &sides);
    tally->types += dtype_size_bytes(dtype) > 0;
    tally->alternatives += heading_names_alternative(cell);
}

/* "7B" and "4K" are names and sizes, but "7 MB" under "memory" is a figure. */
static bool has_usable_unit(const CellFigure *figure, const Heading *heading)
{
    return figure->unit[0] == '\0' || is_relative(figure->unit) ||
           unit_find(figure->unit) != NULL || strchr(figure->unit, '/') != NULL ||
           (heading_is_of_memory(heading) && unit_is_of_bytes(figure->unit));
}

static void tally_cell(const char *cell, const Heading *heading, Tally *tally)
{
    CellFigure figure;
    if (cell_figure(cell, &figure) && has_usable_unit(&figure, heading)) {
        tally_figure(&figure, tally);
    } else if (cell_is_placeholder(cell)) {
        return;
    } else if (cell_verdict(cell) != CHECK_UNCHECKED) {
        tally->verdicts++;
        tally->failures += cell_verdict(cell) == CHECK_FAILED;
        return;
    } else {
        tally_text(cell, tally);
    }
    tally->filled++;
    Check flag = strlen(cell) < CELL_WORD_BYTES / 4 ? cell_check(cell) : CHECK_UNCHECKED;
    tally->flags += flag != CHECK_UNCHECKED;
    tally->denials += flag == CHECK_FAILED;
}

static Tally tally_column(const Mapping *mapping, guint position, const Heading *heading)
{
    /* Of a tool's own column of times, it only remains to see that it has figures. */
    const Column *column = mapping_column(mapping, position);
    bool is_known =
        mapping->built_in != NULL && column->is_settled && unit_is_of_time(column->unit);
    guint figures_max = is_known ? KNOWN_FIGURES_MAX : G_MAXUINT;
    const Grid *grid = mapping->grid;
    Tally tally = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint row = 0; row < grid->rows->len && tally.figures < figures_max; row++) {
        const char *cell = grid_cell(grid, row, position);
        if ((row == 0 || cell != grid_cell(grid, row - 1, position)) &&
            g_hash_table_add(seen, (char *)cell)) {
            tally_cell(cell, heading, &tally);
        }
    }
    tally.repeats = g_hash_table_size(seen) * 2 <= grid->rows->len;
    return tally;
}

static void evidence_clear(gpointer data)
{
    heading_clear(&((Evidence *)data)->heading);
}

GArray *evidence_gather(const Mapping *mapping)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Evidence));
    g_array_set_clear_func(all, evidence_clear);
    for (guint i = 0; i < mapping->columns->len; i++) {
        Evidence evidence = {.heading = heading_read(mapping_column(mapping, i)->heading)};
        evidence.cells = tally_column(mapping, i, &evidence.heading);
        evidence.is_numeric =
            evidence.cells.figures > 0 && evidence.cells.figures * 2 >= evidence.cells.filled;
        g_array_append_val(all, evidence);
    }
    return all;
}

static Printed number_at(const Grid *grid, guint row, guint position)
{
    CellFigure figure;
    Printed number = PRINTED_NONE;
    if (cell_figure(grid_cell(grid, row, position), &figure)) {
        delimited_number(figure.number, &number);
    }
    return number;
}

static bool is_quotient(const Grid *grid, guint position, guint above, guint below)
{
    guint row_count = 0;
    for (guint row = 0; row < MIN(grid->rows->len, RATIO_ROWS_MAX); row++) {
        Printed ratio = number_at(grid, row, position);
        Printed top = number_at(grid, row, above);
        Printed bottom = number_at(grid, row, below);
        double exact = top.value / bottom.value;
        double slack =
            ratio.rounding + exact * (top.rounding / top.value + bottom.rounding / bottom.value);
        if (fabs(exact - ratio.value) > fmin(slack, ratio.rounding + exact / 100)) {
            return false;
        }
        row_count += isfinite(exact - ratio.value) && ratio.rounding < ratio.value / 20;
    }
    return row_count >= MIN(grid->rows->len, 2);
}

bool evidence_is_ratio(const Mapping *mapping, const Evidence *evidence, guint position)
{
    guint first = position > RATIO_COLUMNS_MAX ? position - RATIO_COLUMNS_MAX : 0;
    for (guint above = first; evidence[position].cells.fractions > 0 && above < position; above++) {
        for (guint below = first; below < position; below++) {
            if (above != below && mapping_column(mapping, above)->role == ROLE_VALUE &&
                mapping_column(mapping, below)->role == ROLE_VALUE &&
                is_quotient(mapping->grid, position, above, below)) {
                return true;
            }
        }
    }
    return false;
}
