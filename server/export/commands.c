#include "commands.h"

#include "db/private_postgres.h"
#include "db/transfer.h"
#include "gemmwatch/error.h"
#include "monitor/log.h"
#include "settings.h"

#include <inttypes.h>
#include <signal.h>

typedef struct {
    Settings settings; /* of which only the place is set */
    const char *path;
    char *project; /* NULL for the whole database */
    gboolean may_overwrite;
    PrivatePostgres *postgres;
    DbPool *pool;
} Command;

static void command_clear(Command *command)
{
    g_clear_pointer(&command->pool, db_pool_free);
    g_clear_pointer(&command->postgres, private_postgres_stop);
    settings_clear(&command->settings);
    g_free(command->project);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Command, command_clear)

static bool read_arguments(Command *command, bool is_export, int argc, char **argv, GError **error)
{
    const GOptionEntry export_entries[] = {
        {"overwrite", 0, 0, G_OPTION_ARG_NONE, &command->may_overwrite,
         "Replace FILE if it exists, once the new one is whole", NULL},
        {0},
    };
    const GOptionEntry entries[] = {
        {"project", 0, 0, G_OPTION_ARG_STRING, &command->project,
         is_export ? "Write this project alone, without its tokens and members"
                   : "Add the export as this new, private project",
         "NAME"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("FILE");
    g_option_context_set_summary(context, is_export ? EXPORT_SUMMARY : IMPORT_SUMMARY);
    g_option_context_set_description(
        context, is_export ? "A name that ends in .gz is compressed, and - is standard output.\n"
                             "The file holds webhooks' secrets and tokens' hashes.\n"
                           : "FILE may be compressed with gzip, and - is standard input.\n");
    settings_add_place_options(&command->settings, context);
    g_option_context_add_main_entries(context, entries, NULL);
    if (is_export) {
        g_option_context_add_main_entries(context, export_entries, NULL);
    }
    if (!g_option_context_parse(context, &argc, &argv, error)) {
        return false;
    }
    if (argc != 2) {
        return error_invalid(error, "give one FILE; see %s --help", g_get_prgname());
    }
    command->path = argv[1];
    return settings_choose_place(&command->settings, error);
}

static bool open_database(Command *command, bool may_create, GError **error)
{
    const char *url = command->settings.database;
    if (url == NULL) {
        command->postgres = private_postgres_join(command->settings.data_dir, may_create, error);
        if (command->postgres == NULL) {
            return false;
        }
        url = private_postgres_url(command->postgres);
    }
    command->pool = db_pool_new(url, 1, 0);
    return true;
}

static void report(const char *done, const Command *command, TransferCounts counts)
{
    const Settings *settings = &command->settings;
    const char *place = settings->database != NULL ? "the database" : settings->data_dir;
    g_autofree char *what = command->project != NULL
                                ? g_strdup_printf("the project %s of %s", command->project, place)
                                : g_strdup(place);
    g_message("%s %s: %" PRId64 " runs and %" PRId64 " results, with all else that is stored", done,
              what, counts.run_count, counts.result_count);
}

static bool run_export(Command *command, GError **error)
{
    TransferCounts counts = {0};
    g_autoptr(ExportWriter) writer =
        export_writer_open(command->path, command->may_overwrite, error);
    if (writer == NULL || !open_database(command, false, error) ||
        !db_export(command->pool, command->project, writer, &counts, error) ||
        !export_writer_finish(writer, error)) {
        return false;
    }
    report("exported", command, counts);
    return true;
}

static bool run_import(Command *command, GError **error)
{
    TransferCounts counts = {0};
    g_autoptr(ExportReader) reader = export_reader_open(command->path, error);
    if (reader == NULL || !open_database(command, true, error) ||
        !db_import(command->pool, command->project, reader, &counts, error)) {
        return false;
    }
    report("imported into", command, counts);
    return true;
}

bool export_is_command(const char *word)
{
    return g_strcmp0(word, "export") == 0 || g_strcmp0(word, "import") == 0;
}

bool export_run_command(int argc, char **argv, GError **error)
{
    log_install();
    signal(SIGPIPE, SIG_IGN);
    bool is_export = g_str_equal(argv[1], "export");
    g_set_prgname(is_export ? "gemmwatchd export" : "gemmwatchd import");
    g_auto(Command) command = {0};
    return read_arguments(&command, is_export, argc - 1, argv + 1, error) &&
           (is_export ? run_export(&command, error) : run_import(&command, error));
}
