#include "browse.h"

#include "claim.h"

bool browse(Handler *read, const HttpRequest *request, HttpResponse *response, GError **error)
{
    DbPool *primary = request_pool(request);
    DbPool *pool = db_pool_for_browsing(primary, error);
    if (pool == NULL || pool == primary) {
        return pool != NULL && read(request, response, error);
    }
    Access access = *request_access(request);
    access.pool = pool;
    HttpRequest diverted = *request;
    diverted.context = &access;

    g_autoptr(GError) trouble = NULL;
    if (read(&diverted, response, &trouble)) {
        return true;
    }
    if (claim_was_refused() || !g_error_matches(trouble, GEMMWATCH_ERROR, ERROR_UNAVAILABLE)) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return false;
    }
    db_pool_rest_replica(primary, trouble);
    g_string_truncate(response->body, 0);
    return read(request, response, error);
}
