/* Who reaches which project. Every request passes through here before its handler. */
#include "api.h"

#include "gemmwatch/error.h"
#include "gemmwatch/project.h"
#include "gemmwatch/text.h"
#include "gemmwatch/token_file.h"

#include <inttypes.h>

#define HOW_TO_GET_ONE "an admin makes one with `gemmwatch token add NAME --scope %s`"

void access_free(void *data)
{
    Access *access = data;
    caller_clear(&access->caller);
    g_clear_pointer(&access->project, project_free);
    g_free(access);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Access, access_free)

static const char *least_scope_name(Scope needed)
{
    return scope_names[needed == SCOPE_SUBMIT_OR_AGENT ? SCOPE_SUBMIT : needed];
}

/* It reads the same whether a project is private or does not exist. */
static bool refuse_stranger(const Caller *caller, const Visitor *visitor, Scope needed,
                            GError **error)
{
    if (caller->token.id != 0) {
        return error_fail(error, ERROR_UNAUTHORIZED,
                          "the token \"%s\" is not valid any more: it is %s; " HOW_TO_GET_ONE,
                          caller->token.name, caller->token.state, caller->token.scope);
    }
    const char *problem = visitor->bearer_token != NULL ? "this token is not valid here"
                          : needed == SCOPE_READ        ? "reading this needs a token"
                                                        : "this needs a token";
    return error_fail(error, ERROR_UNAUTHORIZED,
                      "%s; send the header \"Authorization: Bearer TOKEN\" (the client reads "
                      "GEMMWATCH_TOKEN). The first token is the server's GEMMWATCH_ADMIN_TOKEN, or "
                      "is in its user's ~/.config/gemmwatch/token, and " HOW_TO_GET_ONE,
                      problem, least_scope_name(needed));
}

bool access_check_scope(const Access *access, Scope needed, GError **error)
{
    const Caller *caller = &access->caller;
    const char *wanted = least_scope_name(needed);
    if (scope_allows(access->grant.scope, needed)) {
        return true;
    }
    if (caller->kind == CALLER_PERSON) {
        return error_fail(error, ERROR_FORBIDDEN,
                          "%s has the scope %s in this project, and this needs %s; its admin gives "
                          "that with `gemmwatch member add NAME --scope %s`",
                          (char *)caller->member_names->pdata[0], scope_names[access->grant.scope],
                          wanted, wanted);
    }
    return error_fail(error, ERROR_FORBIDDEN,
                      "the token \"%s\" has the scope %s%s, and this needs %s; " HOW_TO_GET_ONE,
                      caller->token.name, scope_names[access->grant.scope],
                      access->grant.is_guest ? " in a project that is newer than it" : "", wanted,
                      wanted);
}

bool access_sees_server(const Access *access)
{
    return caller_is_unconfined(&access->caller) ||
           (access->project != NULL ? access->project->is_alone
                                    : g_atomic_int_get(&access->api->has_one_public_project));
}

bool access_administers_server(const Access *access)
{
    return caller_is_server_admin(&access->caller) && !access->names_project;
}

/* A user's name may not pass for a group's. */
static void name_person(Caller *caller, const Visitor *visitor)
{
    g_autofree char *user = g_utf8_strdown(visitor->user, -1);
    if (g_str_has_prefix(user, "group:")) {
        return;
    }
    caller->kind = CALLER_PERSON;
    caller->name = g_strconcat("user:", user, NULL);
    caller->may_read_public = true;
    caller->member_names = g_ptr_array_new_with_free_func(g_free);
    text_list_add(caller->member_names, "%s", user);
    g_autofree char *lower = g_utf8_strdown(visitor->groups != NULL ? visitor->groups : "", -1);
    g_auto(GStrv) groups = g_strsplit(lower, ",", -1);
    for (char **group = groups; *group != NULL; group++) {
        text_list_add(caller->member_names, "group:%s", g_strstrip(*group));
    }
}

/* What can be told without the database. A token that confines itself is never a stranger's. */
static void identify(Caller *caller, const Api *api, const Visitor *visitor)
{
    const char *token = visitor->bearer_token;
    caller->may_read_public = (api->openness == OPEN_TO_ALL ||
                               (api->openness == OPEN_TO_THIS_MACHINE && visitor->is_local)) &&
                              (token == NULL || token_project(token) == NULL);
    if (token != NULL && tokens_is_first(api->tokens, token)) {
        caller->kind = CALLER_FIRST_TOKEN;
        caller->name = g_strdup("first");
    } else if (visitor->user != NULL && (token == NULL || !token_is_generated(token))) {
        name_person(caller, visitor);
    }
}

static bool has_token_to_look_up(const Caller *caller, const Visitor *visitor)
{
    return caller->kind == CALLER_STRANGER && visitor->bearer_token != NULL &&
           token_is_generated(visitor->bearer_token);
}

static bool look_up_token(Db *db, Caller *caller, const char *token, GError **error)
{
    if (!tokens_look_up(db, token, &caller->token, error)) {
        return false;
    }
    if (caller->token.id == 0) {
        return true;
    }
    caller->name = g_strdup_printf("%" PRId64 ":%s", caller->token.id, caller->token.name);
    if (g_str_equal(caller->token.state, "active")) {
        caller->kind = CALLER_TOKEN;
        caller->may_read_public = caller->token.project_id == 0;
    }
    return true;
}

static bool look_up(Access *access, const Route *route, const Visitor *visitor, const char *project,
                    GError **error)
{
    DbPool *pool = access->api->pool;
    if (route->outlasts_database && db_pool_usage(pool).waiting > 0 &&
        !has_token_to_look_up(&access->caller, visitor)) {
        return error_fail(error, ERROR_UNAVAILABLE, "the database is busy; try again");
    }
    access->has_asked_database = true;
    g_autoptr(Db) db =
        route->scope == SCOPE_AGENT ? db_acquire_for_agent(pool, error) : db_acquire(pool, error);
    if (db == NULL || (has_token_to_look_up(&access->caller, visitor) &&
                       !look_up_token(db, &access->caller, visitor->bearer_token, error))) {
        return false;
    }
    if (route->is_about_projects) {
        if (route->method != HTTP_GET && caller_is_server_admin(&access->caller)) {
            g_atomic_int_set(&access->api->has_one_public_project, false);
        }
        return true;
    }
    g_autoptr(GPtrArray) found = projects_find(db, project, access->caller.member_names, error);
    if (found != NULL && found->len > 0) {
        access->project = g_ptr_array_steal_index(found, 0);
        g_atomic_int_set(&access->api->has_one_public_project,
                         access->project->is_alone && !access->project->is_private);
    }
    return found != NULL;
}

static bool is_stranger_refused(const Caller *caller, const Route *route)
{
    return caller->kind == CALLER_STRANGER &&
           (route->scope != SCOPE_READ || !caller->may_read_public);
}

static bool leaves_project_blank(const Visitor *visitor)
{
    return g_strcmp0(visitor->project, "") == 0;
}

/* A script whose variable was not set must not write one team's figures where all can read them. */
static bool check_project_meant(const Access *access, const Route *route, const Visitor *visitor,
                                GError **error)
{
    return route->method == HTTP_GET || !leaves_project_blank(visitor) ||
           access->project->is_alone ||
           error_invalid(error, "project: is empty, and this server has several; name one");
}

static bool enter_project(Access *access, const Route *route, const Visitor *visitor,
                          const char *project, GError **error)
{
    if (access->project != NULL) {
        access->grant = caller_grant(&access->caller, access->project);
    }
    if (access->project == NULL || !access->grant.is_granted) {
        return access->caller.kind == CALLER_STRANGER
                   ? refuse_stranger(&access->caller, visitor, route->scope, error)
                   : error_fail(
                         error, ERROR_NOT_FOUND,
                         "there is no project %s that you can reach; `gemmwatch project list` "
                         "shows those that you can",
                         project);
    }
    access->pool = db_pool_of_project(access->api->pool, access->project->id);
    return access_check_scope(access, route->scope, error) &&
           check_project_meant(access, route, visitor, error);
}

static bool admit(Access *access, const Route *route, const Visitor *visitor, GError **error)
{
    Caller *caller = &access->caller;
    const char *token = visitor->bearer_token;
    const char *asked = leaves_project_blank(visitor) ? NULL : visitor->project;
    const char *project = asked != NULL || token == NULL ? asked : token_project(token);
    access->names_project = project != NULL;
    project = project != NULL ? project : DEFAULT_PROJECT;
    identify(caller, access->api, visitor);
    if (is_stranger_refused(caller, route) && !has_token_to_look_up(caller, visitor)) {
        return refuse_stranger(caller, visitor, route->scope, error);
    }
    if (!project_check_name(project, error)) {
        return error_prefix(error, "project: ");
    }

    g_autoptr(GError) trouble = NULL;
    if (!look_up(access, route, visitor, project, &trouble)) {
        if (route->outlasts_database && !access->names_project &&
            (caller->kind == CALLER_FIRST_TOKEN || caller->may_read_public)) {
            return true;
        }
        g_propagate_error(error, g_steal_pointer(&trouble));
        return false;
    }
    if (is_stranger_refused(caller, route)) {
        return refuse_stranger(caller, visitor, route->scope, error);
    }
    if (!route->is_about_projects) {
        return enter_project(access, route, visitor, project, error);
    }
    return route->scope == SCOPE_READ || caller_is_server_admin(caller) ||
           error_fail(error, ERROR_FORBIDDEN,
                      "this needs a token that has the scope admin and is confined to no project");
}

void *access_admit(void *api, const Route *route, const Visitor *visitor, char **caller,
                   GError **error)
{
    g_autoptr(Access) access = g_new0(Access, 1);
    access->api = api;
    bool is_admitted = route->scope == SCOPE_PUBLIC || admit(access, route, visitor, error);
    *caller = g_strdup(access->caller.name);
    return is_admitted ? g_steal_pointer(&access) : NULL;
}
