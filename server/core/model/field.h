/* One copy of a field for all the maps that hold it. */
#ifndef CORE_MODEL_FIELD_H
#define CORE_MODEL_FIELD_H

#include "gemmwatch/fields.h"

/* An equal field that lasts until it is released. */
const Field *field_share(const Field *field);
void field_release(const Field *field);
bool field_equal(const Field *left, const Field *right);

#endif
