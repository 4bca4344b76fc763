/* The options and the command that `gemmwatch gate` is given. */
#ifndef RUNNER_GATE_OPTIONS_H
#define RUNNER_GATE_OPTIONS_H

#include "cli/cli.h"

typedef struct {
    const char *suite;
    const char *against;
    const char *build;
    const char *output;
    const char *threshold;
    const char *markdown;
    const char *junit;
    gboolean is_offline;
    gboolean comments;
    int64_t budget_s;
    int64_t timeout_s;
    double pause_s;
    ImportFlags import_flags;

    /* It owns these. */
    ImportOptions import;
    GStrv command;
} GateOptions;

bool gate_options_parse(Invocation *invocation, GateOptions *options, GError **error);
void gate_options_clear(GateOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GateOptions, gate_options_clear)

/* The suite of runs that name none: the repository and the command, as in kernels-python-bench.py.
 */
char *gate_options_default_suite(const GateOptions *options, const Checkout *checkout);

#endif
