#include "gemmwatch/standalone.h"

#include "gemmwatch/embedded.h"

#include <string.h>

#define POLICY                                                                                     \
    "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; "            \
    "base-uri 'none'; form-action 'none'"

extern const EmbeddedFile embedded_static[];

/* As in the import map of static/index.html. */
static const char *const libraries[][2] = {
    {"preact", "vendor/preact/preact.module.js"},
    {"preact/hooks", "vendor/preact/hooks.module.js"},
    {"htm", "vendor/htm/htm.module.js"},
    {"uplot", "vendor/uplot/uPlot.esm.js"},
};

typedef struct {
    GPtrArray *modules; /* char *: the names of those found so far */
    char *directory;    /* of the one being read */
} ImportWalk;

/* A module in a data: URL has no directory, so its imports take the names in the import map. */
static gboolean rename_import(const GMatchInfo *match, GString *out, gpointer data)
{
    ImportWalk *walk = data;
    g_autofree char *relative = g_match_info_fetch(match, 1);
    g_autofree char *path = g_canonicalize_filename(relative, walk->directory);
    const char *name = path + 1;
    if (!g_ptr_array_find_with_equal_func(walk->modules, name, g_str_equal, NULL)) {
        g_ptr_array_add(walk->modules, g_strdup(name));
    }
    g_string_append_printf(out, "\"%s\";", name);
    return FALSE;
}

static void append_module(GString *out, const char *name, const char *source)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)source, strlen(source));
    g_string_append_printf(out, "\"%s\": \"data:text/javascript;base64,%s\"", name, encoded);
}

static void append_import_map(GString *out, const char *first)
{
    g_string_append(out, "<script type=\"importmap\">{\"imports\": {\n");
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        append_module(out, libraries[i][0], embedded_find(embedded_static, libraries[i][1])->data);
        g_string_append(out, ",\n");
    }
    g_autoptr(GRegex) import =
        g_regex_new("(?<=from |^import )\"(\\.[^\"]+)\";$", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(modules, g_strdup(first));
    for (guint i = 0; i < modules->len; i++) {
        const EmbeddedFile *file = embedded_find(embedded_static, modules->pdata[i]);
        g_autofree char *path = g_strconcat("/", file->name, NULL);
        g_autofree char *directory = g_path_get_dirname(path);
        g_autofree char *source = g_regex_replace_eval(import, file->data, -1, 0, 0, rename_import,
                                                       &(ImportWalk){modules, directory}, NULL);
        append_module(out, file->name, source);
        g_string_append(out, i + 1 < modules->len ? ",\n" : "\n");
    }
    g_string_append(out, "}}</script>\n");
}

void standalone_append_head(GString *out, const char *title, const char *module)
{
    g_string_append(out,
                    "<!doctype html>\n<html lang=\"en\" data-theme=\"light\">\n<head>\n"
                    "<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"" POLICY "\">\n"
                    "<title>");
    standalone_append_text(out, title);
    g_string_append(out, "</title>\n");
    for (const EmbeddedFile *file = embedded_static; file->name != NULL; file++) {
        if (g_str_has_suffix(file->name, ".css")) {
            g_string_append_printf(out, "<style>\n%s</style>\n", file->data);
        } else if (g_str_has_suffix(file->name, "/LICENSE")) {
            g_string_append_printf(out, "<!-- %s\n%s-->\n", file->name, file->data);
        }
    }
    append_import_map(out, module);
    g_string_append_printf(out, "<script type=\"module\">import \"%s\";</script>\n</head>\n",
                           module);
}

/* In JSON a "<" can only be within a string, where its escape means the same. */
void standalone_append_data(GString *out, const char *id, const char *json)
{
    g_string_append_printf(out, "<script type=\"application/json\" id=\"%s\">", id);
    for (const char *next = strchr(json, '<'); next != NULL; next = strchr(json, '<')) {
        g_string_append_len(out, json, next - json);
        g_string_append(out, "\\u003c");
        json = next + 1;
    }
    g_string_append(out, json);
    g_string_append(out, "</script>\n");
}

void standalone_append_text(GString *out, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *escaped = g_markup_escape_text(valid, -1);
    g_string_append(out, escaped);
}
