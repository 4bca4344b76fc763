/* Opening and closing a connection. */
#include "connection.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "lock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

/* libpq calls a connection good until a query fails. An idle one has nothing to read, though. */
static bool is_alive(PGconn *connection)
{
    struct pollfd socket = {.fd = PQsocket(connection), .events = POLLIN};
    return PQstatus(connection) == CONNECTION_OK && poll(&socket, 1, 0) == 0;
}

static void ignore_notice(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *message)
{
}

bool db_url_is_valid(const char *url)
{
    bool is_bare_name = strchr(url, '=') == NULL && strstr(url, "://") == NULL;
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    bool is_parsed = options != NULL;
    PQconninfoFree(options);
    return is_parsed || is_bare_name;
}

static PGconn *open_connection(const Connections *shared)
{
    char timeout[NUMBER_TEXT_BYTES];

    /* What comes before dbname is a default that the URL can override; what follows is not. */
    const char *settings[][2] = {
        {"connect_timeout", text_from_number(shared->connect_timeout_s, timeout)},
        /* A machine that vanishes is noticed in half a minute, whatever the limit on queries. */
        {"keepalives_idle", "15"},
        {"keepalives_interval", "5"},
        {"keepalives_count", "3"},
        {"tcp_user_timeout", "30000"},
        {"application_name", "gemmwatchd"},
        {"dbname", shared->url},
        {"client_encoding", "UTF8"},
    };
    const char *keywords[G_N_ELEMENTS(settings) + 1] = {0};
    const char *values[G_N_ELEMENTS(settings) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        keywords[i] = settings[i][0];
        values[i] = settings[i][1];
    }
    return PQconnectdbParams(keywords, values, 1);
}

/* While the database is silent, one thread waits for it and the others are refused at once. */
static bool begin_attempt(Connections *shared, GError **error)
{
    LOCK_FOR_BLOCK(&shared->mutex);
    if (shared->why_silent != NULL && shared->connecting_count > 0) {
        return error_fail(error, ERROR_UNAVAILABLE, "%s", shared->why_silent);
    }
    shared->connecting_count++;
    return true;
}

static void end_attempt(Connections *shared, const char *why_silent)
{
    LOCK_FOR_BLOCK(&shared->mutex);
    shared->connecting_count--;
    text_replace(&shared->why_silent, why_silent);
}

/* What went wrong, or NULL. */
static char *attempt(Db *db)
{
    db->connection = open_connection(db->shared);
    bool is_open = PQstatus(db->connection) == CONNECTION_OK;
    db->socket = is_open ? fcntl(PQsocket(db->connection), F_DUPFD_CLOEXEC, 0) : -1;
    if (db->socket < 0) {
        const char *reason = is_open ? g_strerror(errno) : PQerrorMessage(db->connection);
        char *problem = g_strchomp(g_strconcat("could not reach the database: ", reason, NULL));
        db_disconnect(db);
        return problem;
    }
    db->cancel = PQgetCancel(db->connection);
    PQsetNoticeProcessor(db->connection, ignore_notice, NULL);
    return NULL;
}

bool db_connect(Db *db, GError **error)
{
    if (is_alive(db->connection)) {
        return true;
    }
    db_disconnect(db);
    if (!begin_attempt(db->shared, error)) {
        return false;
    }
    gint64 started_us = g_get_monotonic_time();
    g_autofree char *problem = attempt(db);
    gint64 waited_s = (g_get_monotonic_time() - started_us) / G_USEC_PER_SEC;
    end_attempt(db->shared, waited_s >= 1 ? problem : NULL);
    return problem == NULL || error_fail(error, ERROR_UNAVAILABLE, "%s", problem);
}

void db_disconnect(Db *db)
{
    if (db->connection != NULL && db->socket >= 0) {
        close(db->socket);
    }
    g_clear_pointer(&db->cancel, PQfreeCancel);
    g_clear_pointer(&db->connection, PQfinish);
    g_clear_pointer(&db->prepared, g_hash_table_unref);
    db->is_spent = false;
}

/* libpq gives no code for a refused connection. Words in another language are waited out. */
bool db_may_recover(const GError *error)
{
    return g_error_matches(error, GEMMWATCH_ERROR, ERROR_UNAVAILABLE) &&
           !g_regex_match_simple("does not exist|no such (database|user)|authentication failed|"
                                 "no password supplied|pg_hba\\.conf|invalid ",
                                 error->message, 0, 0);
}
