#include "worker.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "measure.h"

#include <dlfcn.h>
#include <stdio.h>

enum {
    DEVICES_MAX = 256
};

static void answer(const BackendSession *session, const cJSON *json)
{
    if (session->rank == 0) {
        g_autofree char *text = json_print(json);
        printf(WORKER_MARK "%s\n", text);
        fflush(stdout);
    }
}

/* Global, because Open MPI's own plugins look for its symbols. It stays loaded until exit. */
static const BackendOps *load_backend(const char *path, GError **error)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    const BackendOps *backend = library != NULL ? dlsym(library, "gemmwatch_backend") : NULL;
    if (backend == NULL) {
        error_set(error, ERROR_UNAVAILABLE, "%s", dlerror());
    } else if (backend->abi_version < 1 || backend->abi_version > BACKEND_ABI_VERSION) {
        error_set(error, ERROR_UNAVAILABLE,
                  "it was built for backend interface %u, and this gemmwatch knows up to %d",
                  backend->abi_version, BACKEND_ABI_VERSION);
    } else if (!backend->name || !backend->list_devices || !backend->supports ||
               !backend->prepare || !backend->run || !backend->release) {
        error_set(error, ERROR_UNAVAILABLE,
                  "it lacks one of name, list_devices, supports, prepare, run and release");
    } else {
        return backend;
    }
    return NULL;
}

static void set_env(BackendSession *session, const char *name, const char *value)
{
    g_autofree char *printable = text_printable(value);
    fields_set_text(session->harness, name, printable);
}

static bool open_backend(const BackendOps *backend, BackendSession *session, cJSON *greeting,
                         GError **error)
{
    g_autofree BackendDevice *devices = g_new0(BackendDevice, DEVICES_MAX);
    size_t count = 0;
    BackendMessage message = {"the backend gave no reason"};
    if (!backend->list_devices(devices, DEVICES_MAX, &count, &message)) {
        return error_fail(error, ERROR_UNAVAILABLE, "%s", message.text);
    }
    if ((size_t)session->device_index >= MIN(count, DEVICES_MAX)) {
        return error_fail(error, ERROR_UNAVAILABLE, "there is no device %d; it found %zu",
                          session->device_index, count);
    }
    if (backend->open != NULL && !backend->open(session, &message)) {
        return error_fail(error, ERROR_UNAVAILABLE, "%s", message.text);
    }
    g_autofree char *model = text_printable(devices[session->device_index].model);
    cJSON_AddStringToObject(greeting, "impl", backend->name);
    cJSON_AddStringToObject(greeting, "device", model);
    json_add_number(greeting, "device_count", (double)count);
    fields_add_to_json(session->harness, greeting, "env");
    return true;
}

static bool measure_cases(const BackendOps *backend, const BackendSession *session,
                          const cJSON *plan, GError **error)
{
    uint64_t seed = (uint64_t)cJSON_GetNumberValue(json_member(plan, "seed"));
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json_member(plan, "cases")) {
        g_auto(Case) subject = {0};
        if (!case_read(&subject, item, error)) {
            return false;
        }
        g_autoptr(Result) result = measure_case(backend, &subject, seed);
        g_autoptr(cJSON) json = result_to_json(result);
        answer(session, json);
    }
    return true;
}

bool worker_serve(const char *plan_path, GError **error)
{
    g_autofree char *text = NULL;
    gsize size_bytes = 0;
    g_autoptr(cJSON) plan = g_file_get_contents(plan_path, &text, &size_bytes, error)
                                ? json_parse(text, size_bytes, error)
                                : NULL;
    if (plan == NULL) {
        return false;
    }

    g_auto(Fields) env = {0};
    BackendSession session = {
        .device_index = (int)cJSON_GetNumberValue(json_member(plan, "device_index")),
        .set_env = set_env,
        .harness = &env,
    };
    g_autoptr(cJSON) greeting = cJSON_CreateObject();
    g_autoptr(GError) trouble = NULL;
    const BackendOps *backend =
        load_backend(cJSON_GetStringValue(json_member(plan, "backend")), &trouble);
    if (backend == NULL || !open_backend(backend, &session, greeting, &trouble)) {
        g_autofree char *reason = text_printable(trouble->message);
        cJSON_AddStringToObject(greeting, "error", reason);
        answer(&session, greeting);
        return true;
    }
    answer(&session, greeting);

    bool is_done = measure_cases(backend, &session, plan, error);
    if (backend->close != NULL) {
        backend->close();
    }
    return is_done;
}
