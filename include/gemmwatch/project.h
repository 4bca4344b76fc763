/* The names of projects, on which the server and the client agree. */
#ifndef GEMMWATCH_PROJECT_H
#define GEMMWATCH_PROJECT_H

#include <glib.h>
#include <stdbool.h>

#define DEFAULT_PROJECT "default"

/* A name ends the tokens that are confined to it, and names a spool's directory. */
bool project_check_name(const char *name, GError **error);

/* Names ignore letter case. */
bool project_is_default(const char *name);

#endif
