/* gemmwatchd: the server. */
#include "api/api.h"
#include "db/private_postgres.h"
#include "gemmwatch/core.h"
#include "gemmwatch/error.h"
#include "service/background.h"

#include <signal.h>
#include <unistd.h>

#define LISTEN_DEFAULT "127.0.0.1:8080"

enum {
    DATABASE_CONNECTIONS = 8
};

typedef struct {
    char *listen;
    char *data_dir;
    char *database;
    gboolean is_private;
    gboolean wants_version;
} Settings;

static void settings_clear(Settings *settings)
{
    g_free(settings->listen);
    g_free(settings->data_dir);
    g_free(settings->database);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

static bool read_settings(Settings *settings, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"listen", 0, 0, G_OPTION_ARG_STRING, &settings->listen,
         "Where to listen (default " LISTEN_DEFAULT "; port 0 picks a free one)", "HOST:PORT"},
        {"data-dir", 0, 0, G_OPTION_ARG_FILENAME, &settings->data_dir,
         "Where to keep a private PostgreSQL (default ~/.local/share/gemmwatch)", "DIR"},
        {"database", 0, 0, G_OPTION_ARG_STRING, &settings->database,
         "Use this PostgreSQL database instead", "URL"},
        {"private", 0, 0, G_OPTION_ARG_NONE, &settings->is_private,
         "Ask for the token for reads too", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &settings->wants_version, "Print the version", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(
        context, "Stores benchmark results, and serves comparisons and a dashboard.");
    g_option_context_set_description(
        context,
        "Writes need the token in GEMMWATCH_ADMIN_TOKEN. Without it, one is made and saved\n"
        "in ~/.config/gemmwatch/token, where the same user's client finds it.\n");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error)) {
        return false;
    }
    if (argc > 1) {
        return error_invalid(error, "unexpected argument \"%s\"; see gemmwatchd --help", argv[1]);
    }
    if (settings->data_dir != NULL && settings->database != NULL) {
        return error_invalid(error, "give either --data-dir or --database, not both");
    }
    if (settings->data_dir == NULL) {
        settings->data_dir = g_build_filename(g_get_user_data_dir(), "gemmwatch", NULL);
    }
    return true;
}

/* Blocked in every thread from the start, so that only sigwait sees them. */
static sigset_t block_signals(void)
{
    static const int awaited[] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(awaited); i++) {
        /* nohup asks us to outlive the terminal. */
        struct sigaction current;
        sigaction(awaited[i], NULL, &current);
        if (awaited[i] != SIGHUP || current.sa_handler != SIG_IGN) {
            sigaddset(&signals, awaited[i]);
        }
    }
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    return signals;
}

static bool wait_until_told_to_stop(const sigset_t *signals, PrivatePostgres *postgres,
                                    GError **error)
{
    int received = 0;
    while (sigwait(signals, &received) == 0 && received == SIGCHLD) {
        if (postgres != NULL && !private_postgres_check(postgres, error)) {
            return false;
        }
    }
    return true;
}

static bool serve(const Settings *settings, GError **error)
{
    sigset_t signals = block_signals();

    /* The address first: a port in use is the likeliest failure, and the quickest to find. */
    g_autoptr(HttpServer) server =
        http_listen(settings->listen ? settings->listen : LISTEN_DEFAULT, error);
    g_autoptr(Tokens) tokens = server != NULL ? tokens_load(error) : NULL;
    if (tokens == NULL) {
        return false;
    }
    g_autoptr(PrivatePostgres) postgres = NULL;
    if (settings->database == NULL) {
        postgres = private_postgres_start(settings->data_dir, error);
        if (postgres == NULL) {
            return false;
        }
        g_printerr("gemmwatchd: data is in %s\n", settings->data_dir);
    }

    g_autoptr(DbPool) pool =
        db_pool_new(postgres != NULL ? private_postgres_url(postgres) : settings->database,
                    DATABASE_CONNECTIONS);
    Api api = {.pool = pool, .tokens = tokens, .is_private = settings->is_private};
    HttpService service = api_service(&api);
    g_autoptr(Background) background = db_migrate(pool, error) ? background_start(pool) : NULL;
    if (background == NULL || !http_serve(server, &service, error)) {
        return false;
    }
    g_printerr("gemmwatchd: listening on %s\n", http_url(server));

    bool was_told = wait_until_told_to_stop(&signals, postgres, error);
    http_stop(server);
    return was_told;
}

int main(int argc, char **argv)
{
    core_init();
    g_auto(Settings) settings = {0};
    g_autoptr(GError) error = NULL;
    if (!read_settings(&settings, argc, argv, &error) ||
        (!settings.wants_version && !serve(&settings, &error))) {
        g_printerr("gemmwatchd: %s\n", error->message);
        return error_exit_status(error);
    }
    if (settings.wants_version) {
        g_print("gemmwatchd " GEMMWATCH_VERSION "\n");
    }
    return STATUS_DONE;
}
