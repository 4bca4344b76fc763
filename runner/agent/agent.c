#include "agent.h"

#include "attempt.h"
#include "cli/cli.h"
#include "cli/interrupt.h"
#include "client/spool.h"
#include "courier.h"
#include "gemmwatch/core.h"
#include "survey.h"

#include <inttypes.h>
#include <math.h>

#define REFRESH_S 60.0
#define REFRESH_WHILE_BUSY_POLLS 5
#define BEATS_PER_LEASE 4.0
#define SILENCE_MIN_S 10
#define NO_TROUBLE (-1)

typedef struct {
    const AgentConfig *config;
    Secrets secrets;
    GPtrArray *devices;
    GPtrArray *attempts;
    const char *session;
    int wake_fd;
    char *registered; /* what the server was last told; NULL if it has forgotten */
    bool has_registered;
    Survey *survey; /* while there is one, no job is taken */
    gint64 refreshed_us;
    bool must_refresh;
    bool is_stopping;
} Agent;

static cJSON *call(const Agent *agent, const char *method, const char *suffix, const cJSON *body,
                   GError **error)
{
    g_autofree char *node = g_uri_escape_string(agent->config->node, NULL, FALSE);
    g_autofree char *path = g_strconcat("/api/agents/", node, suffix, NULL);
    g_autofree char *text = json_print(body);
    long silence_max_s = MAX((long)agent->config->lease_s / 3, SILENCE_MIN_S);
    return client_call_json(&(Call){.method = method,
                                    .path = path,
                                    .body = text,
                                    .is_not_repeatable = true,
                                    .silence_max_s = silence_max_s},
                            error);
}

static void add_recipe(cJSON *list, const Recipe *recipe)
{
    cJSON *json = json_append_object(list);
    cJSON_AddStringToObject(json, "name", recipe->name);
    cJSON_AddStringToObject(json, "impl", recipe->impl);
    cJSON_AddStringToObject(json, "backend", recipe->devices);
    cJSON_AddItemToObject(json, "suites",
                          cJSON_CreateStringArray((const char *const *)recipe->suites,
                                                  (int)g_strv_length(recipe->suites)));
    cJSON_AddBoolToObject(json, "checks_out", recipe_checks_out(recipe));
    cJSON_AddBoolToObject(json, "imports", recipe_imports(recipe));
    cJSON_AddBoolToObject(json, "takes_node", recipe->takes_node);
}

static cJSON *describe(const Agent *agent)
{
    const AgentConfig *config = agent->config;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "session", agent->session);
    cJSON_AddStringToObject(json, "version", GEMMWATCH_VERSION);
    json_add_number(json, "lease_s", (double)config->lease_s);
    fields_add_to_json(&config->labels, json, "labels");
    cJSON *devices = cJSON_AddArrayToObject(json, "devices");
    for (guint i = 0; i < agent->devices->len; i++) {
        const Offer *device = agent->devices->pdata[i];
        cJSON *item = offer_to_json(device);
        g_auto(Fields) env = fields_copy(&device->env);
        secrets_mask_fields(agent->secrets.certain, &env);
        fields_add_to_json(&env, item, "env");
        g_autofree char *busy =
            device->busy != NULL ? mask_text(agent->secrets.possible, device->busy) : NULL;
        json_add_text_if_present(item, "busy", busy);
        cJSON_AddItemToArray(devices, item);
    }
    cJSON *recipes = cJSON_AddArrayToObject(json, "recipes");
    for (guint i = 0; i < config->recipes->len; i++) {
        add_recipe(recipes, config->recipes->pdata[i]);
    }
    return json;
}

static bool register_if_changed(Agent *agent, GError **error)
{
    g_autoptr(cJSON) json = describe(agent);
    g_autofree char *text = json_print(json);
    if (g_strcmp0(text, agent->registered) == 0) {
        return true;
    }
    cJSON_AddBoolToObject(json, "is_starting", !agent->has_registered);
    g_autoptr(cJSON) answer = call(agent, "PUT", "", json, error);
    if (answer == NULL) {
        return error_prefix(error, "could not register as %s: ", agent->config->node);
    }
    if (!agent->has_registered) {
        cli_warn("registered as %s, with %u device%s and %u recipe%s", agent->config->node,
                 agent->devices->len, text_plural(agent->devices->len), agent->config->recipes->len,
                 text_plural(agent->config->recipes->len));
    }
    agent->has_registered = true;
    text_replace(&agent->registered, text);
    return true;
}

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
static cJSON *make_heartbeat(const Agent *agent)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "session", agent->session);
    cJSON_AddBoolToObject(json, "is_idle", agent->attempts->len == 0);
    cJSON_AddBoolToObject(json, "is_last", agent->is_stopping);
    cJSON *held = cJSON_AddArrayToObject(json, "held");
    for (guint i = 0; i < agent->attempts->len; i++) {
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
    bool takes_jobs = !agent->is_stopping && agent->survey == NULL && !is_node_taken(agent);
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

static bool beat(Agent *agent, bool *took_job, GError **error)
{
    g_autoptr(cJSON) heartbeat = make_heartbeat(agent);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(cJSON) answer = call(agent, "POST", "/heartbeat", heartbeat, &trouble);
    if (answer == NULL && trouble->code == ERROR_NOT_FOUND) {
        text_replace(&agent->registered, NULL);
        return true;
    }
    if (answer == NULL) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return false;
    }
    stop_lost(agent, json_member(answer, "lost"));
    Attempt *attempt = attempt_start(agent->config, &agent->secrets, json_member(answer, "claim"),
                                     agent->devices, agent->wake_fd);
    *took_job = attempt != NULL;
    if (attempt != NULL) {
        g_ptr_array_add(agent->attempts, attempt);
        mark_taken(agent, attempt, true);
    }
    return true;
}

/* The agent that is in the way may be this one's predecessor, whose lease has yet to run out. */
static bool is_name_in_use(const Agent *agent, const GError *trouble)
{
    return trouble->code == ERROR_CONFLICT && !agent->has_registered;
}

/* A token that is refused later may be a passing mistake on the server, and jobs are at stake. */
static bool is_fatal(const Agent *agent, const GError *trouble)
{
    if (is_name_in_use(agent, trouble)) {
        return false;
    }
    return trouble->code == ERROR_UNAUTHORIZED ? !agent->has_registered
                                               : !spool_may_try_again(trouble);
}

/* A failure that lasts is reported once. */
static bool take_jobs(Agent *agent, GError **error)
{
    double longest_pause_s = (double)agent->config->lease_s / BEATS_PER_LEASE;
    int last_code = NO_TROUBLE;
    for (int failures = 0; !interrupt_has_come();) {
        reap(agent);
        refresh_if_due(agent);
        g_autoptr(GError) trouble = NULL;
        bool took_job = false;
        bool is_fine = register_if_changed(agent, &trouble) && beat(agent, &took_job, &trouble);
        if (!is_fine && is_fatal(agent, trouble)) {
            g_propagate_error(error, g_steal_pointer(&trouble));
            return false;
        }
        int code = is_fine ? NO_TROUBLE : trouble->code;
        if (code != last_code) {
            cli_warn("%s%s", is_fine ? "the server answers again" : trouble->message,
                     !is_fine && is_name_in_use(agent, trouble)
                         ? "; waiting until that agent stops or its lease runs out"
                         : "");
        }
        last_code = code;
        failures = is_fine ? 0 : failures + 1;
        if (!took_job || is_node_taken(agent) || agent->attempts->len == agent->devices->len) {
            interrupt_sleep(client_backoff_s(agent->config->poll_s, failures, longest_pause_s));
        }
    }
    return true;
}

/* Jobs under way are handed back at once, at no cost to their attempts. */
static void wind_up(Agent *agent)
{
    for (guint i = 0; i < agent->attempts->len; i++) {
        g_atomic_int_set(&attempt_at(agent, i)->supervision.must_stop, true);
    }
    g_ptr_array_set_size(agent->attempts, 0);
    agent->is_stopping = true;
    bool took_job = false;
    if (agent->has_registered) {
        beat(agent, &took_job, NULL);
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
    g_autoptr(GPtrArray) attempts = g_ptr_array_new_with_free_func((GDestroyNotify)attempt_free);
    g_autofree char *session = g_uuid_string_random();
    Courier *courier = courier_start(config->poll_s);
    g_auto(GStrv) environment = g_get_environ();
    Agent agent = {.config = config,
                   .secrets = secrets_find(config->recipes, NULL, environment),
                   .devices = devices,
                   .attempts = attempts,
                   .session = session,
                   .wake_fd = wake_fd,
                   .refreshed_us = g_get_monotonic_time()};
    bool was_told = take_jobs(&agent, error);
    wind_up(&agent);
    courier_stop(courier);
    g_free(agent.registered);
    secrets_clear(&agent.secrets);
    return was_told;
}
