#include "job_handlers.h"

#define JOB_BODY_MAX_BYTES (32 * MIB)
#define HEARTBEAT_BODY_MAX_BYTES (8 * MIB)

static const char *const jobs_query[] = {"state",   "suite", "node",   "parent",
                                         "purpose", "limit", "cursor", NULL};

const Route job_routes[] = {
    {.method = HTTP_GET, .path = "/api/jobs", .query_names = jobs_query, .handle = jobs_index},
    {.method = HTTP_GET, .path = "/api/jobs/*", .handle = jobs_get},
    {
        .method = HTTP_POST,
        .path = "/api/jobs",
        .scope = SCOPE_SUBMIT,
        .max_body_bytes = JOB_BODY_MAX_BYTES,
        .handle = jobs_create,
    },
    {.method = HTTP_POST, .path = "/api/jobs/*/cancel", .scope = SCOPE_SUBMIT, .handle = jobs_stop},
    {
        .method = HTTP_POST,
        .path = "/api/jobs/*/report",
        .scope = SCOPE_AGENT,
        .max_body_bytes = RUN_BODY_MAX_BYTES,
        .handle = agents_report,
    },

    {.method = HTTP_GET, .path = "/api/agents", .handle = agents_index},
    {.method = HTTP_GET, .path = "/api/agents/*", .handle = agents_get},
    {
        .method = HTTP_PUT,
        .path = "/api/agents/*",
        .scope = SCOPE_AGENT,
        .max_body_bytes = SETTING_BODY_MAX_BYTES,
        .handle = agents_replace,
    },
    {
        .method = HTTP_POST,
        .path = "/api/agents/*/heartbeat",
        .scope = SCOPE_AGENT,
        .max_body_bytes = HEARTBEAT_BODY_MAX_BYTES,
        .handle = agents_heartbeat,
    },
    {.method = HTTP_DELETE, .path = "/api/agents/*", .scope = SCOPE_ADMIN, .handle = agents_remove},

    {.method = HTTP_GET, .path = "/api/schedules", .handle = schedules_index},
    {.method = HTTP_GET, .path = "/api/schedules/*", .handle = schedules_get},
    {
        .method = HTTP_PUT,
        .path = "/api/schedules/*",
        .scope = SCOPE_ADMIN,
        .max_body_bytes = SETTING_BODY_MAX_BYTES,
        .handle = schedules_replace,
    },
    {.method = HTTP_DELETE,
     .path = "/api/schedules/*",
     .scope = SCOPE_ADMIN,
     .handle = schedules_remove},

    {.method = HTTP_GET, .path = "/api/confirmations/*", .handle = confirmations_get},
    {.method = HTTP_POST,
     .path = "/api/confirmations/*/cancel",
     .scope = SCOPE_SUBMIT,
     .handle = confirmations_stop},
    {0},
};
