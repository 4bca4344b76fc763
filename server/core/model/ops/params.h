/* What cases and families share: finding an op's family, and applying its rules. */
#ifndef CORE_MODEL_OPS_PARAMS_H
#define CORE_MODEL_OPS_PARAMS_H

#include "gemmwatch/family.h"

extern const OpFamily other_family;

/* The family that lists this op, whatever a case's parameters are. Never NULL. */
const OpFamily *family_of_op(const char *canonical_op);

/* AllReduce, all-reduce and all_reduce are one name. */
bool names_are_alike(const char *left, const char *right);

const ParamRule *param_find(const OpFamily *family, const char *name);

/* Checks the value against the rule and rewrites it in its one spelling. */
bool param_normalise(const ParamRule *rule, const Field *field, Fields *params, GError **error);

/* Does so for every parameter that the family knows, and leaves out defaults. */
bool params_normalise(const OpFamily *family, Fields *params, GError **error);

/* Whether the required parameters are there, and all that the family knows are sound. */
bool params_fit(const OpFamily *family, const Fields *params, GError **error);

/* For a family's `work`, when it knows no size or peak of a type. */
bool fail_without_model(const Case *subject, const char *dtype, GError **error);

#endif
