/* Takes a report to where it was asked for. */
#include "report.h"

#include <errno.h>
#include <stdio.h>

/* Opened in place, since it may be a device or a file that CI has made for us. */
static bool write_file(const char *path, const GString *text, GError **error)
{
    if (path == NULL || text == NULL) {
        return true;
    }
    FILE *file = fopen(path, "we");
    bool is_written = file != NULL && fwrite(text->str, 1, text->len, file) == text->len;
    is_written &= file != NULL && fclose(file) == 0;
    return is_written || error_invalid(error, "could not write %s: %s", path, g_strerror(errno));
}

bool report_write_files(const Report *report, const GateOptions *options, GError **error)
{
    return write_file(options->markdown, report->forms[FORM_MARKDOWN], error) &&
           write_file(options->junit, report->forms[FORM_JUNIT], error);
}

/* The jobs of a matrix share a suite, and differ in their implementation or device. */
static char *comment_name(const GateOptions *options, const Checkout *checkout)
{
    const Fields *settings = &options->import.settings;
    const char *suite = fields_text(settings, "suite");
    g_autofree char *usual = suite == NULL ? gate_options_default_suite(options, checkout) : NULL;
    GString *name = g_string_new(suite != NULL ? suite : usual);
    if (fields_text(settings, "impl") != NULL) {
        g_string_append_printf(name, ", %s", fields_text(settings, "impl"));
    }
    if (fields_text(settings, "device") != NULL) {
        g_string_append_printf(name, " on %s", fields_text(settings, "device"));
    }
    return g_string_free(name, FALSE);
}

/* The verdict does not hang on the comment, which a fork's pull request may not post. */
bool report_deliver(const Report *report, const GateOptions *options, const Checkout *checkout,
                    GError **error)
{
    cli_write(report->forms[FORM_PRINTED]);
    if (options->comments && checkout->ci.number != NULL) {
        g_autofree char *name = comment_name(options, checkout);
        g_autoptr(GError) trouble = NULL;
        if (!report_comment(&checkout->ci, name, report->forms[FORM_MARKDOWN]->str, &trouble)) {
            cli_warn("warning: could not comment: %s", trouble->message);
        }
    }
    return report_write_files(report, options, error);
}
