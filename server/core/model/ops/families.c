/* The table of families, and the questions that a case puts to its own. */
#include "params.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>

/* Each is defined as NAME_family, in a file of this directory. */
#define FAMILIES(ROW)                                                                              \
    ROW(gemm)                                                                                      \
    ROW(attention)                                                                                 \
    ROW(collective)                                                                                \
    ROW(moe)

#define DECLARE(name) extern const OpFamily name##_family;
#define LIST(name) &name##_family,
FAMILIES(DECLARE)
const OpFamily *const op_families[] = {FAMILIES(LIST) NULL};

static const ParamRule other_params[] = {
    {"dtype", .type = PARAM_DTYPE},
    {"out_dtype", PARAM_DTYPE, .default_param = "dtype"},
    {0},
};

const OpFamily other_family = {.name = "other", .params = other_params};

const OpFamily *family_of_op(const char *canonical_op)
{
    for (const OpFamily *const *family = op_families; canonical_op != NULL && *family != NULL;
         family++) {
        for (const char *const *op = (*family)->ops; *op != NULL; op++) {
            if (text_equal(*op, canonical_op)) {
                return *family;
            }
        }
    }
    return &other_family;
}

const char *op_canonical(const char *op)
{
    for (const OpFamily *const *family = op_families; *family != NULL; family++) {
        for (const char *const *own = (*family)->ops; !(*family)->is_lenient && *own != NULL;
             own++) {
            if (names_are_alike(*own, op)) {
                return *own;
            }
        }
    }
    return op;
}

const OpFamily *case_family(const Case *subject)
{
    const OpFamily *family = family_of_op(subject->op);
    return !family->is_lenient || params_fit(family, &subject->params, NULL) ? family
                                                                             : &other_family;
}

void case_warn_of_misfit(const Case *subject, GPtrArray *warnings)
{
    const OpFamily *family = family_of_op(subject->op);
    if (!family->is_lenient || params_fit(family, &subject->params, NULL)) {
        return;
    }
    for (const ParamRule *rule = family->params; rule->name != NULL; rule++) {
        if (rule->is_required && fields_find(&subject->params, rule->name) == NULL) {
            return;
        }
    }
    for (const ParamRule *rule = family->params; rule->name != NULL; rule++) {
        const Field *field = fields_find(&subject->params, rule->name);
        g_autoptr(GError) trouble = NULL;
        if (field != NULL && !param_normalise(rule, field, NULL, &trouble)) {
            text_list_add_once(warnings, "%s is kept with no rate or roofline, for which its %s %s",
                               subject->op, rule->name, trouble->message);
        }
    }
}

bool case_has_family(const Case *subject)
{
    return case_family(subject) != &other_family;
}

bool case_is_gemm(const Case *subject)
{
    return family_of_op(subject->op) == &gemm_family;
}

bool case_is_collective(const Case *subject)
{
    return family_of_op(subject->op) == &collective_family;
}

double case_flop(const Case *subject)
{
    const OpFamily *family = case_family(subject);
    double flop = family->flop != NULL ? family->flop(subject) : NAN;
    return flop > 0 ? flop : NAN;
}

double case_bus_bytes(const Case *subject)
{
    const OpFamily *family = family_of_op(subject->op);
    return family->bus_bytes != NULL && case_has_family(subject) ? family->bus_bytes(subject) : NAN;
}

bool case_work(const Case *subject, Work *work, GError **error)
{
    *work = (Work){.type = PEAK_NONE, .level = LEVEL_NONE};
    const OpFamily *family = family_of_op(subject->op);
    if (family->work == NULL) {
        g_autofree char *excerpt = text_excerpt(subject->op);
        return error_invalid(error, "there is no model of %s, whose work is not known", excerpt);
    }
    return (!family->is_lenient || params_fit(family, &subject->params, error)) &&
           family->work(subject, work, error);
}

LeastWork case_least_work(const Case *subject)
{
    const OpFamily *family = case_family(subject);
    return family->least_work != NULL ? family->least_work(subject)
                                      : (LeastWork){.type = PEAK_NONE};
}

bool fail_without_model(const Case *subject, const char *dtype, GError **error)
{
    g_autofree char *excerpt = text_excerpt(dtype);
    return error_invalid(error, "there is no model for %s in %s",
                         case_is_gemm(subject) ? "GEMMs" : subject->op, excerpt);
}
