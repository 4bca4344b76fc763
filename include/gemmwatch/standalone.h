/* Parts of the dashboard as one HTML file, which needs no server and asks for nothing. */
#ifndef GEMMWATCH_STANDALONE_H
#define GEMMWATCH_STANDALONE_H

#include <glib.h>

/* All that comes before <body>: the styles, and `module` of static/ with whatever it imports. */
void standalone_append_head(GString *out, const char *title, const char *module);

/* A script element that holds `json` as data, whatever its strings contain. */
void standalone_append_data(GString *out, const char *id, const char *json);

void standalone_append_text(GString *out, const char *text);

#endif
