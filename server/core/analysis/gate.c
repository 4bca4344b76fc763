/* One verdict for the whole comparison, and the cases worth measuring again. */
#include "stages.h"

#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"

#include <math.h>

#define BLIND_SPOT_MIN 0.1

const char *const gate_names[] = {NULL, "pass", "fail", "inconclusive"};

const char *comparison_why_not_gated(const Comparison *comparison)
{
    const Run *baseline = side_run(&comparison->sides[BASELINE]);
    const Run *candidate = side_run(&comparison->sides[CANDIDATE]);
    if (baseline == NULL) {
        return NULL;
    }
    if (g_strcmp0(baseline->impl, candidate->impl) != 0) {
        return "the sides are different implementations";
    }
    if (g_strcmp0(baseline->device, candidate->device) != 0) {
        return "the sides are different devices";
    }
    return comparison->left_out->len > 0 ? "the sides compute different problems" : NULL;
}

typedef struct {
    size_t confirmed;
    size_t unconfirmed; /* slower in the one run that there is */
    size_t disputed;    /* slower in most runs, but not in over three quarters */
    size_t inherited;   /* as slow in the last run before the candidate */
    size_t unprovable;  /* slower in reruns too, but than a history too short to trust */
    size_t weak;        /* of all pairs, those without a history */
} Findings;

static bool was_rerun(const CompareRow *row)
{
    return row->figures[CANDIDATE]->run_values->len > 1;
}

/* A disturbance can slow several runs in a row, but nothing makes a slow kernel fast for one. */
static bool is_disputed(const CompareRow *row)
{
    return 4 * row->judgement.worse_count <= 3 * (size_t)row->figures[CANDIDATE]->run_values->len;
}

static void add_slower(const Comparison *comparison, const CompareRow *row, Findings *findings)
{
    bool has_history = row->evidence == EVIDENCE_HISTORY;

    /* Whoever sets a threshold where there is no history vouches for the noise. */
    if (!has_history && !isnan(row->threshold)) {
        findings->confirmed++;
    } else if (row->was_already_slow) {
        findings->inherited++;
    } else if (!was_rerun(row)) {
        findings->unconfirmed++;
    } else if (is_disputed(row)) {
        findings->disputed++;
    } else {
        findings->confirmed += has_history || !comparison->is_against_history;
        findings->unprovable += !has_history && comparison->is_against_history;
    }
}

static Findings gather(Comparison *comparison)
{
    Findings findings = {0};
    for (guint i = 0; i < comparison->rows->len; i++) {
        CompareRow *row = comparison->rows->pdata[i];
        if (!row->is_counted || row->evidence == EVIDENCE_NONE) {
            continue;
        }
        findings.weak += row->evidence != EVIDENCE_HISTORY;
        if (row->verdict == VERDICT_SLOWER) {
            size_t confirmed = findings.confirmed;
            add_slower(comparison, row, &findings);
            row->fails_gate = findings.confirmed > confirmed || comparison->breadth.is_certain;
        }
        if (!was_rerun(row) && (row->verdict == VERDICT_SLOWER || comparison->breadth.is_slower)) {
            g_ptr_array_add(comparison->suspects, row);
        }
    }
    return findings;
}

static Gate weigh(const Comparison *comparison, const Findings *findings, GPtrArray *reasons)
{
    const Breadth *breadth = &comparison->breadth;
    size_t paired = comparison->summary.paired;
    if (breadth->is_slower) {
        text_list_add(reasons,
                      "the suite as a whole is %.1f%% slower, where noise explains %.1f%%%s",
                      100 * expm1(breadth->change), 100 * expm1(breadth->bound),
                      breadth->is_certain ? "" : ", which a rerun would confirm or clear");
    }
    if (findings->confirmed > 0) {
        text_list_add(reasons, "%zu of %zu cases confirmed slower", findings->confirmed, paired);
    }
    if (findings->unconfirmed > 0 && !breadth->is_slower) {
        text_list_add(reasons,
                      "%zu of %zu cases slower in one run, which a rerun would confirm or clear",
                      findings->unconfirmed, paired);
    }
    if (findings->inherited > 0) {
        text_list_add(reasons, "%zu of %zu cases slower, but already so before the candidate",
                      findings->inherited, paired);
    }
    if (findings->disputed > 0) {
        text_list_add(reasons, "%zu of %zu cases slower in some runs and not in others",
                      findings->disputed, paired);
    }
    if (findings->unprovable > 0) {
        text_list_add(reasons,
                      "%zu of %zu cases slower than a history too short to show their noise",
                      findings->unprovable, paired);
    }
    if (reasons->len == 0) {
        text_list_add(reasons, "none of %zu case%s is slower beyond its noise", paired,
                      text_plural(paired));
        return GATE_PASS;
    }
    return breadth->is_certain || findings->confirmed > 0 ? GATE_FAIL : GATE_INCONCLUSIVE;
}

/* A pass must not claim more than a short history can show. */
static void add_blind_spot(const Comparison *comparison, GPtrArray *reasons)
{
    g_autofree double *bounds = g_new(double, comparison->rows->len);
    size_t count = 0;
    for (guint i = 0; i < comparison->rows->len; i++) {
        const CompareRow *row = comparison->rows->pdata[i];
        if (row->is_counted && row->evidence == EVIDENCE_HISTORY &&
            row->figures[BASELINE]->noise.count < HISTORY_SETTLED_POINTS &&
            row->judgement.bound_worse > log1p(fmax(row->threshold, BLIND_SPOT_MIN))) {
            bounds[count++] = row->judgement.bound_worse;
        }
    }
    if (count > 0) {
        text_list_add(reasons,
                      "with under %d runs of history, %zu could have been about %.0f%% slower "
                      "unnoticed",
                      HISTORY_SETTLED_POINTS, count, 100 * expm1(stats_median(bounds, count)));
    }
}

static Gate judge_timings(Comparison *comparison, GPtrArray *reasons)
{
    const char *exemption = comparison_why_not_gated(comparison);
    if (exemption != NULL) {
        text_list_add(reasons, "%s, so slower is no regression", exemption);
        return GATE_NONE;
    }
    if (comparison->is_against_itself) {
        text_list_add(reasons, "both sides are the same results");
        return GATE_INCONCLUSIVE;
    }
    if (comparison->summary.paired == 0) {
        text_list_add(reasons, "no case has a baseline to be judged against");
        return GATE_INCONCLUSIVE;
    }
    Findings findings = gather(comparison);
    Gate gate = weigh(comparison, &findings, reasons);
    if (gate == GATE_PASS) {
        add_blind_spot(comparison, reasons);
    }
    if (findings.weak > 0) {
        text_list_add(reasons, "the evidence is weak for %zu, with under %d runs of history",
                      findings.weak, HISTORY_MIN_POINTS);
    }
    return gate;
}

/* A case that used to give true times and no longer does has probably stopped doing its work. */
static size_t count_newly_impossible(const Comparison *comparison)
{
    size_t count = 0;
    for (guint i = 0; i < comparison->rows->len; i++) {
        const CompareRow *row = comparison->rows->pdata[i];
        count += row->is_counted && figure_has_value(row->figures[BASELINE]) &&
                 row->figures[CANDIDATE] != NULL && row->figures[CANDIDATE]->impossible != NULL;
    }
    return count;
}

void gate_judge(Comparison *comparison)
{
    const Summary *summary = &comparison->summary;
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    comparison->gate = judge_timings(comparison, reasons);

    size_t impossible = count_newly_impossible(comparison);
    if (impossible > 0) {
        comparison->gate = comparison->gate == GATE_PASS ? GATE_INCONCLUSIVE : comparison->gate;
        g_ptr_array_insert(reasons, 0,
                           g_strdup_printf("%zu case%s became impossibly fast", impossible,
                                           text_plural(impossible)));
    }
    size_t failed =
        MAX(summary->checks[CANDIDATE][CHECK_FAILED], summary->verdicts[VERDICT_FAILED]);
    if (failed > 0) {
        comparison->gate = GATE_FAIL;
        g_ptr_array_insert(reasons, 0,
                           g_strdup_printf("%zu result%s failed", failed, text_plural(failed)));
    }
    if (summary->verdicts[VERDICT_MISSING] > 0) {
        text_list_add(reasons, "%zu missing", summary->verdicts[VERDICT_MISSING]);
    }
    if (summary->verdicts[VERDICT_NEW] > 0 && summary->paired > 0) {
        text_list_add(reasons, "%zu new, and not judged", summary->verdicts[VERDICT_NEW]);
    }
    comparison->gate_reason = text_list_join(reasons, "; ");
}
