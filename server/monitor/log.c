#include "log.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "gemmwatch/token_file.h"

#include <stdio.h>
#include <string.h>

#define MASK "***"

/* Masking anything shorter would garble ordinary words, and so give it away. */
enum {
    WITHHELD_MIN_BYTES = 8
};

static bool is_json;
static char *withheld;
static GRegex *tokens;
static GRegex *passwords;

static const char *level_name(GLogLevelFlags level)
{
    if (level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL)) {
        return "error";
    }
    return level & G_LOG_LEVEL_WARNING ? "warning" : "info";
}

char *log_without_secrets(const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autoptr(GString) masked = g_string_new(printable);
    if (withheld != NULL) {
        g_string_replace(masked, withheld, MASK, 0);
    }
    /* In two passes, since a token may be the user's name before a password. */
    g_autofree char *tokenless = g_regex_replace_literal(tokens, masked->str, -1, 0, MASK, 0, NULL);
    return g_regex_replace_literal(passwords, tokenless, -1, 0, MASK, 0, NULL);
}

static void append_as_json(GString *line, GLogLevelFlags level, const char *message,
                           const Fields *details)
{
    g_autofree char *time = text_from_time(g_get_real_time());
    g_string_append_printf(line, "{\"time\":\"%s\",\"level\":\"%s\",\"message\":", time,
                           level_name(level));
    json_append_quoted(line, message);
    for (size_t i = 0; i < details->count; i++) {
        g_string_append_printf(line, ",\"%s\":", details->items[i]->name);
        if (details->items[i]->kind == FIELD_TEXT) {
            json_append_quoted(line, details->items[i]->text);
        } else {
            g_string_append(line, details->items[i]->text);
        }
    }
    g_string_append_c(line, '}');
}

static void append_as_text(GString *line, const char *message, const Fields *details)
{
    g_string_append_printf(line, "gemmwatchd: %s", message);
    for (size_t i = 0; i < details->count; i++) {
        const Field *field = details->items[i];
        g_string_append_printf(line, " %s=", field->name);
        if (strpbrk(field->text, " \"\\=") != NULL) {
            json_append_quoted(line, field->text);
        } else {
            g_string_append(line, field->text);
        }
    }
}

void log_event(GLogLevelFlags level, const char *message, const Fields *details)
{
    g_autofree char *safe_message = log_without_secrets(message);
    g_auto(Fields) safe_details = {0};
    for (size_t i = 0; details != NULL && i < details->count; i++) {
        Field field = *details->items[i];
        g_autofree char *safe_text = log_without_secrets(field.text);
        field.text = field.kind == FIELD_TEXT ? safe_text : field.text;
        fields_set(&safe_details, &field);
    }
    g_autoptr(GString) line = g_string_new(NULL);
    if (is_json) {
        append_as_json(line, level, safe_message, &safe_details);
    } else {
        append_as_text(line, safe_message, &safe_details);
    }

    /* In one write, so that threads' lines do not mix. */
    g_string_append_c(line, '\n');
    fputs(line->str, stderr);
}

/* A critical message, or a library's own warning, means a bug here, and is marked as GLib would. */
static void write_glib_message(const char *domain, GLogLevelFlags level, const char *message,
                               G_GNUC_UNUSED gpointer data)
{
    if (level & (G_LOG_LEVEL_DEBUG | G_LOG_LEVEL_INFO)) {
        return;
    }
    bool is_critical = level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL);
    const char *mark = is_critical ? "CRITICAL: " : domain != NULL ? "WARNING: " : "";
    g_autofree char *text =
        g_strconcat(domain != NULL ? domain : "", domain != NULL ? "-" : "", mark, message, NULL);
    log_event(level, text, NULL);
}

void log_install(void)
{
    g_autofree char *pattern = token_pattern();
    tokens = g_regex_new(pattern, 0, 0, NULL);
    passwords = g_regex_new("://[^:/@ ]*:\\K[^ ]+(?=@)"
                            "|password ?= ?\\K('([^'\\\\]|\\\\.)*'|[^ &\"]+)",
                            0, 0, NULL);
    g_log_set_default_handler(write_glib_message, NULL);
}

bool log_choose_format(const char *name, GError **error)
{
    is_json = g_str_equal(name, "json");
    return is_json || g_str_equal(name, "text") ||
           error_invalid(error, "--log-format takes text or json");
}

void log_withhold(const char *secret)
{
    text_replace(&withheld, strlen(secret) >= WITHHELD_MIN_BYTES ? secret : NULL);
}
