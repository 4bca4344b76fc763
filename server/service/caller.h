/* Who a request is from, and what they may do in a project. Nothing here reads the database. */
#ifndef SERVER_SERVICE_CALLER_H
#define SERVER_SERVICE_CALLER_H

#include "http/http.h"
#include "store/projects.h"
#include "store/tokens.h"

typedef enum {
    CALLER_STRANGER,
    CALLER_FIRST_TOKEN,
    CALLER_TOKEN,
    CALLER_PERSON,
} CallerKind;

typedef struct {
    CallerKind kind;
    char *name;        /* "first", "ID:NAME" for a token, or "user:NAME"; NULL for a stranger */
    StoredToken token; /* of a CALLER_TOKEN */
    GPtrArray *member_names; /* of a person: their own, and their groups' */
    bool may_read_public;
} Caller;

void caller_clear(Caller *caller);

typedef struct {
    bool is_granted;
    bool is_guest; /* reads only because the project is public */
    Scope scope;
} Grant;

/* The scopes that a token can have, in the order of Scope, and then NULL. */
extern const char *const scope_names[];

/* Whether the holder of `held` may use a route of scope `needed`. */
bool scope_allows(Scope held, Scope needed);

/* The project must have been found with the caller's member_names. */
Grant caller_grant(const Caller *caller, const Project *project);

/* Whether it is a token that is not confined to a project. */
bool caller_is_unconfined(const Caller *caller);
bool caller_is_server_admin(const Caller *caller);

/* Whether it may speak for the node, as an agent or in a run. */
bool caller_has_node(const Caller *caller, const char *node);
bool caller_refuse_node(const Caller *caller, const char *node, GError **error);

#endif
