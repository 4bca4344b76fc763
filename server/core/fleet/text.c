/* A fleet for a terminal: the verdict, the causes and what to do, then the members. */
#include "parts.h"

#include "gemmwatch/noise.h"
#include "gemmwatch/table.h"
#include "gemmwatch/text.h"

#include <inttypes.h>
#include <math.h>

enum {
    EVIDENCE_SHOWN = 3,
    HEALTHY_SHOWN = 10,
    OTHER_FILES_SHOWN = 5,
    ROWS_SHOWN = 40, /* of each state, and of each kind of cause */
};

static char *describe_differences(const Peer *member)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < length_of(member->differences); i++) {
        const Difference *difference = &g_array_index(member->differences, Difference, i);
        g_autofree char *value = text_excerpt(difference->value ? difference->value : "(none)");
        g_autofree char *peers = text_excerpt(difference->peers ? difference->peers : "(none)");
        text_list_add(parts, "%s=%s (peers: %s)", difference->name, value, peers);
    }
    return text_list_join(parts, ", ");
}

static void write_counts(const PeerGroup *peers, const char *title, guint64 unmeasured,
                         GString *out)
{
    const guint *counts = peers->counts;
    g_autofree char *rest =
        unmeasured > 0 ? g_strdup_printf(", %" PRIu64 " never measured", unmeasured) : g_strdup("");
    if (peers->members->len > 0) {
        table_write_fact(out, title, "%u failed, %u slow, %u not judged, %u healthy%s",
                         counts[HEALTH_FAILED], counts[HEALTH_SLOW], counts[HEALTH_NOT_JUDGED],
                         counts[HEALTH_HEALTHY], rest);
    }
}

static void write_files(const Fleet *fleet, GString *out)
{
    table_write_fact(out, "Files", "%zu read, %u not", fleet->file_count - fleet->unread->len,
                     fleet->unread->len);
    guint other_count = 0;
    for (guint i = 0; i < fleet->unread->len; i++) {
        const UnreadFile *unread = &g_array_index(fleet->unread, UnreadFile, i);
        if (unread->may_be_result || ++other_count <= OTHER_FILES_SHOWN) {
            table_write_fact(out, "Not read", "%s: %s", unread->file, unread->reason);
        }
    }
    if (other_count > OTHER_FILES_SHOWN) {
        table_write_fact(out, NULL,
                         "and %u more of other kinds than the logs, which --json names and "
                         "--include passes over",
                         other_count - OTHER_FILES_SHOWN);
    }
}

static void write_evidence(const Fleet *fleet, const Peer *member, GString *out)
{
    for (guint i = 0; i < MIN(length_of(member->evidence), EVIDENCE_SHOWN); i++) {
        const FleetCase *column =
            fleet->nodes.cases->pdata[g_array_index(member->evidence, guint, i)];
        g_autofree char *description = case_describe(&column->series->subject);
        table_write_fact(out, NULL, "%+.1f%% %s",
                         100 * expm1((double)column->scores[member->position]), description);
    }
    g_autofree char *differences = describe_differences(member);
    table_write_fact(out, NULL, "%s",
                     differences[0] != '\0' ? differences : "its env is that of its peers");
}

static const char *heading_of(const Fault *fault)
{
    static const char *const headings[] = {"Fleet", "Node", "NIC", "Groups", "Link", "Unexplained"};
    if (fault->member != NULL) {
        return "Slow";
    }
    bool is_node = fault->kind == FAULT_NODE || fault->kind == FAULT_NIC;
    return is_node && !fault->is_certain ? "Suspect" : headings[fault->kind];
}

/* Neighbours that call for the same test share it. */
static void write_faults(const Fleet *fleet, GString *out)
{
    Fault *const *faults = (Fault *const *)fleet->faults->pdata;
    guint counts[FAULT_UNEXPLAINED + 1] = {0};
    guint left_out = 0;
    for (guint i = 0; i < fleet->faults->len; i++) {
        const Fault *fault = faults[i];
        if (++counts[fault->kind] > ROWS_SHOWN) {
            left_out++;
            continue;
        }
        table_write_fact(out, heading_of(fault), "%s", fault->summary);
        for (guint j = 0; j < fault->groups->len; j++) {
            g_autofree char *hosts = host_list_of(fault->groups->pdata[j]);
            table_write_fact(out, NULL, "%s", hosts);
        }
        if (fault->member != NULL) {
            write_evidence(fleet, fault->member, out);
        }
        if (i + 1 == fleet->faults->len || counts[fault->kind] == ROWS_SHOWN ||
            !g_str_equal(fault->test, faults[i + 1]->test)) {
            table_write_fact(out, "  Next", "%s", fault->test);
        }
    }
    if (left_out > 0) {
        table_write_fact(out, NULL, "and %u more causes, which --json lists", left_out);
    }
    g_autofree char *drain = host_list_of(fleet->drain);
    g_autofree char *exclude = host_list_of(fleet->exclude);
    table_write_fact(out, "Drain", "%s", drain[0] != '\0' ? drain : "no node is surely at fault");
    if (fleet->exclude->len > fleet->drain->len) {
        table_write_fact(out, "Exclude", "%s, to keep jobs off the suspects and bad links too",
                         exclude);
    }
}

static void write_sweeps(const PeerGroup *peers, const char *title, guint64 unmeasured,
                         GString *out)
{
    g_autoptr(Table) table = table_with_titles(title, ">Failed", ">Slow", ">Not judged", ">Healthy",
                                               ">Not measured", ">Healthy bus rate", NULL);
    for (guint i = 0; i < peers->sweeps->len; i++) {
        const FleetSweep *sweep = peers->sweeps->pdata[i];
        table_add(table, sweep->name);
        for (Health health = HEALTH_FAILED; health > HEALTH_NOT_MEASURED; health--) {
            table_add_printf(table, "%u", sweep->counts[health]);
        }
        table_add_printf(table, "%" PRIu64, sweep->counts[HEALTH_NOT_MEASURED] + unmeasured);
        double best = NAN;
        for (guint j = 0; j < sweep->cases->len; j++) {
            const FleetCase *column = sweep->cases->pdata[j];
            if (!isnan(column->low) && series_is_time(column->series)) {
                best = fmax(best, case_bus_bytes(&column->series->subject) /
                                      score_to_value(column->level, false));
            }
        }
        table_add_number(table, best / 1e9, 1, " GB/s");
    }
    if (peers->sweeps->len > 0) {
        g_string_append_c(out, '\n');
        table_write_text(table, out);
    }
}

/* Each failure's kind once, or else the sweep in which it is slowest. */
static char *describe_trouble(const PeerGroup *peers, const Peer *member)
{
    if (member->health == HEALTH_NOT_JUDGED) {
        return g_strdup(member->reason);
    }
    g_autoptr(GPtrArray) kinds = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < length_of(member->failures); i++) {
        text_list_add_once(kinds, "%s", failure_kind(&g_array_index(member->failures, Failure, i)));
    }
    const FleetSweep *worst = NULL;
    guint count = 0;
    for (guint i = 0; member->health != HEALTH_HEALTHY && i < peers->sweeps->len; i++) {
        const FleetSweep *sweep = peers->sweeps->pdata[i];
        if (sweep->states[member->position] == member->health) {
            count++;
            bool is_worse =
                worst == NULL || sweep->scores[member->position] > worst->scores[member->position];
            worst = is_worse ? sweep : worst;
        }
    }
    g_autofree char *how = text_list_join(kinds, ", ");
    if (worst == NULL) {
        return g_steal_pointer(&how);
    }
    g_autofree char *more = count > 1 ? g_strdup_printf(" and %u more", count - 1) : g_strdup("");
    return g_strconcat(how, how[0] != '\0' ? " in " : "", worst->name, more, NULL);
}

static void add_member(Table *table, const PeerGroup *peers, const Peer *member)
{
    g_autofree char *differences = describe_differences(member);
    g_autofree char *trouble = describe_trouble(peers, member);
    g_autofree char *id = g_strdup_printf("%" PRId64, member_run(member)->id);
    table_add(table, member->name);
    bool has_only_failed = member->health == HEALTH_FAILED && !member->is_slow;
    table_add_change(table, has_only_failed ? NAN : expm1(member->score));
    table_add_printf(table, "%s%s", health_names[member->health],
                     member->health == HEALTH_FAILED && member->is_slow ? ", slow" : "");
    table_add(table, trouble);
    table_add(table, member_run(member)->id != 0 ? id : "");
    table_add(table, differences);
}

static void write_members(const PeerGroup *peers, const char *title, GString *out)
{
    g_autoptr(Table) table = table_with_titles(title, ">Time against peers", "Verdict", "Where",
                                               ">Run", "Differs in", NULL);
    guint shown[HEALTH_COUNT] = {0};
    for (guint i = 0; i < peers->ranked->len; i++) {
        const Peer *member = peers->ranked->pdata[i];
        if (member->health == HEALTH_HEALTHY ? i < HEALTHY_SHOWN
                                             : shown[member->health] < ROWS_SHOWN) {
            add_member(table, peers, member);
            shown[member->health]++;
        }
    }
    if (peers->ranked->len > 0) {
        g_string_append_c(out, '\n');
        table_write_text(table, out);
    }
    for (Health health = HEALTH_FAILED; health > HEALTH_NOT_MEASURED; health--) {
        if (shown[health] < peers->counts[health]) {
            g_string_append_printf(out, "and %u %s%s\n", peers->counts[health] - shown[health],
                                   shown[health] > 0 ? "more " : "", health_names[health]);
        }
    }
}

void fleet_write_findings(const Fleet *fleet, GString *out)
{
    table_write_fact(out, "Device", "%s (%s results), on %u node%s",
                     fleet->device != NULL ? fleet->device : "unnamed", origin_names[fleet->origin],
                     fleet->names->len, text_plural(fleet->names->len));
    if (fleet->file_count > 0) {
        write_files(fleet, out);
    }
    for (guint i = 0; i < fleet->warnings->len; i++) {
        table_write_fact(out, "Warning", "%s", (const char *)fleet->warnings->pdata[i]);
    }
    write_sweeps(&fleet->nodes, "Sweep of nodes", 0, out);
    write_members(&fleet->nodes, "Node", out);
    write_sweeps(&fleet->pairs, "Sweep of pairs", fleet->unmeasured_pair_count, out);
    write_members(&fleet->pairs, "Pair", out);
}

static bool knows_network(const Fleet *fleet)
{
    bool is_known = false;
    for (guint i = 0; i < fleet->pairs.sweeps->len; i++) {
        is_known |= !isnan(((const FleetSweep *)fleet->pairs.sweeps->pdata[i])->link_score);
    }
    return is_known;
}

void fleet_write_verdict(const Fleet *fleet, GString *out)
{
    static const char *const verdicts[] = {[HEALTH_HEALTHY] = "all that was measured is healthy",
                                           [HEALTH_NOT_JUDGED] = "not everything could be judged",
                                           [HEALTH_SLOW] = "sick",
                                           [HEALTH_FAILED] = "sick"};
    table_write_fact(out, "Verdict", "%s", verdicts[fleet_health(fleet)]);
    write_counts(&fleet->nodes, "Nodes", 0, out);
    write_counts(&fleet->pairs, "Pairs", fleet->unmeasured_pair_count, out);
    if (fleet->pairs.counts[HEALTH_HEALTHY] > 0 && !knows_network(fleet)) {
        table_write_fact(out, NULL,
                         "against each other only: to see a network that is slow throughout takes "
                         "a profile with its links, and sizes from 128 MiB");
    }
    if (fleet->wide_failure_count > 0) {
        table_write_fact(out, "Larger runs", "%u failed", fleet->wide_failure_count);
    }
    if (fleet->faults->len > 0) {
        g_string_append_c(out, '\n');
        write_faults(fleet, out);
    }
}

void fleet_write_text(const Fleet *fleet, GString *out)
{
    fleet_write_findings(fleet, out);
    g_string_append_c(out, '\n');
    fleet_write_verdict(fleet, out);
}

static void add_figure(Table *table, const FleetCase *column, double score)
{
    double value = score_to_value(column->level + score, column->series->higher_is_better);
    if (series_is_time(column->series)) {
        table_add_seconds(table, value);
    } else {
        table_add_number(table, value, 2, "");
    }
}

static void write_curve(const FleetSweep *sweep, const Peer *pair, GString *out)
{
    g_autoptr(Table) table = table_with_titles(">Size", "Placement", ">This pair", ">Healthy from",
                                               ">to", ">Against healthy", NULL);
    guint row_count = 0;
    for (guint i = 0; i < sweep->cases->len; i++) {
        const FleetCase *column = sweep->cases->pdata[i];
        const Case *subject = &column->series->subject;
        double score = column->scores[pair->position];
        if (isnan(score)) {
            continue;
        }
        g_autofree char *size =
            isnan(column->size_bytes) ? case_describe(subject) : size_describe(column->size_bytes);
        table_add(table, size);
        table_add(table, g_strcmp0(fields_text(&subject->params, "in_place"), "true") == 0
                             ? "in place"
                             : "");
        add_figure(table, column, score);
        add_figure(table, column, column->low);
        add_figure(table, column, column->high);
        table_add_change(table, isnan(column->low) ? NAN : expm1(score));
        row_count++;
    }
    g_string_append_c(out, '\n');
    table_write_fact(out, "Sweep", "%s: %s", sweep->name,
                     health_names[sweep->states[pair->position]]);
    if (row_count > 0) {
        table_write_text(table, out);
    }
}

void fleet_write_curves(const Fleet *fleet, const Peer *pair, GString *out)
{
    table_write_fact(out, "Pair", "%s: %s", pair->name, health_names[pair->health]);
    for (guint i = 0; i < length_of(pair->failures); i++) {
        g_autofree char *what = failure_describe(&g_array_index(pair->failures, Failure, i));
        table_write_fact(out, NULL, "%s", what);
    }
    if (pair->is_slow || pair->health == HEALTH_NOT_JUDGED) {
        table_write_fact(out, NULL, "%s", pair->reason);
    }
    for (guint i = 0; i < fleet->pairs.sweeps->len; i++) {
        write_curve(fleet->pairs.sweeps->pdata[i], pair, out);
    }
}
