/* /api/audit */
#include "handlers.h"

#include "store/audit.h"

enum {
    PAGE_ENTRIES_DEFAULT = 50,
    PAGE_ENTRIES_MAX = 1000,
};

/* A misspelt action would otherwise read as "nobody did that". */
static bool check_action(const char *action, GError **error)
{
    g_autoptr(GPtrArray) actions = g_ptr_array_new_with_free_func(g_free);
    for (const EditRules *rules = edit_rules; rules < edit_rules + EDIT_KIND_COUNT; rules++) {
        if (action == NULL || g_str_equal(action, rules->noun)) {
            return true;
        }
        const char *verbs[] = {rules->added, rules->changed, rules->deleted};
        for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
            if (verbs[i] != NULL && (i == 0 || g_strcmp0(verbs[i], verbs[i - 1]) != 0)) {
                text_list_add(actions, "%s.%s", rules->noun, verbs[i]);
            }
        }
    }
    if (text_list_contains(actions, action)) {
        return true;
    }
    g_ptr_array_add(actions, NULL);
    g_autofree char *known = g_strjoinv(", ", (char **)actions->pdata);
    return error_invalid(error, "action: must be one of these, or the word before its dot: %s",
                         known);
}

static bool audit_index(const HttpRequest *request, HttpResponse *response, GError **error)
{
    int64_t limit = PAGE_ENTRIES_DEFAULT;
    int64_t since_us = 0;
    int64_t until_us = 0;
    AuditFilter filter = {
        .adds_server_entries = access_administers_server(request_access(request)),
        .who = request_query(request, "who"),
        .action = request_query(request, "action"),
        .subject = request_query(request, "subject"),
        .since_us = request_query(request, "since") != NULL ? &since_us : NULL,
        .until_us = request_query(request, "until") != NULL ? &until_us : NULL,
        .cursor = request_query(request, "cursor"),
    };
    if (!check_action(filter.action, error) || !request_time(request, "since", &since_us, error) ||
        !request_time(request, "until", &until_us, error) ||
        !request_limit(request, PAGE_ENTRIES_MAX, &limit, error)) {
        return false;
    }
    g_autoptr(Db) db = db_acquire(request_pool(request), error);
    return db != NULL &&
           respond_with(response, HTTP_OK, NULL, audit_find(db, &filter, limit, error));
}

static const char *const audit_query[] = {"who",   "action", "subject", "since",
                                          "until", "limit",  "cursor",  NULL};

const Route audit_routes[] = {
    {.method = HTTP_GET,
     .path = "/api/audit",
     .scope = SCOPE_ADMIN,
     .query_names = audit_query,
     .handle = audit_index},
    {0},
};
