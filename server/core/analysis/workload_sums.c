/* Adds a step's cases up by family and op, and ranks them all. */
#include "stages.h"

#include "gemmwatch/family.h"

#include <math.h>

bool step_is_only_on(const StepCase *step, SideKind side)
{
    return !isnan(step->change_s) && isnan(step->sides[!side].time_s) &&
           !isnan(step->sides[side].time_s);
}

double step_sum_change_s(const StepSum *sum)
{
    bool is_compared = sum->compared_s[BASELINE] > 0 || sum->compared_s[CANDIDATE] > 0;
    return is_compared ? sum->compared_s[CANDIDATE] - sum->compared_s[BASELINE] : NAN;
}

double step_sum_speedup(const StepSum *sum)
{
    double speedup = sum->compared_s[BASELINE] / sum->compared_s[CANDIDATE];
    return isnormal(speedup) ? speedup : NAN;
}

double step_above_roofline_s(const StepTime *time)
{
    double above_s = time->time_s - time->roofline_s;
    return above_s < 0 ? 0 : above_s;
}

static StepSum sum_named(const char *name)
{
    return (StepSum){.name = name, .time_s = {NAN, NAN}};
}

/* A new case may be a missing one under another name, so only what it adds to that is lost. */
static void offset_new_by_missing(StepSum *sum, const StepCase *step)
{
    double offset_s = fmin(sum->new_s, sum->missing_s);
    const StepTime *candidate = &step->sides[CANDIDATE];
    if (step_is_only_on(step, CANDIDATE)) {
        sum->new_s += candidate->time_s;
    } else if (candidate->unseen != NULL && isnan(candidate->calls)) {
        sum->missing_s += fmax(step->sides[BASELINE].time_s, 0);
    }
    sum->compared_s[BASELINE] += fmin(sum->new_s, sum->missing_s) - offset_s;
}

static void sum_add(StepSum *sum, const StepCase *step)
{
    sum->case_count++;
    offset_new_by_missing(sum, step);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const StepTime *time = &step->sides[side];
        sum->unseen_counts[side] += time->unseen != NULL;
        if (isnan(time->time_s)) {
            continue;
        }
        sum->time_s[side] = fmax(sum->time_s[side], 0) + time->time_s;
        sum->compared_s[side] += isnan(step->change_s) ? 0 : time->time_s;
        if (!isnan(time->roofline_s)) {
            sum->with_roofline_s[side] += time->time_s;
            sum->above_roofline_s[side] += step_above_roofline_s(time);
        }
    }
}

static void sum_clear(gpointer data)
{
    g_clear_pointer(&((StepSum *)data)->ops, g_array_unref);
}

static StepSum *sum_find(GArray *sums, GHashTable *positions, const char *key, const char *name)
{
    gpointer position = NULL;
    if (!g_hash_table_lookup_extended(positions, key, NULL, &position)) {
        position = GUINT_TO_POINTER(sums->len);
        g_hash_table_insert(positions, g_strdup(key), position);
        StepSum sum = sum_named(name);
        g_array_append_val(sums, sum);
    }
    return &g_array_index(sums, StepSum, GPOINTER_TO_UINT(position));
}

/* What changed most comes first, and what could not be compared last, by its time. */
static int order_of(const double changes[2], const double times[2])
{
    double first = fmax(fabs(changes[0]), -1);
    double second = fmax(fabs(changes[1]), -1);
    if (first == second) {
        first = fmax(times[0], -1);
        second = fmax(times[1], -1);
    }
    return (first < second) - (first > second);
}

static int cases_by_weight(gconstpointer left, gconstpointer right)
{
    const StepCase *first = *(StepCase *const *)left;
    const StepCase *second = *(StepCase *const *)right;
    return order_of(
        (double[]){first->change_s, second->change_s},
        (double[]){fmax(first->sides[BASELINE].time_s, first->sides[CANDIDATE].time_s),
                   fmax(second->sides[BASELINE].time_s, second->sides[CANDIDATE].time_s)});
}

static int sums_by_weight(gconstpointer left, gconstpointer right)
{
    const StepSum *first = left;
    const StepSum *second = right;
    return order_of((double[]){step_sum_change_s(first), step_sum_change_s(second)},
                    (double[]){fmax(first->time_s[BASELINE], first->time_s[CANDIDATE]),
                               fmax(second->time_s[BASELINE], second->time_s[CANDIDATE])});
}

void workload_add_up(Workload *workload)
{
    g_ptr_array_sort(workload->cases, cases_by_weight);
    workload->total = sum_named(NULL);
    workload->families = g_array_new(FALSE, FALSE, sizeof(StepSum));
    g_array_set_clear_func(workload->families, sum_clear);
    g_autoptr(GHashTable) positions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < workload->cases->len; i++) {
        StepCase *step = workload->cases->pdata[i];
        step->rank = i + 1;
        const char *name = case_family(step->subject)->name;
        StepSum *family = sum_find(workload->families, positions, name, name);
        if (family->ops == NULL) {
            family->ops = g_array_new(FALSE, FALSE, sizeof(StepSum));
        }
        g_autofree char *key = g_strconcat(name, " ", step->subject->op, NULL);
        sum_add(sum_find(family->ops, positions, key, step->subject->op), step);
        sum_add(family, step);
        sum_add(&workload->total, step);
    }
    g_array_sort(workload->families, sums_by_weight);
    for (guint i = 0; i < workload->families->len; i++) {
        g_array_sort(g_array_index(workload->families, StepSum, i).ops, sums_by_weight);
    }
}
