/* gemmwatchd's command line. */
#ifndef SERVER_SETTINGS_H
#define SERVER_SETTINGS_H

#include "api/frontend.h"

typedef struct {
    Frontend *frontend;
    char *data_dir;
    char *database; /* NULL for the private one */
    char *replica;
    int connection_count;
    int query_timeout_s;   /* 0 for no limit */
    int keep_samples_days; /* 0 for ever */
    gboolean wants_version;
} Settings;

/* `settings` starts zeroed. */
bool settings_read(Settings *settings, int argc, char **argv, GError **error);
void settings_clear(Settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

/* For commands that take only --data-dir and --database: before parsing, and after. */
void settings_add_place_options(Settings *settings, GOptionContext *context);
bool settings_choose_place(Settings *settings, GError **error);

#endif
