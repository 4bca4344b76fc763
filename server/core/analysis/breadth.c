/*
 * The suite-level test. A run's index is the mean change of the middle half of its cases. Cases
 * share noise, such as a warm day, so the index is held against its own history and not against
 * theirs.
 */
#include "stages.h"

#include "gemmwatch/commit.h"
#include "gemmwatch/stats.h"

#include <math.h>

#define SLOWDOWN_MIN 0.01

/* To fail on one run, with no rerun, takes this many times the bound, and more history. */
#define CERTAINTY_MARGIN 1.6

enum {
    CASES_MIN = 5,
    CERTAINTY_MIN_POINTS = 8,
};

static double baseline_score(const CompareRow *row)
{
    const Figure *baseline = row->figures[BASELINE];
    return score_of(baseline->value, baseline->result->higher_is_better);
}

/* Each case is taken relative to its own level, so that runs with different cases compare. */
static double past_change(const CompareRow *row, guint run)
{
    const Figure *baseline = row->figures[BASELINE];
    return score_of(g_array_index(baseline->past, double, run),
                    baseline->result->higher_is_better) -
           baseline->noise.level;
}

/* The shards of a commit make one index between them. */
static size_t past_indices(const GPtrArray *rows, const GPtrArray *runs, double *indices)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(double));
    size_t count = 0;
    for (guint run = 0; run < runs->len; run++) {
        for (guint i = 0; i < rows->len; i++) {
            double change = past_change(rows->pdata[i], run);
            if (!isnan(change)) {
                g_array_append_val(changes, change);
            }
        }
        const char *commit = ((const Run *)runs->pdata[run])->commit;
        if (changes->len < rows->len && commit != NULL && run + 1 < runs->len &&
            commit_is_same(commit, ((const Run *)runs->pdata[run + 1])->commit)) {
            continue;
        }
        if (changes->len >= CASES_MIN && 2 * changes->len > rows->len) {
            indices[count++] = stats_midmean((const double *)changes->data, changes->len);
        }
        g_array_set_size(changes, 0);
    }
    return count;
}

/* Where a case was run again, its milder figure counts. */
static void measure_candidate(const GPtrArray *rows, Breadth *breadth, double *threshold)
{
    g_autofree double *changes = g_new(double, rows->len);
    g_autofree double *thresholds = g_new(double, rows->len);
    size_t rerun_count = 0;
    for (guint i = 0; i < rows->len; i++) {
        const CompareRow *row = rows->pdata[i];
        const Figure *candidate = row->figures[CANDIDATE];
        g_autofree double *scores =
            scores_of(candidate->run_values, candidate->result->higher_is_better);
        double upper = 0;
        stats_middle(scores, stats_keep_present(scores, candidate->run_values->len), &changes[i],
                     &upper);
        changes[i] -= baseline_score(row);
        thresholds[i] = isnan(row->threshold) ? SLOWDOWN_MIN : row->threshold;
        rerun_count += candidate->run_values->len > 1;
    }
    breadth->change = stats_midmean(changes, rows->len);
    breadth->was_rerun = 2 * rerun_count > rows->len;
    *threshold = log1p(stats_median(thresholds, rows->len));
}

void breadth_judge(Comparison *comparison)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < comparison->rows->len; i++) {
        CompareRow *row = comparison->rows->pdata[i];
        if (row->is_counted && row->evidence == EVIDENCE_HISTORY && !isnan(row->speedup)) {
            g_ptr_array_add(rows, row);
        }
    }
    if (rows->len < CASES_MIN) {
        return;
    }
    g_autofree double *indices = g_new(double, comparison->history->runs->len);
    size_t count = past_indices(rows, comparison->history->runs, indices);
    if (count < HISTORY_MIN_POINTS) {
        return;
    }

    Breadth *breadth = &comparison->breadth;
    Noise noise = noise_of(indices, count);
    double threshold = 0;
    measure_candidate(rows, breadth, &threshold);

    /* A shift too small for any one case's level to follow has still become the suite's level. */
    breadth->change -= comparison->is_against_history ? fmax(noise.level, 0) : 0;
    double allowance =
        verdict_baseline_allowance(((const CompareRow *)rows->pdata[0])->figures[BASELINE]);
    double noise_reach = allowance * noise_bound(&noise, true, 1);
    double record_reach = allowance * fmax(noise.reach_worse, noise.record_worse);
    breadth->case_count = rows->len;
    breadth->bound = fmax(threshold, noise_reach);
    breadth->is_slower = breadth->change > breadth->bound;
    breadth->is_certain = breadth->is_slower &&
                          (breadth->was_rerun ||
                           (count >= CERTAINTY_MIN_POINTS &&
                            breadth->change > CERTAINTY_MARGIN * fmax(record_reach, SLOWDOWN_MIN)));
}
