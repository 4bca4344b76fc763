/* Files named on the command line, read into runs. */
#include "cli.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    READ_BYTES = 65536
};

static bool is_standard_input(const char *path)
{
    return g_str_equal(path, "-");
}

GString *cli_read_file(const char *path, GError **error)
{
    FILE *file = is_standard_input(path) ? stdin : fopen(path, "rbe");
    g_autoptr(GString) content = g_string_new(NULL);
    char buffer[READ_BYTES];
    while (file != NULL && !feof(file) && !ferror(file)) {
        g_string_append_len(content, buffer, (gssize)fread(buffer, 1, sizeof buffer, file));
    }
    bool is_read = (file != NULL && !ferror(file)) ||
                   error_invalid(error, "could not read %s: %s", path, g_strerror(errno));
    if (file != NULL && file != stdin) {
        fclose(file);
    }
    return is_read ? g_steal_pointer(&content) : NULL;
}

bool cli_read_settings(char *const *assignments, ImportOptions *options, GError **error)
{
    for (char *const *assignment = assignments; assignment != NULL && *assignment != NULL;
         assignment++) {
        g_auto(GStrv) parts = g_strsplit(*assignment, "=", 2);
        if (g_strv_length(parts) != 2) {
            return error_invalid(error, "--set takes KEY=VALUE, such as impl=ck, not \"%s\"",
                                 *assignment);
        }
        if (!import_options_set(options, parts[0], parts[1], error)) {
            return false;
        }
    }
    return true;
}

bool cli_is_set(char *const *assignments, const char *name)
{
    g_autofree char *prefix = g_strconcat(name, "=", NULL);
    for (char *const *text = assignments; text != NULL && *text != NULL; text++) {
        if (g_ascii_strncasecmp(*text, prefix, strlen(prefix)) == 0) {
            return true;
        }
    }
    return false;
}

void cli_complete_code(Checkout *checkout, char *const *assignments, Run *code)
{
    bool was_dirty = code->dirty;
    provenance_complete(checkout, code);
    code->dirty = cli_is_set(assignments, "dirty") ? was_dirty : code->dirty;
    cli_warn_all(checkout->warnings);
}

bool cli_set_run_fields(const Fields *settings, Run *run, GError **error)
{
    for (size_t i = 0; i < settings->count; i++) {
        const Field *setting = &settings->items[i];
        if (run_is_settable(setting->name) && !run_set(run, setting->name, setting->text, error)) {
            return false;
        }
    }
    return true;
}

void cli_add_import_options(Invocation *invocation, ImportFlags *flags, const char *format_option)
{
    g_autofree char *names = import_format_names();
    char *format_help = g_strdup_printf("The files' format, if it is not recognised: %s", names);
    g_ptr_array_add(invocation->owned, format_help);
    const GOptionEntry entries[] = {
        {format_option, 0, 0, G_OPTION_ARG_STRING, &flags->format, format_help, "FORMAT"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags->settings,
         "What a file cannot say: a run field (impl=ck), op, or a parameter (ranks=8)",
         "KEY=VALUE"},
        {"unit", 0, 0, G_OPTION_ARG_STRING, &flags->unit, "The unit of figures that have none",
         "UNIT"},
        {0},
    };
    cli_add_options(invocation, entries);
}

static GPtrArray *import_file(const char *path, const ImportOptions *options, GError **error)
{
    g_autoptr(GString) content = cli_read_file(path, error);
    if (content == NULL) {
        return NULL;
    }
    const char *name = is_standard_input(path) ? "standard input" : path;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *runs = import_runs(content->str, content->len, options, warnings, error);
    for (guint i = 0; i < warnings->len; i++) {
        cli_warn("%s: warning: %s", name, (const char *)warnings->pdata[i]);
    }
    if (runs == NULL) {
        g_prefix_error(error, "%s: ", name);
    }
    return runs;
}

GPtrArray *cli_import_file(const char *path, const ImportFlags *flags, GError **error)
{
    ImportOptions options = {.format = flags->format, .unit = flags->unit, .file_name = path};
    GPtrArray *runs = cli_read_settings(flags->settings, &options, error)
                          ? import_file(path, &options, error)
                          : NULL;
    fields_clear(&options.settings);
    return runs;
}

GString *cli_print_runs(const GPtrArray *runs)
{
    GString *lines = g_string_new(NULL);
    for (guint i = 0; i < runs->len; i++) {
        g_autofree char *document = run_print(runs->pdata[i]);
        g_string_append(lines, document);
        g_string_append_c(lines, '\n');
    }
    return lines;
}
