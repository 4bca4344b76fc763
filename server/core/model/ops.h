/* The operations that gemmwatch understands, and their parameters. */
#ifndef CORE_MODEL_OPS_H
#define CORE_MODEL_OPS_H

#include "gemmwatch/case.h"

typedef enum {
    PARAM_POSITIVE, /* a whole number from 1 */
    PARAM_NATURAL,  /* a whole number from 0 */
    PARAM_FLAG,
    PARAM_DTYPE,
    PARAM_CHOICE,
    PARAM_SHAPES,
} ParamType;

typedef struct {
    const char *name;
    ParamType type;
    const char *default_text; /* a value that is left out of the case */
    const char *const *choices;
} ParamRule;

typedef struct {
    const char *name;
    OpFamily family;
    const ParamRule *params; /* in the order that people read them; ends with a NULL name */
} Op;

/* Never NULL: an op that we do not know has rules for its types alone. */
const Op *op_find(const char *canonical_name);
const ParamRule *op_find_param(const Op *op, const char *name);

/* Checks the value against the rule and rewrites it in its one spelling. */
bool param_normalise(const ParamRule *rule, Fields *params, GError **error);

#endif
