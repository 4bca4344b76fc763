/* The handlers of job_routes.c. */
#ifndef SERVER_API_JOB_HANDLERS_H
#define SERVER_API_JOB_HANDLERS_H

#include "handlers.h"

Handler agents_index;
Handler agents_get;
Handler agents_replace;
Handler agents_heartbeat;
Handler agents_remove;
Handler agents_report;
Handler confirmations_get;
Handler confirmations_stop;
Handler jobs_index;
Handler jobs_get;
Handler jobs_create;
Handler jobs_stop;
Handler schedules_index;
Handler schedules_get;
Handler schedules_replace;
Handler schedules_remove;

/* A name in the path that is about to be stored. */
bool request_check_name(const HttpRequest *request, const char *noun, GError **error);

#endif
