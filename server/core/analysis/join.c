/* Pairs the two sides' figures into rows. */
#include "stages.h"

#include "gemmwatch/text.h"

#include <math.h>

/* Few rows have a note, so the rest share one empty list. */
static const GPtrArray no_notes;

void row_add_note(CompareRow *row, const char *format, ...)
{
    if (row->notes == &no_notes) {
        row->notes = g_ptr_array_new_with_free_func(g_free);
    }
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add((GPtrArray *)row->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void row_free(CompareRow *row)
{
    case_clear(&row->subject);
    if (row->notes != &no_notes) {
        g_ptr_array_unref((GPtrArray *)row->notes);
    }
    g_free(row);
}

/* A pass says more than its plain form, so the row is named after the side that has one. */
static const Figure *naming_figure(const Figure *baseline, const Figure *candidate)
{
    if (candidate == NULL || (baseline != NULL && case_pass(&candidate->subject) == PASS_NONE &&
                              case_pass(&baseline->subject) != PASS_NONE)) {
        return baseline;
    }
    return candidate;
}

static void note_trouble(CompareRow *row, SideKind side)
{
    const Figure *figure = row->figures[side];
    if (figure == NULL || (figure->is_derived && !row->is_counted)) {
        return;
    }
    if (figure->impossible != NULL) {
        row_add_note(row, "the %s is left out: %s", side_names[side], figure->impossible);
    } else if (!figure_has_value(figure)) {
        row_add_note(row, "the %s %s: %s", side_names[side],
                     figure->check == CHECK_FAILED ? "failed" : "skipped it",
                     figure->reason != NULL ? figure->reason : "no reason given");
    } else if (figure->checks[CHECK_FAILED] > 0) {
        row_add_note(row, "the %s's %s", side_names[side], figure->reason);
    }
    if (figure_has_value(figure) && figure->reported_s > 0) {
        row_add_note(row, "an impossible time of the %s is left out", side_names[side]);
    }
    const char *excuse = roofline_excuse(&figure->roofline, &figure->subject, figure->value);
    if (excuse != NULL) {
        row_add_note(row, "the %s is %s", side_names[side], excuse);
    }
}

void row_compare_figures(CompareRow *row)
{
    note_trouble(row, BASELINE);
    note_trouble(row, CANDIDATE);
    const Figure *baseline = row->figures[BASELINE];
    const Figure *candidate = row->figures[CANDIDATE];
    if (!figure_has_value(baseline) || !figure_has_value(candidate)) {
        return;
    }
    if (!g_str_equal(baseline->result->unit, candidate->result->unit) ||
        baseline->result->higher_is_better != candidate->result->higher_is_better) {
        row_add_note(row, "not comparable: the sides differ in unit (%s, %s) or in better",
                     baseline->result->unit, candidate->result->unit);
        return;
    }
    double ratio = candidate->result->higher_is_better ? candidate->value / baseline->value
                                                       : baseline->value / candidate->value;
    row->is_pair = true;
    row->speedup = baseline->value > 0 && candidate->value > 0 && isnormal(ratio) ? ratio : NAN;
}

static CompareRow *add_row(Comparison *comparison, const Figure *baseline, const Figure *candidate)
{
    g_assert(baseline != NULL || candidate != NULL);
    const Figure *naming = naming_figure(baseline, candidate);
    CompareRow *row = g_new0(CompareRow, 1);
    row->subject = case_copy(&naming->subject);
    for (guint i = 0; i < comparison->left_out->len; i++) {
        fields_remove(&row->subject.params, comparison->left_out->pdata[i]);
    }
    row->label = candidate != NULL ? candidate->label : NULL;
    if (row->label == NULL && baseline != NULL) {
        row->label = baseline->label;
    }
    row->figures[BASELINE] = baseline;
    row->figures[CANDIDATE] = candidate;
    row->speedup = NAN;
    row->is_counted = true;
    row->rank = naming->suite_rank;
    row->notes = &no_notes;
    g_ptr_array_add(comparison->rows, row);
    return row;
}

static void note_unstated(const Comparison *comparison, CompareRow *row, SideKind silent_side)
{
    g_auto(Case) silent = case_plain_form(&row->figures[silent_side]->subject);
    g_auto(Case) other = case_plain_form(&row->figures[!silent_side]->subject);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < other.params.count; i++) {
        const Field *field = other.params.items[i];
        if (case_param_or_default(&silent, field->name) != NULL ||
            text_list_contains(comparison->left_out, field->name)) {
            continue;
        }
        g_ptr_array_add(names, field->name);
        if (!g_str_equal(field->name, "layout") || case_pass(&row->subject) == PASS_NONE) {
            fields_set(&row->subject.params, field);
        }
    }
    if (names->len > 0) {
        g_autofree char *list = text_list_join(names, " or ");
        row_add_note(row, "the %s does not state %s; paired with the only case that fits",
                     side_names[silent_side], list);
    }
}

static void add_pair(Comparison *comparison, const Figure *baseline, const Figure *candidate,
                     Fit fit)
{
    CompareRow *row = add_row(comparison, baseline, candidate);
    if (comparison->left_out->len > 0 &&
        fabs(case_flop(&baseline->subject) - case_flop(&candidate->subject)) > 0) {
        row_add_note(
            row,
            "the sides do different amounts of work; speedup and verdict compare time, not TFLOPS");
    }
    if (fit == FIT_PLAIN_FORM) {
        row_add_note(row, "paired with its plain form");
    } else if (fit == FIT_UNSTATED) {
        note_unstated(comparison, row, BASELINE);
        note_unstated(comparison, row, CANDIDATE);
    }
}

static void add_single(Comparison *comparison, SideKind side, const Figure *figure, CaseMatch match)
{
    CompareRow *row =
        add_row(comparison, side == BASELINE ? figure : NULL, side == CANDIDATE ? figure : NULL);
    if (match.count > 1) {
        row_add_note(row,
                     "not paired: %u cases of the %s fit; a selector such as dtype:bf16 picks one",
                     match.count, side_names[!side]);
    } else if (match.count == 1) {
        row_add_note(row, "not paired: the %s's case that fits it also fits another",
                     side_names[!side]);
    }
}

/* For each candidate, the baseline that is the very same case, which no other could fit better. */
static const Figure **find_twins(const Comparison *comparison, bool *is_paired)
{
    const GPtrArray *baselines = comparison->sides[BASELINE].figures;
    const GPtrArray *candidates = comparison->sides[CANDIDATE].figures;
    const Figure **twins = g_new0(const Figure *, candidates->len);
    g_autoptr(GHashTable) positions = case_table_new(NULL);
    for (guint i = 0; comparison->left_out->len == 0 && i < baselines->len; i++) {
        if (!g_hash_table_insert(positions, &((Figure *)baselines->pdata[i])->subject,
                                 GUINT_TO_POINTER(i + 1))) {
            return twins;
        }
    }
    for (guint i = 0; i < candidates->len; i++) {
        guint number = GPOINTER_TO_UINT(
            g_hash_table_lookup(positions, &((Figure *)candidates->pdata[i])->subject));
        if (number > 0 && !is_paired[number - 1]) {
            twins[i] = baselines->pdata[number - 1];
            is_paired[number - 1] = true;
        }
    }
    return twins;
}

/* Of each side, the cases that some case without a twin could fit. */
typedef struct {
    const Side *sides;
    CaseIndex *indices[SIDE_COUNT];
    GArray *positions[SIDE_COUNT]; /* guint: of each indexed case among the side's figures */
} Search;

static void search_clear(Search *search)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        case_index_free(search->indices[side]);
        g_array_unref(search->positions[side]);
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static const Case *case_at(const Side *side, guint position)
{
    return &((const Figure *)side->figures->pdata[position])->subject;
}

static Search search_new(const Comparison *comparison, const bool *is_paired, const Figure **twins)
{
    Search search = {.sides = comparison->sides};
    g_autoptr(CaseIndex) singles = case_index_new(comparison->left_out);
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (guint i = 0; i < search.sides[side].figures->len; i++) {
            if (side == BASELINE ? !is_paired[i] : twins[i] == NULL) {
                case_index_add(singles, case_at(&search.sides[side], i));
            }
        }
    }
    for (int side = 0; side < SIDE_COUNT; side++) {
        search.indices[side] = case_index_new(comparison->left_out);
        search.positions[side] = g_array_new(FALSE, FALSE, sizeof(guint));
        for (guint i = 0; i < search.sides[side].figures->len; i++) {
            if (case_index_has_kin(singles, case_at(&search.sides[side], i))) {
                case_index_add(search.indices[side], case_at(&search.sides[side], i));
                g_array_append_val(search.positions[side], i);
            }
        }
    }
    return search;
}

static CaseMatch find_fit(const Search *search, SideKind side, guint position)
{
    CaseMatch match =
        case_index_find(search->indices[!side], case_at(&search->sides[side], position));
    if (match.count > 0) {
        match.position = g_array_index(search->positions[!side], guint, match.position);
    }
    return match;
}

void join_sides(Comparison *comparison)
{
    const GPtrArray *baselines = comparison->sides[BASELINE].figures;
    const GPtrArray *candidates = comparison->sides[CANDIDATE].figures;
    g_autofree bool *is_paired = g_new0(bool, baselines->len + 1);
    g_autofree const Figure **twins = find_twins(comparison, is_paired);
    g_auto(Search) search = search_new(comparison, is_paired, twins);

    /* Two cases pair when each is the other's one closest fit. Anything less would be a guess. */
    for (guint i = 0; i < candidates->len; i++) {
        if (twins[i] != NULL) {
            add_pair(comparison, twins[i], candidates->pdata[i], FIT_EXACT);
            continue;
        }
        CaseMatch match = find_fit(&search, CANDIDATE, i);
        CaseMatch back =
            match.count == 1 ? find_fit(&search, BASELINE, match.position) : (CaseMatch){0};
        if (back.count == 1 && back.position == i) {
            is_paired[match.position] = true;
            add_pair(comparison, baselines->pdata[match.position], candidates->pdata[i], match.fit);
        } else {
            add_single(comparison, CANDIDATE, candidates->pdata[i], match);
        }
    }
    for (guint i = 0; i < baselines->len; i++) {
        if (!is_paired[i]) {
            add_single(comparison, BASELINE, baselines->pdata[i], find_fit(&search, BASELINE, i));
        }
    }
}
