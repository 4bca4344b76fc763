/* Winners of earlier searches: a small file each, so that runs at the same time need no lock. */
#ifndef RUNNER_HARNESS_TUNING_CACHE_H
#define RUNNER_HARNESS_TUNING_CACHE_H

#include "gemmwatch/case.h"

/* The winner's name. NULL if there is none, or its file is damaged. */
char *tuning_cache_find(const char *scope, const Case *plain);
bool tuning_cache_save(const char *scope, const Case *plain, const char *winner, GError **error);

#endif
