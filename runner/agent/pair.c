/*
 * One node's side of a pair. The two agents first meet, so that the time limit starts when both are
 * ready. Then each starts a rank for each of its devices, or the first runs the recipe's command
 * while the second keeps its node free.
 */
#include "tree.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "harness/launcher.h"
#include "harness/rank_keys.h"
#include "process/arguments.h"

#include <inttypes.h>

enum {
    DEVICES_MAX = 1024,
    SECOND_SIDE_GRACE_S = 10, /* so that the first side's account of a time-out comes first */
};

typedef struct {
    const char *node;
    const char *address;
    int64_t device_count;
} Side;

typedef struct {
    bool is_first;
    const char *key;
    int64_t port;
    Side first;
    Side second;
} Pairing;

static bool read_side(const cJSON *json, Side *side, GError **error)
{
    side->node = cJSON_GetStringValue(json_member(json, "node"));
    side->address = cJSON_GetStringValue(json_member(json, "address"));
    return (side->node != NULL && side->address != NULL &&
            (job_is_plain_word(side->address) || g_hostname_is_ip_address(side->address)) &&
            json_read_integer(json, "device_count", 1, DEVICES_MAX, &side->device_count, NULL) &&
            side->device_count > 0) ||
           error_invalid(error,
                         "a node of the pair has no device, or no plain name or label address");
}

static bool read_pairing(const cJSON *json, Pairing *pairing, GError **error)
{
    pairing->is_first = cJSON_IsTrue(json_member(json, "is_first"));
    pairing->key = cJSON_GetStringValue(json_member(json, "key"));
    return (pairing->key != NULL || error_invalid(error, "the pair has ended already")) &&
           json_read_integer(json, "port", 1, G_MAXUINT16, &pairing->port, error) &&
           read_side(json_member(json, "first"), &pairing->first, error) &&
           read_side(json_member(json, "second"), &pairing->second, error);
}

static bool is_stopped(void *data)
{
    Supervision *supervision = data;
    return g_atomic_int_get(&supervision->must_stop) ||
           (supervision->is_interrupted != NULL && supervision->is_interrupted());
}

/* It waits for as long as the job is ours, since only the server knows whether the other is busy.
 */
static Launch *meet(const Tree *tree, const Pairing *pairing, GError **error)
{
    Supervision *supervision = &tree->attempt->supervision;
    g_autoptr(Launch) launch = launch_new();
    launch->rank = pairing->is_first ? 0 : 1;
    launch->rank_count = 2;
    launch->job = g_strdup("agents");
    launch->host = g_strdup(pairing->first.address);
    launch->port = (int)pairing->port;
    launch->key = pairing->key;
    launch->is_stopped = is_stopped;
    launch->stop_data = supervision;
    supervision_note(supervision, "waiting to meet %s at %s, port %d",
                     pairing->is_first ? pairing->second.node : pairing->first.node, launch->host,
                     launch->port);
    if (!launch_meet(launch, JOB_DEADLINE_MAX_S, error)) {
        return NULL;
    }
    supervision_note(supervision, "both nodes are ready");
    return g_steal_pointer(&launch);
}

/* Without it, the command would measure one node and pass for the pair. */
static bool check_names_second(const Recipe *recipe, GError **error)
{
    g_autofree char *command = g_strjoinv(" ", recipe->command);
    return !recipe_imports(recipe) || strstr(command, "{second}") != NULL ||
           strstr(fields_json(&recipe->env), "{second}") != NULL ||
           error_invalid(error, "the recipe's command must use {second}, to measure a pair");
}

static void clear_variant(Recipe *variant)
{
    fields_clear(&variant->env);
    g_strfreev(variant->options);
}

/* A recipe that borrows all but its env and options, which make `gemmwatch run` this node's ranks.
 */
static Recipe variant_for(const Tree *tree, const Pairing *pairing)
{
    Recipe variant = *tree->recipe;
    variant.timeout_s = job_time_limit_s(tree->job) + (pairing->is_first ? 0 : SECOND_SIDE_GRACE_S);
    variant.env = fields_copy(&tree->recipe->env);
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    if (!recipe_imports(&variant)) {
        const Side *own = pairing->is_first ? &pairing->first : &pairing->second;
        int64_t first_count = pairing->first.device_count;
        fields_set_number(&variant.env, "RANK", pairing->is_first ? 0 : (double)first_count);
        fields_set_number(&variant.env, "WORLD_SIZE",
                          (double)(first_count + pairing->second.device_count));
        fields_set_number(&variant.env, "LOCAL_RANK", 0);
        fields_set_text(&variant.env, "TORCHELASTIC_RUN_ID", "pair");
        fields_set_number(&variant.env, "MASTER_PORT", (double)pairing->port);
        fields_set_text(&variant.env, RANK_KEY_VARIABLE, pairing->key);
        const char *host = pairing->first.address;
        bool is_ipv6 = strchr(host, ':') != NULL;
        g_autofree char *ranks = g_strdup_printf("--fork-ranks=%" PRId64, own->device_count);
        g_autofree char *place = g_strdup_printf("--rendezvous=%s%s%s:%" PRId64, is_ipv6 ? "[" : "",
                                                 host, is_ipv6 ? "]" : "", pairing->port);
        arguments_add(options, ranks, place);
    }
    for (char **option = tree->recipe->options; *option != NULL; option++) {
        g_strv_builder_add(options, *option);
    }
    variant.options = g_strv_builder_end(options);
    return variant;
}

/* The first agent says "done", or hangs up, when its command has ended. */
static GPtrArray *stand_by(const Tree *tree, Launch *launch, GError **error)
{
    if (!recipe_imports(tree->recipe)) {
        return tree_relay(tree, error) ? run_list_new() : NULL;
    }
    Channel *link = launch->links->pdata[0];
    while (!link->has_ended && !is_stopped(&tree->attempt->supervision)) {
        channel_wait(&link, 1, G_MAXINT64);
    }
    if (!link->has_ended) {
        error_set(error, ERROR_UNAVAILABLE, "it was stopped");
        return NULL;
    }
    return run_list_new();
}

/* Part of a sweep is not kept: it would be posted as this node's alone. */
static GPtrArray *lead(const Tree *tree, GError **error)
{
    gint64 deadline_us = deadline_after((double)tree->recipe->timeout_s);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(GPtrArray) runs = tree_measure(tree, &trouble);
    g_autofree char *stop_reason = g_steal_pointer(&tree->attempt->stop_reason);
    if (runs != NULL && stop_reason == NULL) {
        return g_steal_pointer(&runs);
    }
    if (g_get_monotonic_time() > deadline_us) {
        error_set(error, ERROR_UNAVAILABLE, "it ran past its time limit of %" PRId64 " s",
                  tree->recipe->timeout_s);
    } else if (stop_reason != NULL) {
        error_set(error, ERROR_UNAVAILABLE, "%s", stop_reason);
    } else {
        g_propagate_error(error, g_steal_pointer(&trouble));
    }
    return NULL;
}

GPtrArray *tree_measure_pair(const Tree *tree, GError **error)
{
    Pairing pairing = {0};
    if (!read_pairing(json_member(tree->attempt->claim, "pair"), &pairing, error) ||
        !check_names_second(tree->recipe, error)) {
        return NULL;
    }
    g_autoptr(Launch) launch = meet(tree, &pairing, error);
    if (launch == NULL) {
        return NULL;
    }
    Recipe variant = variant_for(tree, &pairing);
    Tree paired = *tree;
    paired.recipe = &variant;
    paired.values = fields_copy(&tree->values);
    fields_set_text(&paired.values, "first", pairing.first.address);
    fields_set_text(&paired.values, "second", pairing.second.address);
    GPtrArray *runs = pairing.is_first ? lead(&paired, error) : stand_by(&paired, launch, error);
    fields_clear(&paired.values);
    clear_variant(&variant);
    return runs;
}
