/* `gemmwatchd export` and `gemmwatchd import`. */
#ifndef SERVER_EXPORT_COMMANDS_H
#define SERVER_EXPORT_COMMANDS_H

#include <glib.h>
#include <stdbool.h>

#define EXPORT_SUMMARY "Write all that is stored to FILE, whether or not a server is running"
#define IMPORT_SUMMARY "Load an export into an empty database"
#define EXPORT_COMMANDS_HELP "Commands:\n  export  " EXPORT_SUMMARY "\n  import  " IMPORT_SUMMARY

bool export_is_command(const char *word);

/* Takes the whole command line, whose first argument is such a word. */
bool export_run_command(int argc, char **argv, GError **error);

#endif
