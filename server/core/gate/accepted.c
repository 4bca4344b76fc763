/* Steps that someone marked as expected move the baseline at once. */
#include "gemmwatch/decision.h"

#include "gate/policy.h"
#include "gemmwatch/commit.h"

/* Whether the step lies between the baseline and the candidate, or so lately that it may as well.
 */
static bool is_in_force(const GateContext *context, const Alert *alert, const Run *baseline,
                        const Run *candidate)
{
    if (alert->bad.run_id == candidate->id ||
        (alert->bad.commit != NULL && commit_is_same(alert->bad.commit, candidate->commit))) {
        return true;
    }
    const History *history = context->history;
    int step = history_position(history, alert->bad.run_id, alert->bad.commit);

    /* A node that has been idle since before the step has not seen it at all. */
    if (step < 0) {
        return baseline->id < alert->bad.run_id && alert->bad.run_id < candidate->id &&
               (context->basis == BASIS_PIN || alert->place->stream_id != candidate->stream_id);
    }
    if (context->basis == BASIS_PIN) {
        int pin = history_position(history, baseline->id, baseline->commit);
        return pin >= 0 ? pin < step : baseline->id < alert->bad.run_id;
    }
    g_autofree guint *commits = history_number_commits(history);
    return commits[history->runs->len - 1] - commits[step] < HISTORY_MIN_POINTS;
}

Accepted *accepted_find(const GateContext *context, const Run *baseline, const Run *candidate)
{
    Accepted *accepted =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    bool applies = context->alerts != NULL && context->basis != BASIS_CHOSEN;

    /* Oldest first, since a later step builds on an earlier one. */
    for (guint i = applies ? context->alerts->len : 0; i-- > 0;) {
        const Alert *alert = context->alerts->pdata[i];
        if (alert->state != ALERT_EXPECTED || alert->kind == ALERT_FAILURE ||
            !is_in_force(context, alert, baseline, candidate)) {
            continue;
        }
        for (guint j = 0; j < alert->shifts->len; j++) {
            Shift *shift = alert->shifts->pdata[j];
            g_autofree char *key = case_key(&shift->subject);
            if (!g_hash_table_contains(accepted, key)) {
                g_hash_table_insert(accepted, g_strdup(key), g_ptr_array_new());
            }
            g_ptr_array_add(g_hash_table_lookup(accepted, key), shift);
        }
    }
    return accepted;
}

double accepted_level(const Accepted *accepted, const Case *subject, const char *config,
                      double level, bool is_from_history)
{
    g_autofree char *key = g_hash_table_size((Accepted *)accepted) > 0 ? case_key(subject) : NULL;
    const GPtrArray *shifts = key != NULL ? g_hash_table_lookup((Accepted *)accepted, key) : NULL;
    for (guint i = 0; shifts != NULL && i < shifts->len; i++) {
        const Shift *shift = shifts->pdata[i];

        /* A history follows a step by itself, and is then nearer its end than its start. */
        bool is_made = is_from_history && shift_progress(shift, level) > 0.5;
        if (!is_made && (shift->config == NULL || g_strcmp0(shift->config, config) == 0)) {
            /* By the step alone, so that a pin still catches whatever drift came before. */
            level *= shift->after / shift->before;
        }
    }
    return level;
}
