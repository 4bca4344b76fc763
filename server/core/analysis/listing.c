#include "gemmwatch/listing.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "row_columns.h"
#include "row_filter.h"

#include <math.h>
#include <string.h>

/* A row with its cell in the column that is sorted by. */
typedef struct {
    CompareRow *row;
    guint shape; /* its position in the comparison */
    double number;
    char *text;
} Entry;

static void entry_clear(gpointer entry)
{
    g_free(((Entry *)entry)->text);
}

static bool is_empty(const Entry *entry)
{
    return isnan(entry->number) && entry->text == NULL;
}

static Entry entry_new(const CompareShape *shape, CompareRow *row, const RowColumn *column)
{
    Entry entry = {.row = row, .number = NAN};
    const CompareRow *read = column->pass == PASS_NONE ? row : shape->rows[column->pass];
    if (read != NULL && column->number != NULL) {
        entry.number = column->number(read, column->side);
    } else if (read != NULL) {
        entry.text = column->text(read, column->side);
    }
    return entry;
}

/* Empty cells come last, whichever the direction. */
static int by_cell(gconstpointer left, gconstpointer right, gpointer direction)
{
    const Entry *one = left;
    const Entry *other = right;
    if (is_empty(one) || is_empty(other)) {
        return is_empty(one) - is_empty(other);
    }
    int order = one->text != NULL ? strverscmp(one->text, other->text)
                                  : (one->number > other->number) - (one->number < other->number);
    return *(const int *)direction * order;
}

static const RowColumn *find_column(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const RowColumn *column = row_columns; column->name != NULL; column++) {
        if (g_str_equal(column->name, name)) {
            return column;
        }
        g_ptr_array_add(names, (char *)column->name);
    }
    g_autofree char *known = text_list_join(names, ", ");
    error_set(error, ERROR_INVALID_INPUT, "sort: must be one of %s, after - for descending", known);
    return NULL;
}

static GArray *entries_that_pass(const Comparison *comparison, RowFilter *filter,
                                 const RowColumn *column)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(entries, entry_clear);
    for (guint i = 0; i < comparison->shapes->len; i++) {
        const CompareShape *shape = comparison->shapes->pdata[i];
        for (size_t pass = 0; pass < G_N_ELEMENTS(shape->rows); pass++) {
            if (shape->rows[pass] != NULL && row_filter_passes(filter, shape->rows[pass])) {
                Entry entry = entry_new(shape, shape->rows[pass], column);
                entry.shape = i;
                g_array_append_val(entries, entry);
            }
        }
    }
    return entries;
}

Listing *listing_new(const Comparison *comparison, const RowChoice *choice, GError **error)
{
    const char *sort = choice->sort != NULL ? choice->sort : "rank";
    int direction = sort[0] == '-' ? -1 : 1;
    const RowColumn *column = find_column(sort + (direction < 0), error);
    g_autoptr(RowFilter) filter = column != NULL ? row_filter_new(choice, error) : NULL;
    if (filter == NULL) {
        return NULL;
    }
    g_autoptr(GArray) entries = entries_that_pass(comparison, filter, column);
    if (choice->sort != NULL) {
        g_array_sort_with_data(entries, by_cell, &direction);
    }

    Listing *listing = g_new(Listing, 1);
    *listing = (Listing){g_ptr_array_sized_new(entries->len), g_ptr_array_new()};
    g_autofree bool *is_listed = g_new0(bool, comparison->shapes->len);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        g_ptr_array_add(listing->rows, entry->row);
        if (!is_listed[entry->shape]) {
            is_listed[entry->shape] = true;
            g_ptr_array_add(listing->shapes, comparison->shapes->pdata[entry->shape]);
        }
    }
    return listing;
}

void listing_free(Listing *listing)
{
    g_ptr_array_unref(listing->rows);
    g_ptr_array_unref(listing->shapes);
    g_free(listing);
}

Comparison listing_view(const Comparison *comparison, const Listing *listing)
{
    Comparison view = *comparison;
    view.listed_rows = listing->rows;
    view.shapes = listing->shapes;
    return view;
}

static bool has_cell(const CompareShape *shape, const RowColumn *column)
{
    bool is_found = false;
    for (size_t pass = 0; !is_found && pass < G_N_ELEMENTS(shape->rows); pass++) {
        if (shape->rows[pass] != NULL) {
            Entry entry = entry_new(shape, shape->rows[pass], column);
            is_found = !is_empty(&entry);
            entry_clear(&entry);
        }
    }
    return is_found;
}

/* Shape by shape, since fetching each from memory takes longer than looking at it. */
GPtrArray *comparison_filled_columns(const Comparison *comparison)
{
    GPtrArray *filled = g_ptr_array_new();
    g_autoptr(GPtrArray) empty = g_ptr_array_new();
    for (const RowColumn *column = row_columns; column->name != NULL; column++) {
        if (!g_str_equal(column->name, "per_peak") || comparison_has_two_profiles(comparison)) {
            g_ptr_array_add(empty, (RowColumn *)column);
        }
    }
    for (guint i = 0; i < comparison->shapes->len; i++) {
        for (guint j = empty->len; j-- > 0;) {
            const RowColumn *column = empty->pdata[j];
            if (has_cell(comparison->shapes->pdata[i], column)) {
                g_ptr_array_add(filled, (char *)column->name);
                g_ptr_array_remove_index(empty, j);
            }
        }
    }
    return filled;
}

static void add_numbers(GChecksum *checksum, const double *numbers, size_t count)
{
    g_checksum_update(checksum, (const guchar *)numbers, (gssize)(count * sizeof(double)));
}

/* It guards against change and not against forgery, so the quickest hash will do. */
char *comparison_digest(const Comparison *comparison)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const GPtrArray *runs = comparison->sides[side].runs;
        add_numbers(checksum, (const double[]){runs->len, comparison->decision.gate}, 2);
        for (guint i = 0; i < runs->len; i++) {
            add_numbers(checksum, &(double){(double)((const Run *)runs->pdata[i])->id}, 1);
        }
    }
    for (guint i = 0; i < comparison->rows->len; i++) {
        const CompareRow *row = comparison->rows->pdata[i];
        const double numbers[] = {row->rank, row->speedup,
                                  row->is_pair ? row->ruling.judgement.bound_worse : 0,
                                  (double)row_reason(row) * VERDICT_COUNT + row_verdict(row)};
        add_numbers(checksum, numbers, G_N_ELEMENTS(numbers));
    }
    return g_strndup(g_checksum_get_string(checksum), 16);
}
