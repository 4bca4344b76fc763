/* A selector such as `impl:ck,config:compute_v3`: which runs, and which of their results. */
#ifndef GEMMWATCH_SELECTOR_H
#define GEMMWATCH_SELECTOR_H

#include "gemmwatch/run.h"

/* As the whole of a selector, this word picks the suite's published reference. */
#define SELECTOR_REFERENCE "reference"

/* In three groups, by what a term is held against: a run, a result, or a case. */
typedef enum {
    TERM_RUN_ID,
    TERM_RUN_TEXT,
    TERM_DEVICE_INDEX,
    TERM_ENV,

    TERM_CONFIG,
    TERM_TAG,

    TERM_LABEL,
    TERM_OP,
    TERM_METRIC,
    TERM_PARAM,
} TermKind;

/* How a case's value must stand to a term's. All but the first make the term a bound. */
typedef enum {
    RELATION_IS,           /* m:512 */
    RELATION_ONE_OF,       /* dtype=fp8|bf16 */
    RELATION_AT_LEAST,     /* m>=512 */
    RELATION_AT_MOST,      /* m<=512 */
    RELATION_ABOVE,        /* m>512 */
    RELATION_BELOW,        /* m<512 */
    RELATION_MULTIPLE,     /* k%64=0 */
    RELATION_NOT_MULTIPLE, /* k%64!=0 */
    RELATION_ABSENT,       /* !window */
} Relation;

typedef struct {
    TermKind kind;
    char *name;  /* without a prefix such as "env." */
    char *value; /* NULL in a bound, which has `number` or `choices` */
    Relation relation;
    double number;
    char **choices;
} Term;

typedef struct {
    GArray *terms; /* Term */
    bool is_reference;
} Selector;

/* NULL or empty text gives a selector with no terms, which matches everything. */
Selector *selector_parse(const char *text, GError **error);
void selector_free(Selector *selector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selector, selector_free)

/* Adds the term `field:value`, where `field` is as a user writes it. */
bool selector_add(Selector *selector, const char *field, const char *value, GError **error);
void selector_add_term(Selector *selector, const Term *term);

/* The selector that names exactly this case, and the case that a selector names. */
Selector *selector_for_case(const Case *subject);
bool selector_to_case(const Selector *selector, Case *subject, GError **error);

/* A copy with only the terms about results and cases. */
Selector *selector_within_run(const Selector *selector);

/* Text that parses to the same selector. */
char *selector_print(const Selector *selector);
bool selector_is_empty(const Selector *selector);

/* The value of the term with this kind and name, or NULL. Bounds are passed over. */
const char *selector_value(const Selector *selector, TermKind kind, const char *name);

/* Whether it names a run, a key or a commit. */
bool selector_names_code(const Selector *selector);

bool selector_matches_run(const Selector *selector, const Run *run);
bool selector_matches_result(const Selector *selector, const Result *result);

/* Whether it has no terms about runs or results. */
bool selector_is_about_cases(const Selector *selector);

/* pass:bwd takes in both gradients. */
bool selector_matches_case(const Selector *selector, const Case *subject, const char *label);
bool term_matches_case(const Term *term, const Case *subject, const char *label);

/* Whether a bound on a parameter of this name would read back as it was written. */
bool selector_can_bound(const char *name);

static inline bool term_is_bound(const Term *term)
{
    return term->relation != RELATION_IS;
}

static inline bool term_is_about_run(const Term *term)
{
    return term->kind < TERM_CONFIG;
}

static inline bool term_is_about_case(const Term *term)
{
    return term->kind >= TERM_LABEL;
}

#endif
