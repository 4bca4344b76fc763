/* A fleet as one HTML file: the text report, which static/fleet-report.js draws the page over. */
#include "parts.h"

#include "gemmwatch/standalone.h"

static void append_words(const Fleet *fleet, void (*write)(const Fleet *, GString *), GString *out)
{
    g_autoptr(GString) words = g_string_new(NULL);
    write(fleet, words);
    g_string_append(out, "<pre class=\"words\">");
    standalone_append_text(out, words->str);
    g_string_append(out, "</pre>\n");
}

static void append_json(const Fleet *fleet, const Peer *pair, GString *out)
{
    g_autoptr(GString) json = g_string_new(NULL);
    fleet_write_json(fleet, pair, json);
    standalone_append_data(out, pair != NULL ? "pair" : "fleet", json->str);
}

void fleet_write_html(const Fleet *fleet, const Peer *pair, GString *out)
{
    g_autofree char *title =
        g_strdup_printf("Fleet of %s", fleet->device != NULL ? fleet->device : "an unnamed device");
    standalone_append_head(out, title, "fleet-report.js");
    g_string_append(out, "<body>\n<main id=\"words\">\n<h1>");
    standalone_append_text(out, title);
    g_string_append(out, "</h1>\n");
    append_words(fleet, fleet_write_verdict, out);
    append_words(fleet, fleet_write_findings, out);
    g_string_append(out,
                    "<p class=\"quiet\">The matrix and the curves need scripts. If they do not "
                    "show, save this file and open it in a browser.</p>\n</main>\n");
    append_json(fleet, NULL, out);
    if (pair != NULL) {
        append_json(fleet, pair, out);
    }
    g_string_append(out, "</body>\n</html>\n");
}
