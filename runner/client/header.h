/* Keeps one header of an answer. */
#ifndef RUNNER_CLIENT_HEADER_H
#define RUNNER_CLIENT_HEADER_H

#include <curl/curl.h>

typedef struct {
    const char *prefix; /* the header's name and its colon */
    char **value;       /* replaced each time that the header comes */
} KeptHeader;

/* `kept` must outlive the handle's next transfer. */
void header_keep(CURL *curl, KeptHeader *kept);

#endif
