/* Judges each row against its own noise. */
#include "stages.h"

#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"

#include <math.h>

/* Samples say little about the next run, so without a history only a clear change is reported. */
#define SMALLEST_CHANGE_WITHOUT_HISTORY 0.05
#define SCATTER_ALLOWANCE 2

const char *const verdict_names[VERDICT_COUNT] = {"failed", "slower", "missing",
                                                  "new",    "faster", "same"};
const char *const evidence_names[] = {NULL, "single values", "samples", "history"};

static Judgement judge_scores(const double *scores, size_t count, double level, double bound_worse,
                              double bound_better)
{
    /* The milder of the middle two, so that of two runs both must agree. */
    double lower = 0;
    double upper = 0;
    stats_middle(scores, count, &lower, &upper);
    Judgement judgement = {VERDICT_SAME, lower / 2 + upper / 2 - level, bound_worse, bound_better,
                           0};
    if (lower - level > bound_worse) {
        judgement.verdict = VERDICT_SLOWER;
    } else if (level - upper > bound_better) {
        judgement.verdict = VERDICT_FASTER;
    }
    for (size_t i = 0; i < count; i++) {
        judgement.worse_count += scores[i] - level > bound_worse;
    }
    return judgement;
}

Judgement judge_against_history(const double *history, size_t count, double candidate)
{
    Noise noise = noise_of(history, count);
    double least = log1p(count >= HISTORY_MIN_POINTS ? SMALLEST_CHANGE_DEFAULT
                                                     : SMALLEST_CHANGE_WITHOUT_HISTORY);
    return judge_scores(&candidate, 1, noise.level, fmax(least, noise_bound(&noise, true, 1)),
                        fmax(least, noise_bound(&noise, false, 1)));
}

double *scores_of(const GArray *values, bool higher_is_better)
{
    double *scores = g_new0(double, values->len);
    for (guint i = 0; i < values->len; i++) {
        scores[i] = score_of(g_array_index(values, double, i), higher_is_better);
    }
    return scores;
}

static void note_trouble(CompareRow *row, SideKind side)
{
    const Figure *figure = row->figures[side];
    if (figure == NULL || (figure->is_derived && !row->is_counted)) {
        return;
    }
    if (figure->impossible != NULL) {
        text_list_add(row->notes, "the %s is left out: %s", side_names[side], figure->impossible);
    } else if (!figure_has_value(figure)) {
        text_list_add(row->notes, "the %s %s: %s", side_names[side],
                      figure->check == CHECK_FAILED ? "failed" : "skipped it",
                      figure->reason != NULL ? figure->reason : "no reason given");
    } else if (figure->checks[CHECK_FAILED] > 0) {
        text_list_add(row->notes, "the %s's %s", side_names[side], figure->reason);
    }
    if (figure_has_value(figure) && figure->reported_s > 0) {
        text_list_add(row->notes, "an impossible time of the %s is left out", side_names[side]);
    }
    const char *excuse = roofline_excuse(&figure->roofline, &figure->subject, figure->value);
    if (excuse != NULL) {
        text_list_add(row->notes, "the %s is %s", side_names[side], excuse);
    }
}

/* VERDICT_SAME where the row has two figures to judge. */
static Verdict verdict_without_judging(CompareRow *row)
{
    const Figure *baseline = row->figures[BASELINE];
    const Figure *candidate = row->figures[CANDIDATE];
    if (!figure_has_value(candidate)) {
        bool has_failed = candidate != NULL && candidate->check == CHECK_FAILED;
        return has_failed ? VERDICT_FAILED : VERDICT_MISSING;
    }
    if (!figure_has_value(baseline)) {
        return VERDICT_NEW;
    }
    if (!g_str_equal(baseline->result->unit, candidate->result->unit) ||
        baseline->result->higher_is_better != candidate->result->higher_is_better) {
        text_list_add(row->notes, "not comparable: the sides differ in unit (%s, %s) or in better",
                      baseline->result->unit, candidate->result->unit);
        return VERDICT_NEW;
    }
    return VERDICT_SAME;
}

static void weigh_evidence(const Comparison *comparison, CompareRow *row)
{
    const Figure *baseline = row->figures[BASELINE];
    const Figure *candidate = row->figures[CANDIDATE];
    row->threshold = isnan(comparison->threshold)
                         ? thresholds_find(comparison->thresholds, &row->subject, row->label)
                         : comparison->threshold;
    row->evidence = candidate->sample_count > 1 ? EVIDENCE_SAMPLES : EVIDENCE_SINGLE_VALUES;
    if (baseline->noise.count >= HISTORY_MIN_POINTS) {
        row->evidence = EVIDENCE_HISTORY;
    }
    double ratio = candidate->result->higher_is_better ? candidate->value / baseline->value
                                                       : baseline->value / candidate->value;
    row->speedup = baseline->value > 0 && candidate->value > 0 && isnormal(ratio) ? ratio : NAN;
}

void verdict_settle_noise(GPtrArray *baselines)
{
    for (guint i = 0; i < baselines->len; i++) {
        Figure *figure = baselines->pdata[i];
        if (figure->past == NULL || figure->noise.count > 0 || !(figure->value > 0)) {
            continue;
        }
        bool higher_is_better = figure->result->higher_is_better;
        g_autofree double *scores = scores_of(figure->past, higher_is_better);
        size_t count = stats_keep_present(scores, figure->past->len);
        if (count < HISTORY_MIN_POINTS) {
            continue;
        }
        figure->noise = noise_of(scores, count);
        if (figure->is_from_history && !figure->is_derived) {
            figure->value = score_to_value(figure->noise.level, higher_is_better);
        }
    }
}

void verdict_prepare_rows(Comparison *comparison)
{
    for (guint i = 0; i < comparison->rows->len; i++) {
        CompareRow *row = comparison->rows->pdata[i];
        note_trouble(row, BASELINE);
        note_trouble(row, CANDIDATE);
        row->verdict = verdict_without_judging(row);
        if (row->verdict == VERDICT_SAME) {
            weigh_evidence(comparison, row);
        }
    }
}

double verdict_baseline_allowance(const Figure *baseline)
{
    return baseline->is_from_history ? 1 : sqrt(1 + 1 / (double)MAX(baseline->run_count, 1));
}

static double bound_for(const CompareRow *row, bool is_worse,
                        double (*noise_reach)(const Noise *, bool, double), double case_count)
{
    const Figure *baseline = row->figures[BASELINE];
    const Figure *candidate = row->figures[CANDIDATE];
    bool has_history = row->evidence == EVIDENCE_HISTORY;
    double usual = has_history ? SMALLEST_CHANGE_DEFAULT : SMALLEST_CHANGE_WITHOUT_HISTORY;
    double least = log1p(isnan(row->threshold) ? usual : row->threshold);
    if (!has_history) {
        return fmax(least, SCATTER_ALLOWANCE * hypot(baseline->scatter, candidate->scatter));
    }
    return fmax(least, noise_reach(&baseline->noise, is_worse, case_count) *
                           verdict_baseline_allowance(baseline));
}

/* A count that was zero has no ratio, so a run is slower if it is worse than the history ever was.
 */
static void judge_direction(CompareRow *row)
{
    const Figure *baseline = row->figures[BASELINE];
    const GArray *values = row->figures[CANDIDATE]->run_values;
    double sign = baseline->result->higher_is_better ? -1 : 1;
    double worst = sign * baseline->value;
    size_t past_count = 0;
    for (guint i = 0; baseline->past != NULL && i < baseline->past->len; i++) {
        past_count += !isnan(g_array_index(baseline->past, double, i));
        worst = fmax(worst, sign * g_array_index(baseline->past, double, i));
    }
    double margin = fabs(baseline->value) *
                    (isnan(row->threshold) ? SMALLEST_CHANGE_WITHOUT_HISTORY : row->threshold);
    row->evidence = past_count >= HISTORY_MIN_POINTS ? EVIDENCE_HISTORY : EVIDENCE_SINGLE_VALUES;
    row->judgement = (Judgement){VERDICT_SAME, NAN, NAN, NAN, 0};
    for (guint i = 0; i < values->len; i++) {
        row->judgement.worse_count += sign * g_array_index(values, double, i) > worst + margin;
    }
    if (2 * row->judgement.worse_count > values->len) {
        row->judgement.verdict = VERDICT_SLOWER;
    } else if (sign * (baseline->value - row->figures[CANDIDATE]->value) > margin) {
        row->judgement.verdict = VERDICT_FASTER;
    }
}

/* One run at a new level is not yet the baseline, but it does show that the candidate is not the
 * cause. */
static bool was_already_slow(const CompareRow *row, double level)
{
    const Figure *baseline = row->figures[BASELINE];
    double last = NAN;
    for (guint i = 0; baseline->is_from_history && i < baseline->past->len; i++) {
        double value = g_array_index(baseline->past, double, i);
        last = isnan(value) ? last : score_of(value, baseline->result->higher_is_better) - level;
    }
    return last > row->judgement.bound_worse &&
           row->judgement.change - last <= row->judgement.bound_worse;
}

static void judge_ratio(CompareRow *row, double case_count)
{
    const Figure *candidate = row->figures[CANDIDATE];
    bool higher_is_better = candidate->result->higher_is_better;
    g_autofree double *scores = scores_of(candidate->run_values, higher_is_better);
    size_t count = stats_keep_present(scores, candidate->run_values->len);
    double level = score_of(row->figures[BASELINE]->value, higher_is_better);
    double bound_better = bound_for(row, false, noise_bound, case_count);
    row->judgement =
        judge_scores(scores, count, level,
                     bound_for(row, true, count > 1 ? noise_common_bound : noise_bound, case_count),
                     bound_better);

    /* Noise must strike one case in every run, which is like having fewer cases to strike. */
    if (count > 1 && row->judgement.worse_count > 0) {
        row->judgement =
            judge_scores(scores, count, level,
                         bound_for(row, true, noise_common_bound, sqrt(case_count)), bound_better);
    }
    row->was_already_slow =
        row->judgement.verdict == VERDICT_SLOWER && was_already_slow(row, level);
    if (row->was_already_slow) {
        text_list_add(row->notes, "the last run before the candidate was as slow");
    }
}

void verdict_judge_rows(Comparison *comparison)
{
    size_t case_count = 0;
    for (guint i = 0; i < comparison->rows->len; i++) {
        const CompareRow *row = comparison->rows->pdata[i];
        case_count += row->is_counted && row->evidence != EVIDENCE_NONE;
    }

    /* Once the suite as a whole is slower, a slow case is no longer the luck of the draw. */
    case_count = comparison->breadth.is_slower ? 1 : case_count;
    for (guint i = 0; i < comparison->rows->len; i++) {
        CompareRow *row = comparison->rows->pdata[i];
        if (row->evidence == EVIDENCE_NONE) {
            continue;
        }
        if (isnan(row->speedup)) {
            judge_direction(row);
        } else {
            judge_ratio(row, (double)case_count);
        }
        row->verdict = row->judgement.verdict;
        if (row->verdict == VERDICT_SAME && row->judgement.worse_count > 0) {
            text_list_add(row->notes, "slower in %zu of %u runs, so put down to noise",
                          row->judgement.worse_count, row->figures[CANDIDATE]->run_values->len);
        }
    }
}

static void append_evidence(GString *text, const CompareRow *row)
{
    const Figure *baseline = row->figures[BASELINE];
    if (row->evidence == EVIDENCE_HISTORY) {
        g_string_append_printf(text, ", from the noise of %zu earlier runs", baseline->noise.count);
    } else if (row->evidence == EVIDENCE_SAMPLES) {
        g_string_append(text, "; weak evidence: too little history, and samples within a run "
                              "understate the noise between runs");
    } else {
        g_string_append(text, "; very weak evidence: one value, and too little history");
    }
    if (baseline->is_accepted) {
        g_string_append(text, "; the baseline is a level that was marked as expected");
    }
}

char *row_explain(const CompareRow *row)
{
    const Judgement *judgement = &row->judgement;
    if (row->evidence == EVIDENCE_NONE) {
        return NULL;
    }
    if (isnan(judgement->change)) {
        return g_strdup("a figure is not above zero, so only the direction was judged");
    }
    bool is_worse = judgement->change > 0;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%.1f%% %s, %s the bound of %.1f%%", 100 * expm1(fabs(judgement->change)),
                    is_worse ? "slower" : "faster",
                    row->verdict == VERDICT_SAME ? "not clearly beyond" : "beyond",
                    100 * expm1(is_worse ? judgement->bound_worse : judgement->bound_better));
    append_evidence(text, row);
    guint run_count = row->figures[CANDIDATE]->run_values->len;
    if (run_count > 1 && judgement->worse_count > 0) {
        g_string_append_printf(text, "; slower in %zu of %u runs", judgement->worse_count,
                               run_count);
    }
    return g_string_free(text, FALSE);
}
