/* Groups rows into shapes, in the suite's order or else the candidate's. */
#include "stages.h"

#include "gemmwatch/text.h"

static void group_rows(Comparison *comparison)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < comparison->rows->len; i++) {
        CompareRow *row = comparison->rows->pdata[i];
        Pass pass = case_pass(&row->subject);
        char *key = pass != PASS_NONE ? case_shape_key(&row->subject) : NULL;
        CompareShape *shape = key != NULL ? g_hash_table_lookup(by_key, key) : NULL;
        if (shape == NULL || shape->rows[pass] != NULL) {
            shape = g_new0(CompareShape, 1);
            shape->first = row;
            shape->rank = row->rank > 0 ? row->rank : comparison->shapes->len + 1;
            g_ptr_array_add(comparison->shapes, shape);
        }
        if (key != NULL) {
            g_hash_table_insert(by_key, key, shape);
        }
        shape->rows[pass] = row;
    }
}

static bool is_measured_as_one(const Figure *backward)
{
    return backward != NULL && !backward->is_derived;
}

static bool has_both_sides(const CompareRow *row)
{
    return row->figures[BASELINE] != NULL && row->figures[CANDIDATE] != NULL;
}

/* The backward work counts once: as bwd where a side measured it so, else as the two gradients. */
static void settle_counting(CompareShape *shape)
{
    CompareRow *backward = shape->rows[PASS_BWD];
    if (backward == NULL) {
        return;
    }
    bool has_gradient_rows = shape->rows[PASS_GRAD_A] != NULL && shape->rows[PASS_GRAD_B] != NULL;
    backward->is_counted = !has_gradient_rows || is_measured_as_one(backward->figures[BASELINE]) ||
                           is_measured_as_one(backward->figures[CANDIDATE]);
    for (Pass pass = PASS_GRAD_A; pass <= PASS_GRAD_B; pass++) {
        CompareRow *gradient = shape->rows[pass];
        if (gradient != NULL && !has_both_sides(gradient) && backward->is_counted &&
            has_both_sides(backward)) {
            gradient->is_counted = false;
        }
    }
}

static int by_rank(gconstpointer left, gconstpointer right)
{
    guint first = (*(CompareShape *const *)left)->rank;
    guint second = (*(CompareShape *const *)right)->rank;
    return (first > second) - (first < second);
}

void shapes_arrange(Comparison *comparison)
{
    group_rows(comparison);
    if (comparison->suite != NULL) {
        g_ptr_array_sort(comparison->shapes, by_rank);
    }

    guint position = 0;
    for (guint i = 0; i < comparison->shapes->len; i++) {
        CompareShape *shape = comparison->shapes->pdata[i];
        settle_counting(shape);
        for (size_t pass = 0; pass < G_N_ELEMENTS(shape->rows); pass++) {
            if (shape->rows[pass] != NULL) {
                shape->rows[pass]->rank = shape->rank;
                row_compare_figures(shape->rows[pass]);
                comparison->rows->pdata[position++] = shape->rows[pass];
            }
        }
    }
}
