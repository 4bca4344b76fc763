/* The commands of job_commands.c, and what they share. */
#ifndef RUNNER_CLI_JOB_COMMANDS_H
#define RUNNER_CLI_JOB_COMMANDS_H

#include "cli.h"
#include "gemmwatch/job.h"

Command agent_command;
Command job_worker_command;
Command agent_delete_command;
Command agent_list_command;
Command alert_show_command;
Command job_cancel_command;
Command job_list_command;
Command job_run_command;
Command job_show_command;
Command job_submit_command;
Command job_wait_command;
Command schedule_add_command;
Command schedule_delete_command;
Command schedule_list_command;
Command spool_list_command;
Command spool_send_command;

/* job_options.c: the options that describe a job. */
enum {
    JOB_TEXT_OPTION_COUNT = 11,
    JOB_NUMBER_OPTION_COUNT = 5,
};

typedef struct {
    char *texts[JOB_TEXT_OPTION_COUNT];
    char *numbers[JOB_NUMBER_OPTION_COUNT];
    char *deadline;
    char *time_limit;
    GStrv cases;
    GStrv labels;
} JobFlags;

void cli_add_job_options(Invocation *invocation, JobFlags *flags);
Job *cli_make_job(const JobFlags *flags, GError **error);

/* Adds each KEY=VALUE. */
bool cli_read_labels(char *const *assignments, Fields *labels, GError **error);

/* "90", "90s", "15m", "2h" or "1d". A NULL text leaves `*seconds` alone. */
bool cli_read_duration(const char *option, const char *text, int64_t *seconds, GError **error);

/* job_wait.c: waits while an agent confirms a run. It gives up quietly if none can, or after long.
 */
bool cli_wait_for_reruns(double run_id, int64_t patience_s, GError **error);

/* job.c. Each gives the job as the server has it. */
cJSON *cli_submit_job(const JobFlags *flags, GError **error);
cJSON *cli_cancel_job(const char *id, GError **error);
void cli_print_jobs(const cJSON *jobs);

#endif
