/* The server's log on standard error. g_message and g_warning write to it too. */
#ifndef SERVER_MONITOR_LOG_H
#define SERVER_MONITOR_LOG_H

#include "gemmwatch/fields.h"

/* Both are for the start, before there is a second thread. `name` is text or json. */
void log_install(void);
bool log_choose_format(const char *name, GError **error);

/* Keeps a secret of no known shape out of the log. It too is for the start. */
void log_withhold(const char *secret);

/* A printable copy, less tokens and the passwords in addresses. Every line goes through it. */
char *log_without_secrets(const char *text);

/* One line, with `details` as members in JSON, and as NAME=VALUE in text. They may be NULL. */
void log_event(GLogLevelFlags level, const char *message, const Fields *details);

#endif
