/* Which of a comparison's rows a RowChoice lets through. */
#ifndef CORE_ANALYSIS_ROW_FILTER_H
#define CORE_ANALYSIS_ROW_FILTER_H

#include "gemmwatch/listing.h"

typedef struct RowFilter RowFilter;

RowFilter *row_filter_new(const RowChoice *choice, GError **error);
void row_filter_free(RowFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowFilter, row_filter_free)

bool row_filter_passes(RowFilter *filter, const CompareRow *row);

/* As a side's selector picks rows: pass:bwd is that row alone, and not its gradients. */
bool row_is_within(const CompareRow *row, const Selector *selector);

#endif
