#include "agent.h"

#include "attempt.h"
#include "cli/cli.h"
#include "cli/interrupt.h"
#include "client/spool.h"
#include "survey.h"

#include <math.h>

#define REFRESH_S 60.0
#define REFRESH_WHILE_BUSY_POLLS 5

typedef struct {
    const AgentConfig *config;
    GPtrArray *memberships;
    GPtrArray *devices;
    GPtrArray *attempts;
    int wake_fd;
    Survey *survey; /* while there is one, no job is taken */
    gint64 refreshed_us;
    bool must_refresh;
    bool is_draining; /* in this round, a project whose turn it is needs the whole node */
    bool is_stopping;
} Agent;

static Attempt *attempt_at(const Agent *agent, guint position)
{
    return agent->attempts->pdata[position];
}

static bool is_node_taken(const Agent *agent)
{
    return agent->attempts->len > 0 && attempt_at(agent, 0)->takes_node;
}

static void mark_taken(const Agent *agent, const Attempt *attempt, bool is_taken)
{
    ((Offer *)agent->devices->pdata[attempt->position])->is_taken = is_taken;
    attempt->membership->job_count += is_taken ? 1 : -1;
}

static void reap(Agent *agent)
{
    for (guint i = agent->attempts->len; i-- > 0;) {
        const Attempt *attempt = attempt_at(agent, i);
        if (g_atomic_int_get(&attempt->has_ended)) {
            agent->must_refresh |= attempt->outcome == OUTCOME_RELEASED;
            mark_taken(agent, attempt, false);
            g_ptr_array_remove_index(agent->attempts, i);
        }
    }
}

static void refresh_if_due(Agent *agent)
{
    if (agent->survey != NULL && survey_has_ended(agent->survey)) {
        survey_finish(g_steal_pointer(&agent->survey), agent->devices);
        agent->refreshed_us = g_get_monotonic_time();
    }
    double interval_s = REFRESH_S;
    for (guint i = 0; i < agent->devices->len; i++) {
        if (((const Offer *)agent->devices->pdata[i])->busy != NULL) {
            interval_s = fmin(interval_s, REFRESH_WHILE_BUSY_POLLS * agent->config->poll_s);
        }
    }
    double age_s = (double)(g_get_monotonic_time() - agent->refreshed_us) / G_USEC_PER_SEC;
    if (agent->survey == NULL && (agent->must_refresh || age_s >= interval_s) &&
        !is_node_taken(agent)) {
        agent->survey = survey_start(agent->devices, agent->config, agent->wake_fd);
        agent->must_refresh = false;
    }
}

/* A job whose report waits in the spool is still ours. */
static cJSON *make_heartbeat(const Agent *agent, const Membership *membership)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "session", membership->session);
    cJSON_AddBoolToObject(json, "is_idle", agent->attempts->len == 0);
    cJSON_AddBoolToObject(json, "is_last", agent->is_stopping);
    cJSON *held = cJSON_AddArrayToObject(json, "held");
    for (guint i = 0; i < agent->attempts->len; i++) {
        if (attempt_at(agent, i)->membership != membership) {
            continue;
        }
        g_autofree char *log = supervision_log_tail(&attempt_at(agent, i)->supervision);
        cJSON *item = json_append_object(held);
        cJSON_AddStringToObject(item, "lease", attempt_at(agent, i)->lease);
        cJSON_AddStringToObject(item, "log", log);
    }
    g_autoptr(GPtrArray) leases = spool_leases();
    for (guint i = 0; i < leases->len; i++) {
        cJSON_AddStringToObject(json_append_object(held), "lease", leases->pdata[i]);
    }
    cJSON *positions = cJSON_AddArrayToObject(json, "free");
    bool takes_jobs = !agent->is_stopping && !agent->is_draining && agent->survey == NULL &&
                      !is_node_taken(agent);
    for (guint i = 0; takes_jobs && i < agent->devices->len; i++) {
        const Offer *device = agent->devices->pdata[i];
        if (!device->is_taken && device->busy == NULL) {
            cJSON_AddItemToArray(positions, json_number(i));
        }
    }
    return json;
}

static void stop_lost(const Agent *agent, const cJSON *lost)
{
    const cJSON *lease = NULL;
    cJSON_ArrayForEach (lease, lost) {
        for (guint i = 0; i < agent->attempts->len; i++) {
            if (g_strcmp0(attempt_at(agent, i)->lease, cJSON_GetStringValue(lease)) == 0) {
                g_atomic_int_set(&attempt_at(agent, i)->supervision.must_stop, true);
            }
        }
    }
}

/* With `membership`, only its own. They are handed back at no cost to their attempts. */
static void stop_jobs(const Agent *agent, const Membership *membership)
{
    for (guint i = 0; i < agent->attempts->len; i++) {
        if (membership == NULL || attempt_at(agent, i)->membership == membership) {
            g_atomic_int_set(&attempt_at(agent, i)->supervision.must_stop, true);
        }
    }
}

/* Gives whether it took a job. */
static bool beat(Agent *agent, Membership *membership)
{
    membership_enter(membership);
    g_autoptr(cJSON) heartbeat = make_heartbeat(agent, membership);
    g_autoptr(cJSON) answer = membership_beat(membership, agent->devices, heartbeat);
    stop_lost(agent, json_member(answer, "lost"));
    agent->is_draining |= cJSON_IsTrue(json_member(answer, "waits_for_node"));
    Attempt *attempt =
        attempt_start(membership, json_member(answer, "claim"), agent->devices, agent->wake_fd);
    if (attempt != NULL) {
        g_ptr_array_add(agent->attempts, attempt);
        mark_taken(agent, attempt, true);
        membership->served_us = g_get_monotonic_time();
    }
    return attempt != NULL;
}

/* The project with the fewest jobs here goes first, and then the one that has waited longest. */
static int by_turn(gconstpointer left, gconstpointer right)
{
    const Membership *first = *(Membership *const *)left;
    const Membership *second = *(Membership *const *)right;
    return first->job_count != second->job_count
               ? first->job_count - second->job_count
               : (first->served_us > second->served_us) - (first->served_us < second->served_us);
}

/* A project that refuses the agent is dropped, and only the last to do so ends it. */
static bool go_round(Agent *agent, bool *took_job, GError **error)
{
    g_ptr_array_sort(agent->memberships, by_turn);
    agent->is_draining = false;
    guint member_count = 0;
    for (guint i = 0; i < agent->memberships->len; i++) {
        member_count += !((const Membership *)agent->memberships->pdata[i])->is_refused;
    }
    for (guint i = 0; i < agent->memberships->len; i++) {
        Membership *membership = agent->memberships->pdata[i];
        if (membership->is_refused) {
            continue;
        }
        *took_job |= beat(agent, membership);
        if (membership->is_refused && --member_count == 0) {
            g_propagate_error(error, g_error_copy(membership->trouble));
            return false;
        }
        if (membership->is_refused) {
            cli_warn("%s; it is not served until the agent restarts", membership->trouble->message);
            stop_jobs(agent, membership);
        }
    }
    return true;
}

static bool take_jobs(Agent *agent, GError **error)
{
    double longest_pause_s = (double)agent->config->lease_s / BEATS_PER_LEASE;
    while (!interrupt_has_come()) {
        reap(agent);
        refresh_if_due(agent);
        bool took_job = false;
        if (!go_round(agent, &took_job, error)) {
            return false;
        }
        if (!took_job || is_node_taken(agent) || agent->attempts->len == agent->devices->len) {
            interrupt_sleep(client_backoff_s(agent->config->poll_s, 0, longest_pause_s));
        }
    }
    return true;
}

static void wind_up(Agent *agent)
{
    stop_jobs(agent, NULL);
    g_ptr_array_set_size(agent->attempts, 0);
    agent->is_stopping = true;
    for (guint i = 0; i < agent->memberships->len; i++) {
        const Membership *membership = agent->memberships->pdata[i];
        membership_enter(membership);
        g_autoptr(cJSON) heartbeat = make_heartbeat(agent, membership);
        membership_leave(membership, heartbeat);
    }
    if (agent->survey != NULL) {
        survey_finish(agent->survey, agent->devices);
    }
}

bool agent_serve(AgentConfig *config, GError **error)
{
    int wake_fd = interrupt_catch();
    client_prepare_for_threads();
    g_autoptr(GPtrArray) devices = offers_find(config, error);
    if (devices == NULL) {
        return false;
    }
    g_autoptr(GPtrArray) memberships =
        g_ptr_array_new_with_free_func((GDestroyNotify)membership_free);
    for (guint i = 0; i < config->projects->len; i++) {
        Membership *membership = membership_new(config, config->projects->pdata[i], error);
        if (membership == NULL) {
            return false;
        }
        g_ptr_array_add(memberships, membership);
    }
    g_autoptr(GPtrArray) attempts = g_ptr_array_new_with_free_func((GDestroyNotify)attempt_free);
    Agent agent = {.config = config,
                   .memberships = memberships,
                   .devices = devices,
                   .attempts = attempts,
                   .wake_fd = wake_fd,
                   .refreshed_us = g_get_monotonic_time()};
    bool was_told = take_jobs(&agent, error);
    wind_up(&agent);
    return was_told;
}
