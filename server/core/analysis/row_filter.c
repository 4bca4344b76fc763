#include "row_filter.h"

#include "gemmwatch/error.h"
#include "gemmwatch/report.h"
#include "gemmwatch/text.h"

#include <string.h>

enum {
    WORDS_MAX = 64
};

struct RowFilter {
    GPtrArray *selectors; /* Selector * */
    GPtrArray *sought;    /* char *, in lower case */
    bool verdicts[VERDICT_COUNT];
    bool reasons[REASON_COUNT];
    bool takes_only_counted;
    GString *text; /* of the row in hand */
};

bool row_choice_narrows(const RowChoice *choice)
{
    return choice->filter != NULL || choice->cases != NULL || choice->verdict != NULL ||
           choice->code != NULL;
}

void row_filter_free(RowFilter *filter)
{
    g_ptr_array_unref(filter->selectors);
    g_ptr_array_unref(filter->sought);
    g_string_free(filter->text, TRUE);
    g_free(filter);
}

static bool add_selector(RowFilter *filter, const char *text, GError **error)
{
    g_autoptr(Selector) selector = selector_parse(text, error);
    if (selector == NULL) {
        return false;
    }
    if (!selector_is_about_cases(selector)) {
        return error_invalid(error, "takes op, metric, label and parameters");
    }
    g_ptr_array_add(filter->selectors, g_steal_pointer(&selector));
    return true;
}

/* "m=512..2048" as a selector, or NULL for any other word. */
static char *range_as_bounds(const char *word)
{
    g_auto(GStrv) parts = g_regex_split_simple("^(.+)=([\\d.]*\\d)\\.\\.(\\d[\\d.]*)$", word, 0, 0);
    return g_strv_length(parts) > 1
               ? g_strdup_printf("%s>=%s,%s<=%s", parts[1], parts[2], parts[1], parts[3])
               : NULL;
}

/* What is no bound is sought as text, since a kernel's name may have such signs too. */
static void add_word(RowFilter *filter, const char *word)
{
    g_autofree char *range = range_as_bounds(word);
    bool may_be_bound = range != NULL || (strpbrk(word, "<>%|!") && !strchr(word, ':'));
    if (word[0] == '\0' || (may_be_bound && add_selector(filter, range ? range : word, NULL))) {
        return;
    }

    /* A parameter is sought whole, so that m=512 is not m=5120. */
    g_autofree char *lower = g_utf8_strdown(word, -1);
    text_list_add(filter->sought, strchr(word, '=') != NULL ? " %s " : "%s", lower);
}

static bool read_words(RowFilter *filter, const char *text, GError **error)
{
    g_auto(GStrv) words = g_regex_split_simple("\\s+", text != NULL ? text : "", 0, 0);
    if (g_strv_length(words) > WORDS_MAX) {
        return error_invalid(error, "filter: takes at most %d words", WORDS_MAX);
    }
    for (char **word = words; *word != NULL; word++) {
        add_word(filter, *word);
    }
    return true;
}

static bool read_verdict(RowFilter *filter, const char *name, GError **error)
{
    bool is_known = false;
    for (int verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        filter->verdicts[verdict] = name == NULL || g_str_equal(name, verdict_names[verdict]);
        is_known |= filter->verdicts[verdict];
    }
    return is_known ||
           error_invalid(error, "verdict: must be failed, slower, missing, new, faster or same");
}

static bool read_codes(RowFilter *filter, const char *text, GError **error)
{
    g_auto(GStrv) codes = g_strsplit(text != NULL ? text : "", ",", -1);
    guint known_count = 0;
    for (int reason = 0; reason < REASON_COUNT; reason++) {
        filter->reasons[reason] = text == NULL;
        for (char **code = codes; *code != NULL; code++) {
            bool is_same = g_strcmp0(*code, report_reason_code((Reason)reason)) == 0;
            filter->reasons[reason] |= is_same;
            known_count += is_same;
        }
    }
    return known_count >= g_strv_length(codes) ||
           error_invalid(error, "code: takes the codes of rows and findings, between commas");
}

RowFilter *row_filter_new(const RowChoice *choice, GError **error)
{
    g_autoptr(RowFilter) filter = g_new0(RowFilter, 1);
    filter->selectors = g_ptr_array_new_with_free_func((GDestroyNotify)selector_free);
    filter->sought = g_ptr_array_new_with_free_func(g_free);
    filter->text = g_string_new(NULL);
    filter->takes_only_counted = choice->verdict != NULL || choice->code != NULL;
    bool is_read = (choice->cases == NULL || add_selector(filter, choice->cases, error) ||
                    error_prefix(error, "cases: ")) &&
                   read_words(filter, choice->filter, error) &&
                   read_verdict(filter, choice->verdict, error) &&
                   read_codes(filter, choice->code, error);
    return is_read ? g_steal_pointer(&filter) : NULL;
}

static void append_word(GString *text, const char *word, char after)
{
    if (word != NULL) {
        g_string_append(text, word);
        g_string_append_c(text, after);
    }
}

static void write_words(const CompareRow *row, GString *text)
{
    const Case *subject = &row->subject;
    const Figure *candidate = row->figures[CANDIDATE];
    g_string_assign(text, " ");
    append_word(text, row->label, ' ');
    append_word(text, subject->op, ' ');
    for (size_t i = 0; i < subject->params.count; i++) {
        append_word(text, subject->params.items[i]->name, '=');
        append_word(text, subject->params.items[i]->text, ' ');
    }
    if (!g_str_equal(subject->metric, METRIC_TIME)) {
        g_string_append_printf(text, "(%s) ", subject->metric);
    }
    append_word(text, row->is_counted ? verdict_names[row_verdict(row)] : NULL, ' ');
    append_word(text, candidate != NULL ? candidate->config : NULL, ' ');

    /* Unicode's tables take ten times as long. */
    if (g_str_is_ascii(text->str)) {
        g_string_ascii_down(text);
    } else {
        g_autofree char *lower = g_utf8_strdown(text->str, -1);
        g_string_assign(text, lower);
    }
}

/* " batch=1 " finds a case that leaves its batch out. */
static bool is_default_of(const Case *subject, const char *sought)
{
    const char *sign = strchr(sought, '=');
    g_autofree char *name = sign != NULL ? g_strndup(sought + 1, (gsize)(sign - sought - 1)) : NULL;
    const char *value = name != NULL ? case_param_or_default(subject, name) : NULL;
    return value != NULL && g_str_has_prefix(sign + 1, value) &&
           g_str_equal(sign + 1 + strlen(value), " ");
}

bool row_is_within(const CompareRow *row, const Selector *selector)
{
    for (guint i = 0; i < selector->terms->len; i++) {
        const Term *term = &g_array_index(selector->terms, Term, i);
        if (!term_matches_case(term, &row->subject, row->label)) {
            return false;
        }
    }
    return true;
}

bool row_filter_passes(RowFilter *filter, const CompareRow *row)
{
    if (!filter->verdicts[row_verdict(row)] || !filter->reasons[row_reason(row)] ||
        (filter->takes_only_counted && !row->is_counted)) {
        return false;
    }
    for (guint i = 0; i < filter->selectors->len; i++) {
        if (!row_is_within(row, filter->selectors->pdata[i])) {
            return false;
        }
    }
    if (filter->sought->len > 0) {
        write_words(row, filter->text);
    }
    for (guint i = 0; i < filter->sought->len; i++) {
        if (strstr(filter->text->str, filter->sought->pdata[i]) == NULL &&
            !is_default_of(&row->subject, filter->sought->pdata[i])) {
            return false;
        }
    }
    return true;
}
