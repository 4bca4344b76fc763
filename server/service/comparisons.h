/* Comparisons of stored runs: what each side means when a request leaves it open. */
#ifndef SERVER_SERVICE_COMPARISONS_H
#define SERVER_SERVICE_COMPARISONS_H

#include "db/db.h"
#include "gemmwatch/compare.h"

/* Resolves both sides and computes the comparison. */
Comparison *comparisons_make(DbPool *pool, const CompareRequest *request, GError **error);

/* The same with no baseline, for looking at the candidate alone. */
Comparison *comparisons_make_one_sided(DbPool *pool, const CompareRequest *request, GError **error);

/* Resolves the candidate, and loads the whole history that it belongs to. Nothing is computed. */
Comparison *comparisons_find_history(DbPool *pool, const CompareRequest *request, GError **error);

#endif
