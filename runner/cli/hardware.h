/* The commands of hardware_commands.c, and what they share. */
#ifndef RUNNER_CLI_HARDWARE_H
#define RUNNER_CLI_HARDWARE_H

#include "cli.h"
#include "gemmwatch/device.h"

Command device_add_command;
Command device_calibrate_command;
Command device_delete_command;
Command device_export_command;
Command device_list_command;
Command device_show_command;
Command fit_command;
Command fleet_command;
Command pairs_command;
Command predict_command;
Command roofline_command;
Command workload_command;

/* The server's profile, or with no server the built-in one. `*device` is NULL if there is none. */
bool cli_find_device(const char *name, Device **device, GError **error);

/* The same, or a file if the name ends in .json; it is an error that there is none. */
Device *cli_load_device(const char *name, GError **error);

/* device_save.c. An answer is trimmed, and NULL at the end of the input. */
bool cli_can_ask(void);
char *cli_ask(const char *question);

typedef struct {
    gboolean is_given;
    gboolean is_dry_run;
} Consent;

void cli_add_consent_options(Invocation *invocation, Consent *consent);
bool cli_save_device(const Device *device, const Consent *consent, GError **error);

/* Prints the route's report as text, or as JSON if that was asked for. */
bool cli_print_report(const Invocation *invocation, const char *path, Fields *query,
                      GError **error);

/* predict.c. Whether --runs, which may be NULL, names a file and not a selector. */
bool cli_names_file(const char *runs);

/* A file's runs as predictor_new takes them: those on `device`, unless that is NULL. */
GPtrArray *cli_load_measurements(const char *path, const char *device, const ImportFlags *flags,
                                 GError **error);

#endif
