/*
 * A collective's kernel runs from when its rank arrives until the last rank has, so the rank that
 * spends least time in collectives is the one that the others wait for.
 */
#include "gemmwatch/stragglers.h"

#include "gemmwatch/error.h"
#include "gemmwatch/stats.h"
#include "gemmwatch/table.h"
#include "gemmwatch/text.h"
#include "gemmwatch/trace.h"
#include "gemmwatch/units.h"
#include "gemmwatch/workload.h"

#include <math.h>
#include <string.h>

/* A rank is late when the others wait for it this share of their GPU time, or more. */
#define LATE_SHARE 0.05

/* A recording may start or stop between one rank's call and another's. */
#define CALLS_TOLERANCE 0.1

static const char *const finding_names[] = {"late", "even", "unseen", "no_collectives", "unlike"};

/* In a replayed graph a collective may have only its kernel's name. The last is vLLM's own. */
static bool waits_for_peers(const Case *subject)
{
    return case_is_collective(subject) || strstr(subject->op, "nccl") != NULL ||
           strstr(subject->op, "cross_device_reduce") != NULL;
}

bool rank_times_of(const Run *run, RankTimes *times, GError **error)
{
    const char *rank = fields_text(&run->env, TRACE_ENV_RANK);
    *times = (RankTimes){.world_size = fields_number(&run->env, TRACE_ENV_WORLD_SIZE)};
    if (!run_is_trace(run) || rank == NULL || !text_to_number(rank, &times->rank)) {
        return error_invalid(error, "it is not a profiler trace that states its rank, as those of "
                                    "torch.distributed jobs do");
    }
    if (fields_find(&run->env, TRACE_ENV_LOST_KERNELS) != NULL) {
        return error_invalid(error, "it lacks kernels that were launched, so its rank would seem "
                                    "to wait less than it does");
    }
    for (guint i = 0; i < run->results->len; i++) {
        const Result *result = run->results->pdata[i];
        if (result_is_time(result) && result->sample_count > 0) {
            bool waits = waits_for_peers(&result->subject);
            *(waits ? &times->collective_s : &times->compute_s) +=
                result_mean(result) * result_calls(result);
            times->collective_calls += waits ? result_calls(result) : 0;
        }
    }
    return true;
}

static RankTimes *rank_at(const GArray *ranks, guint position)
{
    return &g_array_index(ranks, RankTimes, position);
}

static int compare_ranks(const void *left, const void *right)
{
    double difference = ((const RankTimes *)left)->rank - ((const RankTimes *)right)->rank;
    return (difference > 0) - (difference < 0);
}

static bool check_one_job(const GArray *ranks, GError **error)
{
    for (guint i = 1; i < ranks->len; i++) {
        const RankTimes *times = rank_at(ranks, i);
        if (times->rank == rank_at(ranks, i - 1)->rank) {
            return error_invalid(error, "two traces are of rank %.0f; give one for each rank",
                                 times->rank);
        }
        if (fabs(times->world_size - rank_at(ranks, i - 1)->world_size) > 0) {
            return error_invalid(error, "these traces are of jobs with different numbers of ranks");
        }
    }
    return ranks->len > 1 || error_invalid(error, "give the traces of two or more ranks");
}

/* The upper of two middle values, so that of two ranks it is the other's. */
static RankTimes usual_times(const GArray *ranks)
{
    g_autofree double *waits = g_new(double, ranks->len);
    g_autofree double *computes = g_new(double, ranks->len);
    for (guint i = 0; i < ranks->len; i++) {
        waits[i] = rank_at(ranks, i)->collective_s;
        computes[i] = rank_at(ranks, i)->compute_s;
    }
    stats_sort(waits, ranks->len);
    stats_sort(computes, ranks->len);
    return (RankTimes){.collective_s = waits[ranks->len / 2],
                       .compute_s = computes[(ranks->len - 1) / 2]};
}

static bool mark_late(const GArray *ranks, double waiting_s, double step_s)
{
    bool has_late = false;
    for (guint i = 0; i < ranks->len; i++) {
        RankTimes *times = rank_at(ranks, i);
        times->late_s = fmax(waiting_s - times->collective_s, 0);
        times->is_late = times->late_s >= LATE_SHARE * step_s;
        has_late |= times->is_late;
    }
    return has_late;
}

static StragglerVerdict judge(const GArray *ranks)
{
    double fewest = INFINITY;
    double most = 0;
    double longest_s = 0;
    for (guint i = 0; i < ranks->len; i++) {
        fewest = fmin(fewest, rank_at(ranks, i)->collective_calls);
        most = fmax(most, rank_at(ranks, i)->collective_calls);
        longest_s = fmax(longest_s, rank_at(ranks, i)->collective_s);
    }
    if (most == 0 || fewest < (1 - CALLS_TOLERANCE) * most) {
        return most == 0 ? STRAGGLERS_NO_COLLECTIVES : STRAGGLERS_UNLIKE;
    }

    /* Where most ranks are late, the median is one of them, and only the longest wait shows it. */
    RankTimes usual = usual_times(ranks);
    double step_s = usual.collective_s + usual.compute_s;
    if (mark_late(ranks, usual.collective_s, step_s) || mark_late(ranks, longest_s, step_s)) {
        return STRAGGLERS_FOUND;
    }
    return rank_at(ranks, 0)->world_size <= ranks->len ? STRAGGLERS_NONE : STRAGGLERS_UNSEEN;
}

bool stragglers_find(GArray *ranks, StragglerVerdict *verdict, GError **error)
{
    g_array_sort(ranks, compare_ranks);
    if (!check_one_job(ranks, error)) {
        return false;
    }
    *verdict = judge(ranks);
    return true;
}

static void write_late(const RankTimes *times, RankTimes usual, GString *out)
{
    double extra_s = times->compute_s - usual.compute_s;
    g_autofree char *late = unit_format_seconds(times->late_s);
    g_autofree char *extra = unit_format_seconds(fmax(extra_s, 0));
    g_string_append_printf(out, "Rank %.0f is late: others wait %s a step for it. ", times->rank,
                           late);
    if (extra_s >= times->late_s / 2) {
        g_string_append_printf(out,
                               "Its other GPU work takes %s longer than theirs, so compare its "
                               "trace with another rank's.\n",
                               extra);
    } else {
        g_string_append(out, "Its other GPU work does not explain that, so look at its host: data "
                             "loading, CPU or launches.\n");
    }
}

static void write_verdict(const GArray *ranks, StragglerVerdict verdict, GString *out)
{
    static const char *const sentences[] = {
        [STRAGGLERS_FOUND] = "",
        [STRAGGLERS_NONE] = "No rank is late over these steps as a whole.\n",
        [STRAGGLERS_UNSEEN] = "None of these ranks is late, but another may be.\n",
        [STRAGGLERS_NO_COLLECTIVES] = "These traces have no collectives, so they cannot show who "
                                      "waits.\n",
        [STRAGGLERS_UNLIKE] = "These ranks make different numbers of collectives, so their waits "
                              "cannot be compared; give one pipeline stage's ranks, recorded over "
                              "the same steps.\n"};
    g_string_append(out, sentences[verdict]);
    RankTimes usual = usual_times(ranks);
    for (guint i = 0; i < ranks->len; i++) {
        if (rank_at(ranks, i)->is_late) {
            write_late(rank_at(ranks, i), usual, out);
        }
    }
    if (rank_at(ranks, 0)->world_size > ranks->len) {
        g_string_append_printf(out, "These are %u of the job's %.0f ranks.\n", ranks->len,
                               rank_at(ranks, 0)->world_size);
    }
}

void stragglers_write_text(const GArray *ranks, StragglerVerdict verdict, GString *out)
{
    write_verdict(ranks, verdict, out);
    g_autoptr(Table) table = table_with_titles(">Rank", ">Collectives", ">In collectives",
                                               ">Other GPU work", ">Late by", NULL);
    for (guint i = 0; i < ranks->len; i++) {
        const RankTimes *times = rank_at(ranks, i);
        table_add_printf(table, "%.0f", times->rank);
        table_add_printf(table, "%.6g", times->collective_calls);
        table_add_seconds(table, times->collective_s);
        table_add_seconds(table, times->compute_s);
        table_add_seconds(table, times->is_late ? times->late_s : NAN);
    }
    table_write_text(table, g_string_append(out, "\nPer step:\n"));
}

cJSON *stragglers_to_json(const GArray *ranks, StragglerVerdict verdict)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "verdict", finding_names[verdict]);
    json_add_number(json, "world_size", rank_at(ranks, 0)->world_size);
    cJSON *list = cJSON_AddArrayToObject(json, "ranks");
    for (guint i = 0; i < ranks->len; i++) {
        const RankTimes *times = rank_at(ranks, i);
        cJSON *item = json_append_object(list);
        json_add_number(item, "rank", times->rank);
        json_add_number(item, "collective_calls", times->collective_calls);
        json_add_number(item, "collective_s", times->collective_s);
        json_add_number(item, "compute_s", times->compute_s);
        json_add_number(item, "late_s", times->is_late ? times->late_s : NAN);
    }
    return json;
}
