/* The backward pass as both gradients: their times add, so its rate is their harmonic mean. */
#include "stages.h"

#include <math.h>

static char *combined_config(const Figure *grad_a, const Figure *grad_b)
{
    if (g_strcmp0(grad_a->config, grad_b->config) == 0) {
        return g_strdup(grad_a->config);
    }
    return g_strdup_printf("%s + %s", grad_a->config ? grad_a->config : "(unnamed)",
                           grad_b->config ? grad_b->config : "(unnamed)");
}

/* A sum is as doubtful as the more doubtful of its parts. */
static const Figure *more_doubtful(const Figure *left, const Figure *right)
{
    static const int doubt[CHECK_COUNT] = {
        [CHECK_PASSED] = 0, [CHECK_UNCHECKED] = 1, [CHECK_SKIPPED] = 2, [CHECK_FAILED] = 3};
    return doubt[right->check] > doubt[left->check] ? right : left;
}

static void add_unreached(const Figure *gradient, GArray *skips)
{
    guint position = 0;
    for (const Reading *skip; (skip = figure_next_unreached(gradient, NULL, &position)) != NULL;) {
        g_array_append_vals(skips, skip, 1);
    }
}

static Figure *combine(const Figure *grad_a, const Figure *grad_b)
{
    const Figure *doubtful = more_doubtful(grad_a, grad_b);
    bool has_trouble = doubtful->check == CHECK_FAILED || doubtful->check == CHECK_SKIPPED;
    const char *impossible = grad_a->impossible != NULL ? grad_a->impossible : grad_b->impossible;
    Figure backward = {
        .subject = case_with_pass(&grad_a->subject, PASS_BWD),
        .label = g_strdup(grad_a->label),
        .config = combined_config(grad_a, grad_b),
        .result = grad_a->result,
        .value = grad_a->value + grad_b->value,
        .check = doubtful->check,
        .reason = has_trouble ? g_strdup(doubtful->reason) : NULL,
        .reported_s = NAN,
        .impossible = has_trouble ? NULL : g_strdup(impossible),
        .is_derived = true,
        .sample_count = MIN(grad_a->sample_count, grad_b->sample_count),
        .run_count = MIN(grad_a->run_count, grad_b->run_count),
        .config_count = MAX(grad_a->config_count, grad_b->config_count),
        .suite_rank = grad_a->suite_rank,
        .scatter = fmax(grad_a->scatter, grad_b->scatter),
        .skips = g_array_new(FALSE, FALSE, sizeof(Reading)),
    };
    add_unreached(grad_a, backward.skips);
    add_unreached(grad_b, backward.skips);
    return g_memdup2(&backward, sizeof backward);
}

static const Figure *sibling(GHashTable *by_key, const Figure *figure, Pass pass)
{
    g_auto(Case) subject = case_with_pass(&figure->subject, pass);
    g_autofree char *key = case_key(&subject);
    return g_hash_table_lookup(by_key, key);
}

void backward_derive(GPtrArray *figures)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) first_gradients = g_ptr_array_new();
    for (guint i = 0; i < figures->len; i++) {
        Figure *figure = figures->pdata[i];
        Pass pass = result_is_time(figure->result) ? case_pass(&figure->subject) : PASS_NONE;
        if (pass == PASS_GRAD_A) {
            g_ptr_array_add(first_gradients, figure);
        } else if (pass == PASS_GRAD_B || pass == PASS_BWD) {
            g_hash_table_insert(by_key, case_key(&figure->subject), figure);
        }
    }

    for (guint i = 0; i < first_gradients->len; i++) {
        const Figure *grad_a = first_gradients->pdata[i];
        const Figure *grad_b = sibling(by_key, grad_a, PASS_GRAD_B);
        if (grad_b != NULL && sibling(by_key, grad_a, PASS_BWD) == NULL) {
            g_ptr_array_add(figures, combine(grad_a, grad_b));
        }
    }
}

static bool has_plain_gemm(const GPtrArray *figures)
{
    for (guint i = 0; i < figures->len; i++) {
        const Case *subject = &((const Figure *)figures->pdata[i])->subject;
        if (case_is_gemm(subject) && fields_find(&subject->params, "layout") != NULL) {
            return true;
        }
    }
    return false;
}

/* Only the geometry is rewritten: the figure keeps its own types. */
static void rewrite_as_pass(Figure *figure, const Case *gradient)
{
    static const char *const geometry[] = {"m", "n", "k", "shapes", "pass"};
    fields_remove(&figure->subject.params, "layout");
    for (size_t i = 0; i < G_N_ELEMENTS(geometry); i++) {
        const Field *field = fields_find(&gradient->params, geometry[i]);
        if (field != NULL) {
            fields_set(&figure->subject.params, field);
        }
    }
}

void backward_derive_for(GPtrArray *figures, const GPtrArray *others, const GPtrArray *left_out)
{
    if (!has_plain_gemm(figures)) {
        return;
    }
    g_autoptr(CaseIndex) index = NULL;
    for (guint i = 0; i < others->len; i++) {
        const Figure *other = others->pdata[i];
        if (case_pass(&other->subject) != PASS_BWD) {
            continue;
        }
        index = index != NULL ? index : figures_index(figures, left_out);
        for (Pass pass = PASS_GRAD_A; pass <= PASS_GRAD_B; pass++) {
            g_auto(Case) gradient = case_with_pass(&other->subject, pass);
            CaseMatch match = case_index_find(index, &gradient);
            if (match.fit == FIT_PLAIN_FORM && match.count == 1) {
                rewrite_as_pass(figures->pdata[match.position], &gradient);
            }
        }
    }
    backward_derive(figures);
}

void backward_follow_gradients(const CompareShape *shape)
{
    CompareRow *row = shape->rows[PASS_BWD];
    if (row == NULL || row->is_counted || isnan(row->speedup)) {
        return;
    }
    const Ruling *grad_a = &shape->rows[PASS_GRAD_A]->ruling;
    const Ruling *grad_b = &shape->rows[PASS_GRAD_B]->ruling;
    if (grad_a->evidence == EVIDENCE_NONE || grad_b->evidence == EVIDENCE_NONE) {
        return;
    }
    double change = -log(row->speedup);
    const Ruling *leader =
        (grad_a->judgement.change > grad_b->judgement.change) == (change > 0) ? grad_a : grad_b;
    Judgement judgement = {
        .verdict = VERDICT_SAME,
        .reason = REASON_WITHIN_NOISE,
        .change = change,
        .bound_worse = fmax(grad_a->judgement.bound_worse, grad_b->judgement.bound_worse),
        .bound_better = fmax(grad_a->judgement.bound_better, grad_b->judgement.bound_better)};
    if (change > judgement.bound_worse || -change > judgement.bound_better) {
        judgement.verdict = leader->judgement.verdict;
        judgement.reason = leader->judgement.reason;
    }
    row->ruling.judgement = judgement;
    row->ruling.evidence = MIN(grad_a->evidence, grad_b->evidence);
    row->ruling.history_count = MIN(grad_a->history_count, grad_b->history_count);
}
