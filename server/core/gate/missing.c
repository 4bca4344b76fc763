/* Finds the rows that the candidate should have measured, and did not. */
#include "evidence.h"

static Coverage coverage_on(const Member *member, const Series *series, const char *config)
{
    bool is_asked = config == NULL || g_strcmp0(config, series->config) == 0;
    return is_asked ? member->coverage[series->number] : COVERAGE_MEASURED;
}

void gate_add_missing_series(const GPtrArray *members, const CompareRow *row, const char *config,
                             GPtrArray *missing)
{
    const GPtrArray *configs = row_series(((const Member *)members->pdata[0])->history, row);
    for (guint i = 0; configs != NULL && i < configs->len; i++) {
        bool is_missing = false;
        for (guint j = 0; j < members->len; j++) {
            is_missing |=
                coverage_on(members->pdata[j], configs->pdata[i], config) >= COVERAGE_DROPPED;
        }
        if (is_missing) {
            g_ptr_array_add(missing, configs->pdata[i]);
        }
    }
}

static const Reading *find_config(const Figure *figure, const char *config)
{
    for (guint i = 0; figure != NULL && i < figure->reading_count; i++) {
        const Reading *reading = &figure->readings[i];
        if (g_strcmp0(reading->result->config, config) == 0) {
            return reading;
        }
    }
    return NULL;
}

static bool has_new_config(const Figure *candidate, const Figure *baseline)
{
    for (guint i = 0; i < candidate->reading_count; i++) {
        const Reading *reading = &candidate->readings[i];
        if (find_config(baseline, reading->result->config) == NULL) {
            return true;
        }
    }
    return false;
}

static bool any_stands_for_its_suite(const GPtrArray *members)
{
    for (guint i = 0; i < members->len; i++) {
        if (run_stands_for_its_part(((const Member *)members->pdata[i])->run)) {
            return true;
        }
    }
    return false;
}

/* With no history of the case to say what runs together, all that the baseline has is expected. */
static void check_against_baseline(const GateQuestion *question, const CompareRow *row,
                                   Ruling *ruling)
{
    const Figure *baseline = row->figures[BASELINE];
    const Figure *candidate = row->figures[CANDIDATE];
    if (!figure_has_value(baseline) ||
        (candidate == NULL && !any_stands_for_its_suite(question->members))) {
        return;
    }
    if (candidate == NULL || !row->is_pair) {
        ruling_raise(ruling, REASON_MISSING, NULL, NULL);
        return;
    }
    bool is_expected = baseline->readings != NULL && candidate->readings != NULL &&
                       question->config == NULL && any_stands_for_its_suite(question->members) &&
                       !has_new_config(candidate, baseline);
    for (guint i = 0; is_expected && i < baseline->reading_count; i++) {
        const char *config = baseline->readings[i].result->config;
        if (find_config(candidate, config) == NULL) {
            ruling_raise(ruling, REASON_MISSING, config, NULL);
        }
    }
}

/* What a stopped run did not reach is missing, whether or not the baseline has it. */
static void check_stopped_candidate(const GateQuestion *question, const CompareRow *row,
                                    Ruling *ruling)
{
    for (guint i = 0; i < question->members->len; i++) {
        const Member *member = question->members->pdata[i];
        const Reading *skip =
            figure_next_unreached(row->figures[CANDIDATE], member->runs, &(guint){0});
        if (skip != NULL) {
            ruling_raise(ruling, REASON_MISSING, skip->result->config, member->run);
            ruling->is_unreached = true;
        }
    }
}

/* The history stands in for what a pin lacks, and a partial candidate answers only for its own. */
static void check_stopped_baseline(const GateQuestion *question, const CompareRow *row,
                                   const GPtrArray *configs, Ruling *ruling)
{
    const Figure *candidate = row->figures[CANDIDATE];
    guint position = 0;
    for (const Reading *skip;
         (skip = figure_next_unreached(row->figures[BASELINE], NULL, &position)) != NULL;) {
        const char *config = skip->result->config;
        const Series *series = series_with_config(configs, config);
        bool has_history =
            question->context->basis != BASIS_CHOSEN && series != NULL && series->unit != NULL;
        bool is_wanted = any_stands_for_its_suite(question->members) ||
                         (figure_has_value(candidate) &&
                          (candidate->is_derived || find_config(candidate, config) != NULL));
        if (is_wanted && !has_history) {
            ruling_raise(ruling, REASON_BASELINE_STOPPED, config, NULL);
        }
    }
}

void ruling_check_coverage(const GateQuestion *question, const CompareRow *row, Ruling *ruling)
{
    const GPtrArray *configs = row_series(question->context->history, row);
    check_stopped_candidate(question, row, ruling);
    check_stopped_baseline(question, row, configs, ruling);
    if (configs == NULL) {
        check_against_baseline(question, row, ruling);
        return;
    }

    /* A case that gained a type or a layout is paired with what it was, and so has been seen. */
    if (row->is_pair &&
        !case_equal(&row->figures[BASELINE]->subject, &row->figures[CANDIDATE]->subject)) {
        return;
    }
    for (guint i = 0; i < question->members->len; i++) {
        const Member *member = question->members->pdata[i];
        for (guint j = 0; j < configs->len; j++) {
            const Series *series = configs->pdata[j];
            Coverage coverage = coverage_on(member, series, question->config);
            if (coverage >= COVERAGE_DROPPED) {
                bool baseline_ran = coverage == COVERAGE_MISSING ||
                                    find_config(row->figures[BASELINE], series->config) != NULL;
                ruling_raise(ruling, baseline_ran ? REASON_MISSING : REASON_DROPPED, series->config,
                             member->run);
            }
        }
    }
}
