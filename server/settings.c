#include "settings.h"

#include "export/commands.h"
#include "flags.h"
#include "gemmwatch/error.h"

#define CONNECTIONS_DEFAULT 8
#define QUERY_TIMEOUT_DEFAULT_S 60

static const NumberFlag connections_flag = {"--connections", "connections", 1, 1000, NULL};
static const NumberFlag query_timeout_flag = {"--query-timeout", "seconds", 0, 86400, NULL};
static const NumberFlag keep_samples_flag = {"--keep-samples", "days", 1, 36500,
                                             "leave it out to keep them for ever"};

void settings_clear(Settings *settings)
{
    g_clear_pointer(&settings->frontend, frontend_free);
    g_free(settings->data_dir);
    g_free(settings->database);
    g_free(settings->replica);
}

/* libpq's own complaint would quote it, password and all. */
static bool check_url(const char *flag, const char *url, GError **error)
{
    return url == NULL || db_url_is_valid(url) ||
           error_invalid(error,
                         "%s takes postgresql://USER:PASSWORD@HOST:PORT/NAME, with special "
                         "characters percent-encoded, or libpq's KEY=VALUE pairs",
                         flag);
}

void settings_add_place_options(Settings *settings, GOptionContext *context)
{
    const GOptionEntry entries[] = {
        {"data-dir", 0, 0, G_OPTION_ARG_FILENAME, &settings->data_dir,
         "Where to keep a private PostgreSQL (default ~/.local/share/gemmwatch)", "DIR"},
        {"database", 0, 0, G_OPTION_ARG_STRING, &settings->database,
         "Use this PostgreSQL database instead", "URL"},
        {0},
    };
    g_option_context_add_main_entries(context, entries, NULL);
}

bool settings_choose_place(Settings *settings, GError **error)
{
    if (settings->data_dir != NULL && settings->database != NULL) {
        return error_invalid(error, "give either --data-dir or --database, not both");
    }
    if (settings->data_dir == NULL) {
        settings->data_dir = g_build_filename(g_get_user_data_dir(), "gemmwatch", NULL);
    }
    return check_url("--database", settings->database, error);
}

static bool check_replica(const Settings *settings, GError **error)
{
    if (settings->replica != NULL && settings->database == NULL) {
        return error_invalid(error, "--replica needs --database, which names its primary");
    }
    return check_url("--replica", settings->replica, error);
}

bool settings_read(Settings *settings, int argc, char **argv, GError **error)
{
    settings->frontend = frontend_new();
    settings->connection_count = CONNECTIONS_DEFAULT;
    settings->query_timeout_s = QUERY_TIMEOUT_DEFAULT_S;
    g_autofree char *connections = NULL;
    g_autofree char *query_timeout = NULL;
    g_autofree char *keep_samples = NULL;
    const GOptionEntry entries[] = {
        {"replica", 0, 0, G_OPTION_ARG_STRING, &settings->replica,
         "Read the dashboard's lists and histories from this streaming replica", "URL"},
        {"connections", 0, 0, G_OPTION_ARG_STRING, &connections,
         "Database connections for requests (default " G_STRINGIFY(CONNECTIONS_DEFAULT) ")", "N"},
        {"query-timeout", 0, 0, G_OPTION_ARG_STRING, &query_timeout,
         "Give a query up after this long (default " G_STRINGIFY(
             QUERY_TIMEOUT_DEFAULT_S) "; 0 never does)",
         "SECONDS"},
        {"keep-samples", 0, 0, G_OPTION_ARG_STRING, &keep_samples,
         "Reduce older samples to their median, count and spread (default never)", "DAYS"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &settings->wants_version, "Print the version", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, "Stores benchmark results, and serves comparisons and a "
                                          "dashboard.\n\n" EXPORT_COMMANDS_HELP);
    frontend_add_options(settings->frontend, context);
    settings_add_place_options(settings, context);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error)) {
        return false;
    }
    if (argc > 1 && export_is_command(argv[1])) {
        return error_invalid(error, "%s goes first, before its options", argv[1]);
    }
    if (argc > 1) {
        return error_invalid(error, "unexpected argument \"%s\"; see gemmwatchd --help", argv[1]);
    }
    return settings_choose_place(settings, error) && check_replica(settings, error) &&
           flag_read_number(connections_flag, connections, &settings->connection_count, error) &&
           flag_read_number(query_timeout_flag, query_timeout, &settings->query_timeout_s, error) &&
           flag_read_number(keep_samples_flag, keep_samples, &settings->keep_samples_days, error);
}
