/* Which of a member's failures still stand, and what kind they are. */
#include "parts.h"

#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

/* The op of a test that failed before anything named its collective. */
#define ANY_COLLECTIVE "collective"

bool failure_covers(const Case *failed, const Case *other)
{
    bool covers = g_str_equal(failed->op, other->op) ||
                  (g_str_equal(failed->op, ANY_COLLECTIVE) && case_is_collective(other));
    for (size_t i = 0; covers && i < failed->params.count; i++) {
        const Field *field = failed->params.items[i];
        covers = g_strcmp0(field->text, fields_text(&other->params, field->name)) == 0;
    }
    return covers;
}

/* The largest size of the test that a run measured: 0 for no size, and NAN if it did not run it. */
static double reach_of(const FleetFigures *figures, const Run *run, const Case *test)
{
    const RunFigures *own = figures_of_run(figures, run);
    double reach = NAN;
    for (guint i = 0; i < own->count; i++) {
        const Series *series = figures_series(figures)->pdata[own->items[i].series];
        if (failure_covers(test, &series->subject)) {
            reach = fmax(reach, fmax(0, fields_number(&series->subject.params, "bytes")));
        }
    }
    return reach;
}

static bool is_unknown_or_same(const char *failed, const char *other)
{
    return failed == NULL || g_strcmp0(failed, other) == 0;
}

/* A test can fail before it names its library or its op. Then its suite and recipe tell. */
static bool repeats_test(const Failure *failure, const Run *run)
{
    const Run *failed = failure->run;
    bool has_op = !g_str_equal(failure->series->subject.op, ANY_COLLECTIVE);
    return is_unknown_or_same(failed->impl, run->impl) &&
           (has_op || (is_unknown_or_same(failed->suite, run->suite) &&
                       is_unknown_or_same(fields_text(&failed->env, FLEET_ENV_RECIPE),
                                          fields_text(&run->env, FLEET_ENV_RECIPE))));
}

/*
 * A test that fails as a whole has no size, and a retest of smaller sizes alone does not clear it.
 * Any other failure is of just one case.
 */
static bool is_made_good(const FleetFigures *figures, const Failure *failure, const Run *run,
                         GHashTable *measured)
{
    const Case *failed = &failure->series->subject;
    bool is_whole = failed->params.count == 0 ||
                    (!case_is_gemm(failed) && fields_find(&failed->params, "bytes") == NULL);
    if (g_hash_table_contains(measured, failure->series)) {
        return g_strcmp0(run->impl, failure->run->impl) == 0 && repeats_test(failure, run);
    }
    return is_whole && repeats_test(failure, run) &&
           reach_of(figures, run, failed) >= reach_of(figures, failure->run, failed);
}

/* A newer failure of the same case takes the older one's place. */
static void drop_earlier(const FleetFigures *figures, Peer *member, const Run *run)
{
    const RunFigures *own = figures_of_run(figures, run);
    g_autoptr(GHashTable) measured = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < own->count; i++) {
        g_hash_table_add(measured, figures_series(figures)->pdata[own->items[i].series]);
    }
    guint kept = 0;
    for (guint i = 0; i < member->failures->len; i++) {
        Failure failure = g_array_index(member->failures, Failure, i);
        bool is_repeated = is_made_good(figures, &failure, run, measured);
        if (is_repeated && !runs_are_unordered(failure.run, run)) {
            member->has_recovered = true;
        } else {
            member->has_unordered_runs |= is_repeated;
            g_array_index(member->failures, Failure, kept++) = failure;
        }
    }
    g_array_set_size(member->failures, kept);
}

void failures_update(const FleetFigures *figures, Peer *member, const Run *run)
{
    if (length_of(member->failures) > 0) {
        drop_earlier(figures, member, run);
    }
    const RunFigures *own = figures_of_run(figures, run);
    for (guint i = 0; i < own->count; i++) {
        if (!isinf(own->items[i].score)) {
            continue;
        }
        const Series *series = figures_series(figures)->pdata[own->items[i].series];
        Failure failure = {series, run,
                           own->reasons != NULL ? g_hash_table_lookup(own->reasons, series) : NULL};
        if (member->failures == NULL) {
            member->failures = g_array_new(FALSE, FALSE, sizeof(Failure));
        }
        g_array_append_val(member->failures, failure);
    }
}

static bool has_any(const char *text, const char *const *phrases)
{
    while (*phrases != NULL && strcasestr(text, *phrases) == NULL) {
        phrases++;
    }
    return *phrases != NULL;
}

const char *failure_kind(const Failure *failure)
{
    static const char *const wrong[] = {
        "wrong", "off by", "out of bounds", "mismatch", "expected", "incorrect", NULL};
    static const char *const hung[] = {"the test ends", "timeout",     "timed out", "time limit",
                                       "hung",          "longer than", NULL};
    static const char *const crashed[] = {"failure", "crash", "signal", "fault", "abort",
                                          "killed",  "exit",  "error",  NULL};
    const char *reason = failure->reason != NULL ? failure->reason : "";
    if (has_any(reason, hung)) {
        return "hung";
    }
    if (has_any(reason, crashed)) {
        return "crashed";
    }
    return has_any(reason, wrong) ? "wrong answer" : "failed";
}

char *failure_describe(const Failure *failure)
{
    const Case *subject = &failure->series->subject;
    g_autofree char *what =
        case_is_gemm(subject) ? case_describe(subject) : sweep_name_of(subject, failure->run);
    return g_strdup_printf("%s: %s%s%s", what, failure_kind(failure),
                           failure->reason != NULL ? ": " : "",
                           failure->reason != NULL ? failure->reason : "");
}
