/* --set: what a file cannot say. It may rename a run, but never contradict what was computed. */
#include "adapter.h"

#include <string.h>

#define TAG_PREFIX "tag."
#define PARAM_PREFIX "param."

bool import_options_set(ImportOptions *options, const char *name, const char *value, GError **error)
{
    if (name[0] == '\0' || value[0] == '\0') {
        return error_invalid(error, "the setting \"%s=%s\" needs both a name and a value", name,
                             value);
    }
    if (fields_find(&options->settings, name) != NULL) {
        return error_invalid(error, "%s is set twice; keep one", name);
    }
    fields_set_text(&options->settings, name, value);
    return true;
}

/* Headings are part of some options, and a shell must take them for text. */
static char *shell_word(const char *text)
{
    static Pattern plain = {.source = "^[\\w./=,:+-]+\\z"};
    return pattern_test(&plain, text) ? g_strdup(text) : g_shell_quote(text);
}

static char *recipe_member(const char *name, const char *value, bool is_flag)
{
    GString *member = g_string_new(is_flag ? "" : "\"set\": {");
    json_append_quoted(member, name);
    g_string_append(member, ": ");
    json_append_quoted(member, value);
    return g_string_free(g_string_append(member, is_flag ? "" : "}"), FALSE);
}

char *import_option(const ImportOptions *options, const char *name, const char *value)
{
    static const char *const flags[] = {"format", "unit", "encoding", NULL};
    if (options->wording == WORDING_QUERY) {
        g_autofree char *escaped_name = g_uri_escape_string(name, NULL, TRUE);
        g_autofree char *escaped_value = g_uri_escape_string(value, "/:,", TRUE);
        return g_strdup_printf("%s=%s", escaped_name, escaped_value);
    }
    bool is_flag = g_strv_contains(flags, name);
    if (options->wording == WORDING_RECIPE) {
        return recipe_member(name, value, is_flag);
    }
    if (options->wording == WORDING_INPUT_FLAGS && text_equal(name, "format")) {
        name = "input-format";
    }
    g_autofree char *argument = is_flag ? g_strdup(value) : g_strdup_printf("%s=%s", name, value);
    g_autofree char *word = shell_word(argument);
    return g_strdup_printf("--%s %s", is_flag ? name : "set", word);
}

static bool refuse_contradiction(const char *name, const char *stated, const char *value,
                                 GError **error)
{
    return error_invalid(error, "the file says %s is %s, not %s; leave that setting out", name,
                         stated, value);
}

static bool set_param(Case *subject, const char *name, const char *value, GPtrArray *warnings,
                      GError **error)
{
    const char *stated = fields_text(&subject->params, name);
    if (stated != NULL) {
        return case_param_is(subject, name, value) ||
               refuse_contradiction(name, stated, value, error);
    }
    fields_set_typed(&subject->params, name, value);
    if (!case_knows_param(subject, name)) {
        text_list_add_once(warnings,
                           "%s is not a run field or a usual parameter of %s; it was added to "
                           "each case, which now pairs only with cases that have it too",
                           name, subject->op);
    }
    return true;
}

static bool set_on_result(Result *result, const char *name, const char *value, GPtrArray *warnings,
                          GError **error)
{
    if (text_equal(name, "op")) {
        return g_str_equal(result->subject.op, op_canonical(value)) ||
               refuse_contradiction(name, result->subject.op, value, error);
    }
    if (text_equal(name, "metric")) {
        name_replace(&result->subject.metric, value);
    } else if (text_equal(name, "config")) {
        if (result->config != NULL && !g_str_equal(result->config, value)) {
            return refuse_contradiction(name, result->config, value, error);
        }
        name_replace(&result->config, value);
    } else if (text_equal(name, "label")) {
        text_replace(&result->label, value);
    } else if (g_str_has_prefix(name, TAG_PREFIX)) {
        fields_set_text(&result->tags, name + strlen(TAG_PREFIX), value);
    } else {
        name += g_str_has_prefix(name, PARAM_PREFIX) ? strlen(PARAM_PREFIX) : 0;
        return set_param(&result->subject, name, value, warnings, error);
    }
    return true;
}

static bool is_for_reading(const char *name)
{
    return text_equal(name, SETTING_BETTER) || text_equal(name, SETTING_DECIMAL) ||
           text_equal(name, SETTING_REPEATS) || text_equal(name, SETTING_HEADINGS) ||
           g_str_has_prefix(name, SETTING_COLUMN_PREFIX);
}

static bool check_choice(const Fields *settings, const char *name, const char *one,
                         const char *other, GError **error)
{
    const char *value = fields_text(settings, name);
    return value == NULL || g_str_equal(value, one) || g_str_equal(value, other) ||
           error_invalid(error, "%s: must be %s or %s", name, one, other);
}

bool settings_check(const Fields *settings, GError **error)
{
    return check_choice(settings, SETTING_BETTER, "higher", "lower", error) &&
           check_choice(settings, SETTING_HEADINGS, "configs", "metrics", error) &&
           check_choice(settings, SETTING_REPEATS, "samples", "cases", error) &&
           check_choice(settings, SETTING_DECIMAL, "point", "comma", error);
}

bool settings_apply_to_result(const Fields *settings, Result *result, GPtrArray *warnings,
                              GError **error)
{
    if (!case_normalise(&result->subject, error)) {
        return false;
    }
    for (size_t i = 0; i < settings->count; i++) {
        const Field *setting = settings->items[i];
        if (!run_is_settable(setting->name) && !is_for_reading(setting->name) &&
            !set_on_result(result, setting->name, setting->text, warnings, error)) {
            return false;
        }
    }
    return true;
}

bool settings_apply(const Fields *settings, Run *run, GPtrArray *warnings, GError **error)
{
    for (size_t i = 0; i < settings->count; i++) {
        const Field *setting = settings->items[i];
        if (run_is_settable(setting->name) && !run_set(run, setting->name, setting->text, error)) {
            return false;
        }
    }
    for (guint i = 0; settings->count > 0 && i < run->results->len; i++) {
        if (!settings_apply_to_result(settings, run->results->pdata[i], warnings, error)) {
            return false;
        }
    }
    return true;
}
