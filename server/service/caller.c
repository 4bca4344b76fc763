#include "caller.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <fnmatch.h>

const char *const scope_names[] = {"read", "submit", "agent", "admin", NULL};

void caller_clear(Caller *caller)
{
    g_free(caller->name);
    stored_token_clear(&caller->token);
    g_clear_pointer(&caller->member_names, g_ptr_array_unref);
}

bool scope_allows(Scope held, Scope needed)
{
    return held == needed || held == SCOPE_ADMIN || needed == SCOPE_READ ||
           (needed == SCOPE_SUBMIT_OR_AGENT && held != SCOPE_READ);
}

static Scope scope_named(const char *name)
{
    for (Scope scope = 0; scope_names[scope] != NULL; scope++) {
        if (g_str_equal(scope_names[scope], name)) {
            return scope;
        }
    }
    return SCOPE_READ;
}

bool caller_is_unconfined(const Caller *caller)
{
    return caller->kind == CALLER_FIRST_TOKEN ||
           (caller->kind == CALLER_TOKEN && caller->token.project_id == 0);
}

bool caller_is_server_admin(const Caller *caller)
{
    return caller_is_unconfined(caller) &&
           (caller->kind == CALLER_FIRST_TOKEN || scope_named(caller->token.scope) == SCOPE_ADMIN);
}

/* Whoever handed out a token did not mean it for the teams that joined afterwards. */
static bool token_reaches(const StoredToken *token, const Project *project)
{
    return token->project_id != 0 ? project->id == token->project_id
                                  : project->id <= token->newest_project_id;
}

Grant caller_grant(const Caller *caller, const Project *project)
{
    if (caller_is_server_admin(caller)) {
        return (Grant){.is_granted = true, .scope = SCOPE_ADMIN};
    }
    if (caller->kind == CALLER_TOKEN && token_reaches(&caller->token, project)) {
        return (Grant){.is_granted = true, .scope = scope_named(caller->token.scope)};
    }
    if (caller->kind == CALLER_PERSON && project->member_scope != NULL) {
        return (Grant){.is_granted = true, .scope = scope_named(project->member_scope)};
    }
    return (Grant){.is_granted = caller->may_read_public && !project->is_private,
                   .is_guest = true,
                   .scope = SCOPE_READ};
}

bool caller_has_node(const Caller *caller, const char *node)
{
    if (caller->token.nodes == NULL) {
        return true;
    }
    g_auto(GStrv) patterns = g_strsplit(caller->token.nodes, ",", -1);
    for (char **pattern = patterns; node != NULL && *pattern != NULL; pattern++) {
        if (fnmatch(*pattern, node, 0) == 0) {
            return true;
        }
    }
    return false;
}

bool caller_refuse_node(const Caller *caller, const char *node, GError **error)
{
    g_autofree char *excerpt = text_excerpt(node != NULL ? node : "a run that names no node");
    return error_fail(error, ERROR_FORBIDDEN,
                      "the token \"%s\" is confined to the nodes %s, and may not speak for %s",
                      caller->token.name, caller->token.nodes, excerpt);
}
