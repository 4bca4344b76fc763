/* The commands about backends, and what they share with `run`. */
#ifndef RUNNER_CLI_RUNNER_COMMANDS_H
#define RUNNER_CLI_RUNNER_COMMANDS_H

#include "cli.h"
#include "harness/harness.h"

Command doctor_command;
Command tuning_command;

/* run_cases.c */
typedef struct {
    const char *suite; /* either this or `cases` */
    GStrv cases;
    const char *only;
    const char *dtype;
    int ranks; /* 0 until it is known */
} CaseChoice;

Suite *cases_to_run(CaseChoice *choice, const HarnessOptions *options, GError **error);

/* One case for each of the selectors, which end with NULL. */
Suite *suite_of_selectors(const char *const *texts, GError **error);

#endif
