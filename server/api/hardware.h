/* The handlers of hardware_routes.c. */
#ifndef SERVER_API_HARDWARE_H
#define SERVER_API_HARDWARE_H

#include "handlers.h"

Handler devices_index;
Handler devices_get;
Handler devices_create;
Handler devices_replace;
Handler devices_remove;
Handler fit_get;
Handler predict_get;

/* Reads `format`, which is json unless it is text, and gives the response that type. */
bool choose_text_or_json(const HttpRequest *request, HttpResponse *response, bool *as_text,
                         GError **error);

#endif
