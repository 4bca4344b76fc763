#include "gemmwatch/selector.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

#define OPERATOR_MARKS "<>=%!"

static const struct {
    const char *field; /* one that ends in a dot is a prefix */
    TermKind kind;
} term_fields[] = {
    {"run", TERM_RUN_ID},   {"device_index", TERM_DEVICE_INDEX},
    {"env.", TERM_ENV},     {"config", TERM_CONFIG},
    {"tag.", TERM_TAG},     {"label", TERM_LABEL},
    {"op", TERM_OP},        {"metric", TERM_METRIC},
    {"param.", TERM_PARAM},
};

/* What stands before and after a bound's number. The first that fits is taken. */
static const struct {
    Relation relation;
    const char *before;
    const char *after;
} operators[] = {
    {RELATION_AT_LEAST, ">=", ""},       {RELATION_AT_MOST, "<=", ""},
    {RELATION_ABOVE, ">", ""},           {RELATION_BELOW, "<", ""},
    {RELATION_NOT_MULTIPLE, "%", "!=0"}, {RELATION_MULTIPLE, "%", "=0"},
    {RELATION_MULTIPLE, "%", "==0"},
};

static void term_clear(gpointer data)
{
    Term *term = data;
    g_free(term->name);
    g_free(term->value);
    g_strfreev(term->choices);
}

static Selector *selector_new(void)
{
    Selector *selector = g_new0(Selector, 1);
    selector->terms = g_array_new(FALSE, FALSE, sizeof(Term));
    g_array_set_clear_func(selector->terms, term_clear);
    return selector;
}

void selector_free(Selector *selector)
{
    g_array_unref(selector->terms);
    g_free(selector);
}

static const Term *term_at(const Selector *selector, guint position)
{
    return &g_array_index(selector->terms, Term, position);
}

/* The term borrows from `field`. */
static Term classify(const char *field)
{
    for (size_t i = 0; i < G_N_ELEMENTS(term_fields); i++) {
        const char *known = term_fields[i].field;
        if (g_str_has_suffix(known, ".") && g_str_has_prefix(field, known)) {
            return (Term){.kind = term_fields[i].kind, .name = (char *)field + strlen(known)};
        }
        if (g_str_equal(field, known)) {
            return (Term){.kind = term_fields[i].kind, .name = (char *)field};
        }
    }
    static const char *const run_fields[] = {"key",  "suite",  "impl",   "device",
                                             "node", "commit", "branch", NULL};
    bool is_run_field = g_strv_contains(run_fields, field);
    return (Term){.kind = is_run_field ? TERM_RUN_TEXT : TERM_PARAM, .name = (char *)field};
}

void selector_add_term(Selector *selector, const Term *term)
{
    Term copy = *term;
    copy.name = g_strdup(term->name);
    copy.value = g_strdup(term->value);
    copy.choices = g_strdupv(term->choices);
    g_array_append_val(selector->terms, copy);
}

bool selector_add(Selector *selector, const char *field, const char *value, GError **error)
{
    Term term = classify(field);
    term.value = (char *)value;
    if (term.name[0] == '\0' || g_ascii_isspace(term.name[0])) {
        return error_invalid(error, "\"%s\" needs a name straight after its dot", field);
    }
    const char *earlier = selector_value(selector, term.kind, term.name);
    if (term_is_about_case(&term) && g_strcmp0(earlier, value) == 0) {
        return true;
    }
    if (earlier != NULL) {
        return error_invalid(error, "%s is named twice; a side has one value for each field",
                             field);
    }
    int64_t number = 0;
    if ((term.kind == TERM_RUN_ID || term.kind == TERM_DEVICE_INDEX) &&
        !text_to_integer(value, 0, G_MAXINT64, &number)) {
        return error_invalid(error, "%s takes a whole number, as in %s:42", field, field);
    }
    selector_add_term(selector, &term);
    return true;
}

/* Within quotes, a doubled quote is one quote. */
static char *take_quoted(const char **cursor, const char *stops, GError **error)
{
    g_autoptr(GString) value = g_string_new(NULL);
    const char *at = *cursor + 1;
    while (*at != '\0' && (at[0] != '"' || at[1] == '"')) {
        g_string_append_c(value, *at);
        at += *at == '"' ? 2 : 1;
    }
    const char *after = *at == '"' ? at + 1 + strspn(at + 1, " ") : NULL;
    if (after == NULL || (*after != '\0' && strchr(stops, *after) == NULL)) {
        error_set(error, ERROR_INVALID_INPUT,
                  "a quoted value must end with a quote, then a comma or nothing");
        return NULL;
    }
    *cursor = after;
    return g_strdup(value->str);
}

static char *take_until(const char **cursor, const char *stops)
{
    size_t length = strcspn(*cursor, stops);
    char *taken = g_strstrip(g_strndup(*cursor, length));
    *cursor += length;
    return taken;
}

/* Moves past the mark that the cursor is on. */
static char *take_value(const char **cursor, const char *field, const char *stops, GError **error)
{
    *cursor += 1 + strspn(*cursor + 1, " ");
    g_autofree char *value =
        **cursor == '"' ? take_quoted(cursor, stops, error) : take_until(cursor, stops);
    if (value != NULL && value[0] == '\0') {
        g_autofree char *excerpt = text_excerpt(field);
        error_set(error, ERROR_INVALID_INPUT, "%s has no value", excerpt);
        return NULL;
    }
    return g_steal_pointer(&value);
}

static bool take_choices(Selector *selector, const char *field, const char **cursor, GError **error)
{
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
    *cursor += (*cursor)[1] == '=';
    do {
        char *choice = take_value(cursor, field, ",|", error);
        if (choice == NULL) {
            return false;
        }
        g_ptr_array_add(choices, choice);
    } while (**cursor == '|');
    if (choices->len == 1) {
        return selector_add(selector, field, choices->pdata[0], error);
    }
    g_ptr_array_add(choices, NULL);
    Term term = classify(field);
    term.relation = RELATION_ONE_OF;
    term.choices = (char **)choices->pdata;
    selector_add_term(selector, &term);
    return true;
}

static bool read_comparison(const char *text, Term *term)
{
    g_autoptr(GString) packed = g_string_new(text);
    g_string_replace(packed, " ", "", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (!g_str_has_prefix(packed->str, operators[i].before)) {
            continue;
        }
        const char *rest = packed->str + strlen(operators[i].before);
        if (!g_str_has_suffix(rest, operators[i].after)) {
            continue;
        }
        g_autofree char *digits = g_strndup(rest, strlen(rest) - strlen(operators[i].after));
        if (text_to_number(digits, &term->number)) {
            term->relation = operators[i].relation;
            return text[0] != '%' || (term->number >= 1 && term->number == floor(term->number));
        }
    }
    return false;
}

static bool fail_term(const char *start, GError **error)
{
    g_autofree char *text = take_until(&start, ",");
    g_autofree char *excerpt = text_excerpt(text);
    return error_invalid(error,
                         "\"%s\" is not field:value; write it like impl:ck,config:v3 or run:42, "
                         "with double quotes around a value that has a comma. A parameter also "
                         "takes bounds, like m>=1024, k%%64!=0 or dtype=fp8|bf16",
                         excerpt);
}

static bool take_bound(Selector *selector, const char **cursor, GError **error)
{
    const char *start = *cursor;
    bool is_absent = **cursor == '!';
    *cursor += is_absent;
    g_autofree char *field = take_until(cursor, "," OPERATOR_MARKS);
    Term term = classify(field);
    if (!term_is_about_case(&term) || !selector_can_bound(term.name)) {
        return fail_term(start, error);
    }
    if (**cursor == '=' && !is_absent) {
        return take_choices(selector, field, cursor, error);
    }
    g_autofree char *comparison = take_until(cursor, ",");
    term.relation = RELATION_ABSENT;
    if (term.kind != TERM_PARAM ||
        !(is_absent ? comparison[0] == '\0' : read_comparison(comparison, &term))) {
        return fail_term(start, error);
    }
    selector_add_term(selector, &term);
    return true;
}

/* A name may hold any mark, as in util%:50, so a term is a bound only if no colon ends its name. */
static bool take_term(Selector *selector, const char **cursor, GError **error)
{
    const char *start = *cursor += strspn(*cursor, " ");
    size_t length = strcspn(start, ":,");
    if (start[length] != ':' || g_strstr_len(start, (gssize)length, "=\"") != NULL) {
        return take_bound(selector, cursor, error);
    }
    g_autofree char *field = take_until(cursor, ":");
    if (field[0] == '\0') {
        return fail_term(start, error);
    }
    g_autofree char *value = take_value(cursor, field, ",", error);
    return value != NULL && selector_add(selector, field, value, error);
}

bool selector_can_bound(const char *name)
{
    size_t length = strlen(name);
    return length > 0 && strcspn(name, ":,\"" OPERATOR_MARKS) == length &&
           !g_ascii_isspace(name[0]) && !g_ascii_isspace(name[length - 1]);
}

Selector *selector_parse(const char *text, GError **error)
{
    g_autoptr(Selector) selector = selector_new();
    selector->is_reference = g_strcmp0(text, SELECTOR_REFERENCE) == 0;
    const char *cursor = text == NULL || selector->is_reference ? "" : text;
    while (*cursor != '\0') {
        if (!take_term(selector, &cursor, error)) {
            return NULL;
        }
        cursor += strspn(cursor, ", ");
    }
    return g_steal_pointer(&selector);
}

Selector *selector_within_run(const Selector *selector)
{
    Selector *copy = selector_new();
    for (guint i = 0; i < selector->terms->len; i++) {
        if (!term_is_about_run(term_at(selector, i))) {
            selector_add_term(copy, term_at(selector, i));
        }
    }
    return copy;
}

static const char *field_prefix(const Term *term)
{
    Term bare = classify(term->name);
    if (bare.kind == term->kind && bare.name == term->name) {
        return "";
    }
    for (size_t i = 0; i < G_N_ELEMENTS(term_fields); i++) {
        if (term_fields[i].kind == term->kind) {
            return term_fields[i].field;
        }
    }
    return "";
}

static bool needs_quotes(const char *value, const char *marks)
{
    return g_ascii_isspace(value[0]) || g_ascii_isspace(value[strlen(value) - 1]) ||
           strpbrk(value, marks) != NULL;
}

static void append_value(GString *text, char mark, const char *value, bool is_quoted)
{
    g_autoptr(GString) doubled = g_string_new(value);
    g_string_replace(doubled, "\"", "\"\"", 0);
    g_string_append_printf(text, is_quoted ? "%c\"%s\"" : "%c%s", mark, doubled->str);
}

/* All are quoted if any is, since the first quote tells a later colon from a field's. */
static void append_choices(GString *text, char *const *choices)
{
    bool is_quoted = false;
    for (size_t i = 0; choices[i] != NULL; i++) {
        is_quoted |= needs_quotes(choices[i], ",\"|:=");
    }
    for (size_t i = 0; choices[i] != NULL; i++) {
        append_value(text, i == 0 ? '=' : '|', choices[i], is_quoted);
    }
}

static void append_comparison(GString *text, const Term *term)
{
    char number[NUMBER_TEXT_BYTES];
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (operators[i].relation == term->relation) {
            g_string_append_printf(text, "%s%s%s", operators[i].before,
                                   text_from_number(term->number, number), operators[i].after);
            return;
        }
    }
}

char *selector_print(const Selector *selector)
{
    GString *text = g_string_new(selector->is_reference ? SELECTOR_REFERENCE : "");
    for (guint i = 0; i < selector->terms->len; i++) {
        const Term *term = term_at(selector, i);
        g_string_append_printf(text, "%s%s%s%s", i > 0 ? "," : "",
                               term->relation == RELATION_ABSENT ? "!" : "", field_prefix(term),
                               term->name);
        if (term->relation == RELATION_IS) {
            append_value(text, ':', term->value, needs_quotes(term->value, ",\""));
        } else if (term->relation == RELATION_ONE_OF) {
            append_choices(text, term->choices);
        } else {
            append_comparison(text, term);
        }
    }
    return g_string_free(text, FALSE);
}

bool selector_is_empty(const Selector *selector)
{
    return selector->terms->len == 0 && !selector->is_reference;
}

const char *selector_value(const Selector *selector, TermKind kind, const char *name)
{
    for (guint i = 0; i < selector->terms->len; i++) {
        const Term *term = term_at(selector, i);
        if (term->kind == kind && !term_is_bound(term) && g_str_equal(term->name, name)) {
            return term->value;
        }
    }
    return NULL;
}

bool selector_names_code(const Selector *selector)
{
    return selector_value(selector, TERM_RUN_ID, "run") != NULL ||
           selector_value(selector, TERM_RUN_TEXT, "key") != NULL ||
           selector_value(selector, TERM_RUN_TEXT, "commit") != NULL;
}

Selector *selector_for_case(const Case *subject)
{
    Selector *selector = selector_new();
    selector_add_term(selector,
                      &(Term){.kind = TERM_OP, .name = "op", .value = (char *)subject->op});
    for (size_t i = 0; i < subject->params.count; i++) {
        const Field *param = subject->params.items[i];
        if (param->text[0] != '\0') {
            selector_add_term(
                selector, &(Term){.kind = TERM_PARAM, .name = param->name, .value = param->text});
        }
    }
    if (!g_str_equal(subject->metric, METRIC_TIME)) {
        selector_add_term(
            selector,
            &(Term){.kind = TERM_METRIC, .name = "metric", .value = (char *)subject->metric});
    }
    return selector;
}

bool selector_to_case(const Selector *selector, Case *subject, GError **error)
{
    *subject = case_new(selector_value(selector, TERM_OP, "op"));
    for (guint i = 0; i < selector->terms->len; i++) {
        const Term *term = term_at(selector, i);
        if (term_is_bound(term)) {
            return error_invalid(error, "a case has one value of %s, and takes no bound on it",
                                 term->name);
        }
        if (term->kind == TERM_PARAM) {
            fields_set_typed(&subject->params, term->name, term->value);
        } else if (term->kind != TERM_OP) {
            return error_invalid(error, "a case is op and parameters, and %s is neither",
                                 term->name);
        }
    }
    return case_normalise(subject, error);
}
