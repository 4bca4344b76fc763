/* Which cases make a sweep, and what it is called. */
#include "parts.h"

#include "gemmwatch/text.h"

#include <math.h>

void sweep_free(FleetSweep *sweep)
{
    g_free(sweep->name);
    case_clear(&sweep->subject);
    g_ptr_array_unref(sweep->cases);
    g_array_unref(sweep->ranges);
    g_free(sweep->states);
    g_free(sweep->scores);
    g_free(sweep->is_only_slow_for_links);
    g_free(sweep);
}

char *size_describe(double size_bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    for (; size_bytes >= 1024 && unit + 1 < G_N_ELEMENTS(units); unit++) {
        size_bytes /= 1024;
    }
    return g_strdup_printf("%.4g %s", size_bytes, units[unit]);
}

char *range_describe(const FleetSweep *sweep, const SizeRange *range)
{
    double least = ((const FleetCase *)sweep->cases->pdata[range->first])->size_bytes;
    double most = ((const FleetCase *)sweep->cases->pdata[range->end - 1])->size_bytes;
    if (isnan(least)) {
        return g_strdup(sweep->name);
    }
    g_autofree char *from = size_describe(least);
    g_autofree char *to = size_describe(most);
    return least == most ? g_strdup_printf("%s, at %s", sweep->name, from)
                         : g_strdup_printf("%s, from %s to %s", sweep->name, from, to);
}

static double gpus_per_node(const Case *subject, const Run *run)
{
    bool has_all_nodes = run->node != NULL || run->nodes->len > 1;
    return has_all_nodes ? fields_number(&subject->params, "ranks") / MAX(run->nodes->len, 1) : NAN;
}

char *sweep_name_of(const Case *subject, const Run *run)
{
    double count = gpus_per_node(subject, run);
    return isnan(count)
               ? g_strdup(subject->op)
               : g_strdup_printf("%s, %g GPU%s a node", subject->op, count, count == 1 ? "" : "s");
}

/* The shapes of a GEMM are to it what sizes are to a collective. */
static Case without_size(const Case *subject)
{
    static const char *const sizes[] = {"bytes", "in_place"};
    Case common = case_copy(subject);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        fields_remove(&common.params, sizes[i]);
    }
    if (!case_is_collective(subject) && fields_find(&subject->params, "bytes") == NULL) {
        fields_clear(&common.params);
        const Field *dtype = fields_find(&subject->params, "dtype");
        if (dtype != NULL) {
            fields_set(&common.params, dtype);
        }
    }
    return common;
}

static FleetSweep *add_sweep(PeerGroup *peers, const Series *series, const Run *run)
{
    FleetSweep *sweep = g_new0(FleetSweep, 1);
    *sweep = (FleetSweep){.name = sweep_name_of(&series->subject, run),
                          .subject = without_size(&series->subject),
                          .run = run,
                          .config = series->config,
                          .gpus_per_node = gpus_per_node(&series->subject, run),
                          .cases = g_ptr_array_new(),
                          .ranges = g_array_new(FALSE, FALSE, sizeof(SizeRange)),
                          .states = g_new0(guint8, peers->members->len),
                          .scores = g_new(float, peers->members->len),
                          .link_score = NAN};
    for (guint i = 0; i < peers->members->len; i++) {
        sweep->scores[i] = NAN;
    }
    g_ptr_array_add(peers->sweeps, sweep);
    return sweep;
}

static void place_cases(PeerGroup *peers, const GPtrArray *cases, bool takes_pairs,
                        GHashTable *by_key)
{
    for (guint i = 0; i < cases->len; i++) {
        FleetCase *column = cases->pdata[i];
        const Series *series = column->series;
        if (!takes_pairs && !case_is_collective(&series->subject)) {
            continue;
        }
        g_auto(Case) common = without_size(&series->subject);
        g_autofree char *subject = case_key(&common);
        g_autofree char *key = g_strdup_printf("%s\n%s\n%s", subject, series->unit,
                                               series->config != NULL ? series->config : "");
        g_autofree char *method = run_method(column->run);
        char *full_key =
            g_strjoin("\n", key, column->run->impl != NULL ? column->run->impl : "", method, NULL);
        FleetSweep *sweep = g_hash_table_lookup(by_key, full_key);
        sweep = sweep != NULL ? sweep : add_sweep(peers, series, column->run);
        g_hash_table_insert(by_key, full_key, sweep);
        g_ptr_array_add(sweep->cases, column);
    }
}

/* A sweep that failed for every member has no case, and is still shown. */
static void place_failure(PeerGroup *peers, const Peer *member, const Failure *failure)
{
    g_auto(Case) failed = without_size(&failure->series->subject);
    bool is_placed = false;
    for (guint i = 0; i < peers->sweeps->len; i++) {
        FleetSweep *sweep = peers->sweeps->pdata[i];
        if (failure_covers(&failed, &sweep->subject)) {
            sweep->states[member->position] = HEALTH_FAILED;
            is_placed = true;
        }
    }
    if (!is_placed) {
        add_sweep(peers, failure->series, failure->run)->states[member->position] = HEALTH_FAILED;
    }
}

static int compare_numbers(double first, double second)
{
    first = isnan(first) ? INFINITY : first;
    second = isnan(second) ? INFINITY : second;
    return (first > second) - (first < second);
}

static int smallest_first(gconstpointer left, gconstpointer right)
{
    const FleetCase *first = *(FleetCase *const *)left;
    const FleetCase *second = *(FleetCase *const *)right;
    int order = compare_numbers(first->size_bytes, second->size_bytes);
    return order != 0 ? order
                      : g_strcmp0(fields_json(&first->series->subject.params),
                                  fields_json(&second->series->subject.params));
}

static int fewest_gpus_first(gconstpointer left, gconstpointer right)
{
    const FleetSweep *first = *(FleetSweep *const *)left;
    const FleetSweep *second = *(FleetSweep *const *)right;
    int order = compare_numbers(first->gpus_per_node, second->gpus_per_node);
    order = order != 0 ? order : g_strcmp0(first->name, second->name);
    return order != 0 ? order
                      : g_strcmp0(fields_json(&first->subject.params),
                                  fields_json(&second->subject.params));
}

static void lengthen_name(FleetSweep *sweep)
{
    g_auto(Fields) rest = fields_copy(&sweep->subject.params);
    fields_remove(&rest, "ranks");
    g_autofree char *params = fields_describe(&rest);
    g_autofree char *method = run_method(sweep->run);
    bool is_time = g_str_equal(sweep->subject.metric, METRIC_TIME);
    const char *parts[] = {params, is_time ? NULL : sweep->subject.metric, sweep->run->impl,
                           sweep->config, method};
    GString *name = g_string_new(sweep->name);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i] != NULL && parts[i][0] != '\0') {
            g_string_append_printf(name, ", %s", parts[i]);
        }
    }
    g_free(sweep->name);
    sweep->name = g_string_free(name, FALSE);
}

/* Sorting has put sweeps of one name side by side. */
static void tell_apart(const GPtrArray *sweeps)
{
    FleetSweep **sweep = (FleetSweep **)sweeps->pdata;
    bool is_like_last = false;
    for (guint i = 0; i < sweeps->len; i++) {
        bool is_like_next = i + 1 < sweeps->len && g_str_equal(sweep[i]->name, sweep[i + 1]->name);
        if (is_like_last || is_like_next) {
            lengthen_name(sweep[i]);
        }
        is_like_last = is_like_next;
    }
}

/* Every case of a pair is in a sweep, so their order need not depend on that of the runs. */
static void order_cases_by_sweep(PeerGroup *peers)
{
    guint position = 0;
    for (guint i = 0; i < peers->sweeps->len; i++) {
        const GPtrArray *cases = ((const FleetSweep *)peers->sweeps->pdata[i])->cases;
        for (guint j = 0; j < cases->len; j++) {
            FleetCase *column = cases->pdata[j];
            if (column->position != G_MAXUINT) {
                column->position = position;
                peers->cases->pdata[position++] = column;
            }
        }
    }
}

void sweeps_gather(PeerGroup *peers, bool takes_pairs)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    place_cases(peers, peers->cases, takes_pairs, by_key);
    place_cases(peers, peers->rare, takes_pairs, by_key);
    for (guint i = 0; i < peers->members->len; i++) {
        const Peer *member = peers->members->pdata[i];
        for (guint j = 0; j < length_of(member->failures); j++) {
            const Failure *failure = &g_array_index(member->failures, Failure, j);
            if (takes_pairs || case_is_collective(&failure->series->subject)) {
                place_failure(peers, member, failure);
            }
        }
    }
    for (guint i = 0; i < peers->sweeps->len; i++) {
        g_ptr_array_sort(((FleetSweep *)peers->sweeps->pdata[i])->cases, smallest_first);
    }
    g_ptr_array_sort(peers->sweeps, fewest_gpus_first);
    tell_apart(peers->sweeps);
    if (takes_pairs) {
        order_cases_by_sweep(peers);
    }
}
