/* A fleet as JSON and as text. docs/fleet.md lists the fields. */
#include "peers.h"

#include "gemmwatch/report.h"
#include "gemmwatch/table.h"
#include "gemmwatch/text.h"

#include <inttypes.h>
#include <math.h>

/* A matrix has many cells, and nothing is known of them beyond a hundredth of a percent. */
#define EFFECT_STEPS 1e4

enum {
    EVIDENCE_SHOWN = 3,
    MEMBERS_SHOWN = 10,
};

static void add_cases(cJSON *parent, const char *name, const GPtrArray *cases)
{
    cJSON *list = cJSON_AddArrayToObject(parent, name);
    for (guint i = 0; i < cases->len; i++) {
        const FleetCase *column = cases->pdata[i];
        cJSON *json = json_append_object(list);
        case_add_to_json(&column->series->subject, json);
        json_add_text_if_present(json, "label", column->series->label);
        json_add_text_if_present(json, "impl", column->impl);
        json_add_text_if_present(json, "config", column->series->config);
        json_add_number(json, "typical", column->typical);
        cJSON_AddStringToObject(json, "unit", column->series->unit);
    }
}

static void add_place(cJSON *json, const char *node, int64_t device_index)
{
    cJSON_AddStringToObject(json, "node", node);
    json_add_number(json, "device_index",
                    device_index != DEVICE_INDEX_NONE ? (double)device_index : NAN);
}

static void add_differences(cJSON *parent, const Peer *member)
{
    cJSON *list = cJSON_AddArrayToObject(parent, "env_differences");
    for (guint i = 0; i < member->differences->len; i++) {
        const Difference *difference = &g_array_index(member->differences, Difference, i);
        cJSON *json = json_append_object(list);
        cJSON_AddStringToObject(json, "name", difference->name);
        json_add_text_or_null(json, "value", difference->value);
        json_add_text_or_null(json, "peers", difference->peers);
    }
}

static void add_member(cJSON *list, const Peer *member, const GPtrArray *cases)
{
    const Run *run = member_run(member);
    cJSON *json = json_append_object(list);
    cJSON_AddStringToObject(json, "name", member->name);
    if (run->nodes->len == 2) {
        json_add_text_list(json, "nodes", run->nodes);
    } else {
        add_place(json, run->node, run->device_index);
    }
    cJSON *runs = cJSON_AddArrayToObject(json, "runs");
    for (guint i = member->runs->len; i-- > 0;) {
        cJSON_AddItemToArray(runs, json_number((double)((Run *)member->runs->pdata[i])->id));
    }
    json_add_number(json, "effect", expm1(member->score));
    cJSON_AddBoolToObject(json, "slow", member->is_slow);
    json_add_text_if_present(json, "reason", member->reason);
    cJSON *evidence = cJSON_AddArrayToObject(json, "evidence");
    for (guint i = 0; i < member->evidence->len; i++) {
        cJSON_AddItemToArray(evidence, json_number(g_array_index(member->evidence, guint, i)));
    }
    add_differences(json, member);
    cJSON *effects = cJSON_AddArrayToObject(json, "effects");
    for (guint i = 0; i < cases->len; i++) {
        double effect = expm1(((const FleetCase *)cases->pdata[i])->scores[member->position]);
        cJSON_AddItemToArray(effects, json_number(round(effect * EFFECT_STEPS) / EFFECT_STEPS));
    }
}

static void add_peers(cJSON *json, const char *cases_name, const char *name, const PeerGroup *peers)
{
    add_cases(json, cases_name, peers->cases);
    cJSON *list = cJSON_AddArrayToObject(json, name);
    for (guint i = 0; i < peers->members->len; i++) {
        add_member(list, peers->members->pdata[i], peers->cases);
    }
}

static void write_json(const Fleet *fleet, GString *out)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    json_add_text_or_null(json, "device", fleet->device);
    cJSON_AddStringToObject(json, "origin", origin_names[fleet->origin]);
    json_add_text_list(json, "devices", fleet->devices);
    json_add_text_list(json, "warnings", fleet->warnings);
    cJSON *list = cJSON_AddArrayToObject(json, "slow_nodes");
    for (guint i = 0; i < fleet->slow_nodes->len; i++) {
        const SlowNode *slow = &g_array_index(fleet->slow_nodes, SlowNode, i);
        cJSON *item = json_append_object(list);
        add_place(item, slow->node, slow->device_index);
        cJSON_AddStringToObject(item, "reason", slow->reason);
    }
    add_peers(json, "cases", "nodes", &fleet->nodes);
    add_peers(json, "pair_cases", "pairs", &fleet->pairs);
    report_append_json(out, json);
}

static char *describe_differences(const Peer *member)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < member->differences->len; i++) {
        const Difference *difference = &g_array_index(member->differences, Difference, i);
        g_autofree char *value = text_excerpt(difference->value ? difference->value : "(none)");
        g_autofree char *peers = text_excerpt(difference->peers ? difference->peers : "(none)");
        text_list_add(parts, "%s=%s (peers: %s)", difference->name, value, peers);
    }
    return text_list_join(parts, ", ");
}

static void write_members(const PeerGroup *peers, const char *title, GString *out)
{
    g_autoptr(Table) table =
        table_with_titles(title, ">Time against peers", "Verdict", ">Run", "Differs in", NULL);
    guint shown = 0;
    for (; shown < peers->members->len; shown++) {
        const Peer *member = peers->members->pdata[shown];
        if (shown >= MEMBERS_SHOWN && !member->is_slow) {
            break;
        }
        g_autofree char *differences = describe_differences(member);
        const char *verdict = isnan(member->score) ? "not judged" : "fine";
        table_add(table, member->name);
        table_add_change(table, expm1(member->score));
        table_add(table, member->is_slow ? "slow" : verdict);
        table_add_printf(table, "%" PRId64, member_run(member)->id);
        table_add(table, differences);
    }
    if (shown > 0) {
        g_string_append_c(out, '\n');
        table_write_text(table, out);
    }
    if (shown < peers->members->len) {
        g_string_append_printf(out, "and %u more, none of them slower\n",
                               peers->members->len - shown);
    }
}

static void write_slow_node(const Fleet *fleet, const SlowNode *slow, GString *out)
{
    const Peer *member = slow->member;
    table_write_fact(out, "Slow", "%s: %s",
                     slow->device_index != DEVICE_INDEX_NONE ? member->name : slow->node,
                     slow->reason);
    for (guint i = 0; member != NULL && i < MIN(member->evidence->len, EVIDENCE_SHOWN); i++) {
        const FleetCase *column =
            fleet->nodes.cases->pdata[g_array_index(member->evidence, guint, i)];
        g_autofree char *description = case_describe(&column->series->subject);
        table_write_fact(out, NULL, "%+.1f%% %s", 100 * expm1(column->scores[member->position]),
                         description);
    }
    if (member != NULL) {
        g_autofree char *differences = describe_differences(member);
        table_write_fact(out, NULL, "%s",
                         differences[0] != '\0' ? differences : "its env is that of its peers");
    }
}

static void write_text(const Fleet *fleet, GString *out)
{
    table_write_fact(out, "Device", "%s (%s results)",
                     fleet->device != NULL ? fleet->device : "unnamed",
                     origin_names[fleet->origin]);
    table_write_fact(out, "Compared", "%u nodes or devices on %u cases, and %u pairs on %u",
                     fleet->nodes.members->len, fleet->nodes.cases->len, fleet->pairs.members->len,
                     fleet->pairs.cases->len);
    for (guint i = 0; i < fleet->warnings->len; i++) {
        table_write_fact(out, "Warning", "%s", (const char *)fleet->warnings->pdata[i]);
    }
    write_members(&fleet->nodes, "Node", out);
    write_members(&fleet->pairs, "Pair", out);
    g_string_append_c(out, '\n');
    for (guint i = 0; i < fleet->slow_nodes->len; i++) {
        write_slow_node(fleet, &g_array_index(fleet->slow_nodes, SlowNode, i), out);
    }
    if (fleet->slow_nodes->len == 0) {
        table_write_fact(out, "Slow", "no node");
    }
}

void fleet_report(const Fleet *fleet, bool as_text, GString *out)
{
    (as_text ? write_text : write_json)(fleet, out);
}
