#include "sandboxed.h"

#include "cli/interrupt.h"
#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "harness/channel.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

/* The worker asks for its "order", then any number of times for "other_work", and ends with a
 * "result". */
typedef struct {
    Attempt *attempt;
    const Recipe *recipe;
    Channel *channel;
    cJSON *result;
} Conversation;

static const char *text_of(const cJSON *json, const char *name)
{
    return cJSON_GetStringValue(json_member(json, name));
}

static void add_copy(cJSON *json, const char *name, const cJSON *value)
{
    cJSON_AddItemToObject(json, name, cJSON_Duplicate(value, true));
}

/* The worker starts in another directory, so the recipe's paths are given in full. */
static cJSON *make_order(const Attempt *attempt, const Recipe *recipe)
{
    cJSON *order = cJSON_CreateObject();
    cJSON_AddStringToObject(order, "node", attempt->config->node);
    cJSON_AddStringToObject(order, "work_dir", attempt->membership->sandbox->work_dir);
    add_copy(order, "claim", attempt->claim);
    add_copy(order, "mapping", attempt->suite_mapping.mapping);
    add_copy(order, "recipe", recipe->json);
    json_add_text_if_present(order, "name", recipe->name);
    json_add_text_if_present(order, "repository", recipe->repository);
    g_autofree char *directory =
        recipe->directory != NULL ? g_canonicalize_filename(recipe->directory, NULL) : NULL;
    json_add_text_if_present(order, "directory", directory);
    fields_add_to_json(&recipe->env, order, "env");
    cJSON *device = offer_to_json(attempt->device);
    cJSON_AddBoolToObject(device, "has_siblings", attempt->device->has_siblings);
    fields_add_to_json(&attempt->device->env, device, "env");
    cJSON_AddItemToObject(order, "device", device);
    return order;
}

/* A signal that came before the worker could catch it is lost, so a stopped job gets no order. */
static gpointer answer_worker(gpointer data)
{
    Conversation *conversation = data;
    Attempt *attempt = conversation->attempt;
    while (conversation->result == NULL) {
        g_autoptr(cJSON) message = channel_receive(conversation->channel, G_MAXINT64);
        const cJSON *question = json_member(message, "other_work");
        if (json_member(message, "result") != NULL) {
            conversation->result = cJSON_DetachItemFromObject(message, "result");
        } else if (question != NULL) {
            g_autofree char *work = attempt->find_other_work(attempt, cJSON_IsTrue(question));
            channel_send_member(conversation->channel, "other_work",
                                work != NULL ? cJSON_CreateString(work) : cJSON_CreateNull());
        } else if (message != NULL && !g_atomic_int_get(&attempt->supervision.must_stop)) {
            channel_send_member(conversation->channel, "order",
                                make_order(attempt, conversation->recipe));
        } else {
            break;
        }
    }
    shutdown(conversation->channel->read_fd, SHUT_RDWR);
    return NULL;
}

static bool read_runs(const cJSON *result, const char *name, GPtrArray *runs, GError **error)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json_member(result, name)) {
        Run *run = run_from_json(item, NULL, error);
        if (run == NULL) {
            return false;
        }
        g_ptr_array_add(runs, run);
    }
    return true;
}

/* The job's code could have written this, so it is checked like any other input. */
static bool read_result(Attempt *attempt, const cJSON *result, GPtrArray *runs,
                        GPtrArray *baseline_runs, GError **error)
{
    int outcome = OUTCOME_DONE;
    if (!json_read_choice(result, "outcome", job_outcome_names, &outcome, error) ||
        !read_runs(result, "runs", runs, error) ||
        !read_runs(result, "baseline_runs", baseline_runs, error)) {
        return false;
    }
    attempt->outcome = (JobOutcome)outcome;
    attempt->stop_reason = g_strdup(text_of(result, "stop_reason"));
    const char *message = text_of(result, "error");
    return outcome == OUTCOME_DONE ||
           error_fail(error, ERROR_UNAVAILABLE, "%s", message != NULL ? message : "it failed");
}

bool sandboxed_follow_recipe(Attempt *attempt, const Recipe *recipe, GPtrArray *runs,
                             GPtrArray *baseline_runs, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return error_fail(error, ERROR_UNAVAILABLE, "%s", g_strerror(errno));
    }
    g_autoptr(Channel) channel = channel_new(ends[0], ends[0]);
    Conversation conversation = {attempt, recipe, channel, NULL};
    GThread *thread = g_thread_new("worker", answer_worker, &conversation);
    const Sandbox *sandbox = attempt->membership->sandbox;
    g_auto(GStrv) arguments = sandbox_command(sandbox, SANDBOXED_COMMAND);
    ProcessSetting setting = {.supervision = &attempt->supervision,
                              .environment = sandbox->environment,
                              .timeout_s = JOB_DEADLINE_MAX_S,
                              .input_fd = ends[1],
                              .wraps_supervisor = true};
    g_autoptr(GError) trouble = NULL;
    process_run(&setting, arguments, NULL, &trouble);
    close(ends[1]);
    g_thread_join(thread);
    g_autoptr(cJSON) result = conversation.result;
    return result != NULL
               ? read_result(attempt, result, runs, baseline_runs, error)
               : error_fail(error, ERROR_UNAVAILABLE, "the job's sandbox gave no result%s%s",
                            trouble != NULL ? ": " : "", trouble != NULL ? trouble->message : "");
}

static Channel *to_agent;

static cJSON *ask_agent(const char *name, bool flag)
{
    channel_send_member(to_agent, name, cJSON_CreateBool(flag));
    return channel_receive(to_agent, G_MAXINT64);
}

/* A driver shows a sandbox none of the processes outside it. */
static char *ask_for_other_work(G_GNUC_UNUSED const Attempt *attempt, bool has_just_measured)
{
    g_autoptr(cJSON) answer = ask_agent("other_work", has_just_measured);
    return g_strdup(answer != NULL ? text_of(answer, "other_work") : "the agent has gone");
}

static Recipe *read_recipe(const cJSON *order, GError **error)
{
    const cJSON *json = json_member(order, "recipe");
    g_autoptr(Recipe) recipe = recipe_new();
    if ((json != NULL && !recipe_read(recipe, text_of(order, "name"), json, error)) ||
        !fields_read(&recipe->env, order, "env", error)) {
        return NULL;
    }
    text_replace(&recipe->repository, text_of(order, "repository"));
    text_replace(&recipe->directory, text_of(order, "directory"));
    return g_steal_pointer(&recipe);
}

static Offer *read_device(const cJSON *json)
{
    Offer *device = g_new(Offer, 1);
    *device = (Offer){.backend = g_strdup(text_of(json, "backend")),
                      .index = (int)cJSON_GetNumberValue(json_member(json, "index")),
                      .has_siblings = cJSON_IsTrue(json_member(json, "has_siblings")),
                      .model = g_strdup(text_of(json, "model"))};
    fields_read(&device->env, json, "env", NULL);
    return device;
}

static void add_runs(cJSON *result, const char *name, const GPtrArray *runs)
{
    cJSON *list = cJSON_AddArrayToObject(result, name);
    for (guint i = 0; i < runs->len; i++) {
        cJSON_AddItemToArray(list, run_to_json(runs->pdata[i]));
    }
}

static cJSON *carry_out(Attempt *attempt, const cJSON *order)
{
    g_autoptr(GPtrArray) runs = run_list_new();
    g_autoptr(GPtrArray) baseline_runs = run_list_new();
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Job) job = job_from_json(json_member(attempt->claim, "job"), &trouble);
    g_autoptr(Recipe) recipe = job != NULL ? read_recipe(order, &trouble) : NULL;
    attempt->suite_mapping =
        (SuiteMapping){.suite = job != NULL ? job->suite : NULL,
                       .is_settled = true,
                       .mapping = cJSON_Duplicate(json_member(order, "mapping"), true)};
    cJSON *result = cJSON_CreateObject();
    if (recipe == NULL ||
        !attempt_follow_recipe(attempt, job, recipe, runs, baseline_runs, &trouble)) {
        attempt_settle_outcome(attempt, trouble);
        g_autofree char *message = g_utf8_make_valid(trouble->message, -1);
        cJSON_AddStringToObject(result, "error", message);
    }
    cJSON_AddStringToObject(result, "outcome", job_outcome_names[attempt->outcome]);
    json_add_text_if_present(result, "stop_reason", attempt->stop_reason);
    add_runs(result, "runs", runs);
    add_runs(result, "baseline_runs", baseline_runs);
    return result;
}

bool sandboxed_serve(GError **error)
{
    interrupt_catch();
    g_autoptr(Channel) channel = channel_new(STDIN_FILENO, STDIN_FILENO);
    to_agent = channel;
    g_autoptr(cJSON) answer = ask_agent("order", true);
    const cJSON *order = json_member(answer, "order");
    g_autoptr(AgentConfig) config = agent_config_new();
    text_replace(&config->node, text_of(order, "node"));
    text_replace(&config->work_dir, text_of(order, "work_dir"));
    Attempt *attempt = attempt_new(config, json_member(order, "claim"), G_MAXINT);
    if (attempt == NULL) {
        return error_fail(error, ERROR_UNAVAILABLE, "the agent gave no job");
    }
    attempt->device = read_device(json_member(order, "device"));
    attempt->find_other_work = ask_for_other_work;
    attempt->supervision.is_interrupted = interrupt_has_come;
    attempt->supervision.echo = stderr;
    channel_send_member(channel, "result", carry_out(attempt, order));
    attempt_free(attempt);
    return true;
}
