/* Options and output. */
#include "cli.h"

#include <stdio.h>

void cli_add_options(Invocation *invocation, const GOptionEntry *entries)
{
    g_option_context_add_main_entries(invocation->options, entries, NULL);
    for (const GOptionEntry *entry = entries; entry->long_name != NULL; entry++) {
        g_array_append_val(invocation->entries, *entry);
    }
}

static void take_ownership_of_values(Invocation *invocation)
{
    for (guint i = 0; i < invocation->entries->len; i++) {
        const GOptionEntry *entry = &g_array_index(invocation->entries, GOptionEntry, i);
        if (entry->arg == G_OPTION_ARG_STRING) {
            g_ptr_array_add(invocation->owned, *(char **)entry->arg_data);
        } else if (entry->arg == G_OPTION_ARG_STRING_ARRAY) {
            GStrv values = *(GStrv *)entry->arg_data;
            for (GStrv value = values; value != NULL && *value != NULL; value++) {
                g_ptr_array_add(invocation->owned, *value);
            }
            g_ptr_array_add(invocation->owned, values);
        }
    }
}

static void drop_word(GStrv word)
{
    g_free(*word);
    memmove(word, word + 1, (g_strv_length(word + 1) + 1) * sizeof *word);
}

bool cli_parse(Invocation *invocation, guint min_words, guint max_words, GError **error)
{
    const GOptionEntry common[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &invocation->wants_json, "Print JSON", NULL},
        {0},
    };
    cli_add_options(invocation, common);
    if (!g_option_context_parse_strv(invocation->options, &invocation->words, error)) {
        return false;
    }
    take_ownership_of_values(invocation);

    /* GLib leaves the program's name, and a "--" that stands before a word with a dash. */
    drop_word(invocation->words);
    for (GStrv word = invocation->words; *word != NULL; word++) {
        if (g_str_equal(*word, "--")) {
            drop_word(word);
            break;
        }
    }
    invocation->word_count = g_strv_length(invocation->words);
    if (invocation->word_count < min_words || invocation->word_count > max_words) {
        return error_invalid(error, "%s arguments; see %s --help",
                             invocation->word_count < min_words ? "too few" : "too many",
                             g_get_prgname());
    }
    return true;
}

void cli_write(const GString *text)
{
    fwrite(text->str, 1, text->len, stdout);
}

G_GNUC_PRINTF(3, 0)
static void print_line(FILE *stream, const char *prefix, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *printable = text_printable(text);
    fprintf(stream, "%s%s\n", prefix, printable);
}

void cli_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stdout, "", format, arguments);
    va_end(arguments);
}

void cli_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stderr, "gemmwatch: ", format, arguments);
    va_end(arguments);
}

void cli_print_json(const cJSON *json)
{
    g_autofree char *text = json_print(json);
    puts(text);
}

bool cli_print_call(const Call *call, GError **error)
{
    g_autoptr(Reply) reply = client_call(call, error);
    if (reply != NULL) {
        cli_write(reply->body);
    }
    return reply != NULL;
}

const char *cli_member_text(const cJSON *object, const char *name)
{
    static char number[NUMBER_TEXT_BYTES];
    const cJSON *member = json_member(object, name);
    return cJSON_IsNumber(member) ? text_from_number(member->valuedouble, number)
                                  : cJSON_GetStringValue(member);
}

bool cli_delete(Invocation *invocation, const char *path, const char *noun, GError **error)
{
    if (!cli_parse(invocation, 1, G_MAXUINT, error)) {
        return false;
    }
    for (guint i = 0; i < invocation->word_count; i++) {
        Call call = {.method = "DELETE", .path = path, .name = invocation->words[i]};
        g_autoptr(cJSON) answer = client_call_json(&call, error);
        if (answer == NULL) {
            return false;
        }
        if (invocation->wants_json) {
            cli_print_json(answer);
        } else {
            cli_say("deleted %s %s", noun, invocation->words[i]);
        }
    }
    return true;
}
