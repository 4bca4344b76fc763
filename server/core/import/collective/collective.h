/* What the adapters for collectives share. */
#ifndef CORE_IMPORT_COLLECTIVE_H
#define CORE_IMPORT_COLLECTIVE_H

#include "../adapter.h"

/* The collective that a program's or a file's name mentions; NULL for none, or for several. */
const char *collective_named_in(const char *path);

/* The rank count given with --set, or NAN. */
double collective_ranks_setting(const Import *import);

#endif
