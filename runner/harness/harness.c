#include "harness.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "progress.h"
#include "worker.h"

#include <string.h>

/* Autotuning will add others beside it, and this one keeps its history. */
#define CONFIG_DEFAULT "default"
#define MPI_BACKEND "mpi"
#define START_TIMEOUT_S 120.0

enum {
    MPI_RANKS_MAX = 1024
};

/* Who measures a case. Cases with equal routes share a worker. */
typedef struct {
    const char *backend;
    int mpi_ranks;
} Route;

typedef struct {
    const GArray *cases;
    const HarnessOptions *options;
    Run *run;
    Result **results; /* NULL until measured */
    Progress *progress;
} Session;

static const SuiteCase *case_at(const Session *session, guint position)
{
    return &g_array_index(session->cases, SuiteCase, position);
}

static Route route_of(const Session *session, guint position)
{
    const Case *subject = &case_at(session, position)->subject;
    const char *backend = session->options->backend;
    if (g_str_equal(backend, "cpu") && case_family(subject) == OP_COLLECTIVE) {
        backend = MPI_BACKEND;
    }
    if (!g_str_equal(backend, MPI_BACKEND)) {
        return (Route){backend, 0};
    }

    /* One rank is enough for the backend to say why it cannot take a case. */
    double ranks = fields_number(&subject->params, "ranks");
    return (Route){backend, ranks >= 1 && ranks <= MPI_RANKS_MAX ? (int)ranks : 1};
}

static GArray *pending_on_route(const Session *session, Route route)
{
    GArray *positions = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < session->cases->len; i++) {
        Route other = route_of(session, i);
        if (session->results[i] == NULL && g_str_equal(other.backend, route.backend) &&
            other.mpi_ranks == route.mpi_ranks) {
            g_array_append_val(positions, i);
        }
    }
    return positions;
}

static char *backend_path(const char *backend, GError **error)
{
    if (strchr(backend, '/') != NULL) {
        return g_canonicalize_filename(backend, NULL);
    }
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *directory = g_path_get_dirname(program);
    g_autofree char *path = g_strdup_printf("%s/backends/%s.so", directory, backend);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        error_set(error, ERROR_UNAVAILABLE,
                  "there is no %s; use cpu, mpi, or the path of a library, such as ./libmine.so",
                  path);
        return NULL;
    }
    return g_steal_pointer(&path);
}

static cJSON *make_plan(const Session *session, const char *path, const GArray *positions)
{
    cJSON *plan = cJSON_CreateObject();
    cJSON_AddStringToObject(plan, "backend", path);
    json_add_number(plan, "device_index", session->options->device_index);
    json_add_number(plan, "seed", (double)session->options->seed);
    cJSON *cases = cJSON_AddArrayToObject(plan, "cases");
    for (guint i = 0; i < positions->len; i++) {
        case_add_to_json(&case_at(session, g_array_index(positions, guint, i))->subject,
                         json_append_object(cases));
    }
    return plan;
}

static bool read_greeting(const Session *session, WorkerProcess *worker, GError **error)
{
    g_autoptr(cJSON) greeting = worker_read(worker, START_TIMEOUT_S, error);
    if (greeting == NULL) {
        return false;
    }
    const char *trouble = cJSON_GetStringValue(json_member(greeting, "error"));
    if (trouble != NULL) {
        return error_fail(error, ERROR_UNAVAILABLE, "%s", trouble);
    }

    /* The cpu backend's collectives are its results too, though mpi measures them. */
    Run *run = session->run;
    const char *backend = session->options->backend;
    text_replace(&run->impl, strchr(backend, '/') == NULL
                                 ? backend
                                 : cJSON_GetStringValue(json_member(greeting, "impl")));
    fields_set_text(&run->env, RUN_ENV_BACKEND, backend);
    if (cJSON_GetNumberValue(json_member(greeting, "device_count")) > 1) {
        run->device_index = session->options->device_index;
    }
    return json_read_text(greeting, "device", NAME_MAX_BYTES, &run->device, error) &&
           fields_read(&run->env, greeting, "env", error);
}

static WorkerProcess *start_worker(const Session *session, Route route, const GArray *positions,
                                   GError **error)
{
    g_autofree char *path = backend_path(route.backend, error);
    g_autoptr(cJSON) plan = path != NULL ? make_plan(session, path, positions) : NULL;
    g_autoptr(WorkerProcess) worker =
        plan != NULL ? worker_start(plan, route.mpi_ranks, error) : NULL;
    if (worker == NULL || !read_greeting(session, worker, error)) {
        g_prefix_error(error, "could not start the backend %s: ", route.backend);
        return NULL;
    }
    return g_steal_pointer(&worker);
}

static Result *unmeasured(const Session *session, guint position, Check check, const char *reason)
{
    Result *result = result_new(case_copy(&case_at(session, position)->subject));
    result_set_check(result, check, reason);
    return result;
}

static void record(const Session *session, guint position, Result *result)
{
    text_replace(&result->label, case_at(session, position)->label);
    text_replace(&result->config, CONFIG_DEFAULT);
    session->results[position] = result;
}

/* Stops at a case that kills the worker, and leaves those after it pending. */
static void collect_results(const Session *session, WorkerProcess *worker, const GArray *positions)
{
    for (guint i = 0; i < positions->len; i++) {
        guint position = g_array_index(positions, guint, i);
        g_autoptr(GError) error = NULL;
        g_autoptr(cJSON) json = worker_read(worker, session->options->case_timeout_s, &error);
        Result *result = json != NULL ? result_from_json(json, NULL, &error) : NULL;
        record(session, position,
               result != NULL ? result
                              : unmeasured(session, position, CHECK_FAILED, error->message));
        progress_report(session->progress, position, session->results[position]);
        if (json == NULL) {
            return;
        }
    }
}

bool harness_measure(const GArray *cases, const HarnessOptions *options, Run *run, GError **error)
{
    g_autofree Result **results = g_new0(Result *, cases->len);
    g_autoptr(Progress) progress = progress_new(cases);
    Session session = {cases, options, run, results, progress};
    g_autoptr(GError) first_trouble = NULL;
    for (guint i = 0; i < cases->len; i++) {
        if (results[i] != NULL) {
            continue;
        }
        Route route = route_of(&session, i);
        g_autoptr(GArray) positions = pending_on_route(&session, route);
        g_autoptr(GError) trouble = NULL;
        g_autoptr(WorkerProcess) worker = start_worker(&session, route, positions, &trouble);
        if (worker != NULL) {
            collect_results(&session, worker, positions);
            continue;
        }
        for (guint j = 0; j < positions->len; j++) {
            guint position = g_array_index(positions, guint, j);
            record(&session, position,
                   unmeasured(&session, position, CHECK_SKIPPED, trouble->message));
        }
        if (first_trouble == NULL) {
            first_trouble = g_steal_pointer(&trouble);
        }
    }

    for (guint i = 0; i < cases->len; i++) {
        g_ptr_array_add(run->results, results[i]);
    }
    return first_trouble == NULL ||
           error_fail(error, ERROR_UNAVAILABLE, "%s", first_trouble->message);
}
