#include "header.h"

#include "gemmwatch/text.h"

#include <string.h>

static size_t receive(char *bytes, size_t size, size_t count, void *data)
{
    const KeptHeader *kept = data;
    g_autofree char *line = g_strndup(bytes, size * count);
    if (g_ascii_strncasecmp(line, kept->prefix, strlen(kept->prefix)) == 0) {
        text_replace(kept->value, g_strstrip(line + strlen(kept->prefix)));
    }
    return size * count;
}

void header_keep(CURL *curl, KeptHeader *kept)
{
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, kept);
}
