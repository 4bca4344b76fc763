/* A run's results, a bounded page at a time. Each page may come from another connection. */
#ifndef SERVER_STORE_RESULT_PAGES_H
#define SERVER_STORE_RESULT_PAGES_H

#include "db/db.h"
#include "gemmwatch/run.h"

typedef struct ResultPages ResultPages;

/* A run that has been deleted has no pages. */
ResultPages *result_pages_open(Db *db, Run *run, GError **error);
void result_pages_free(ResultPages *pages);
bool result_pages_has_more(const ResultPages *pages);

/* Rows for results_read, in the order of the document. It fails if the run has gone meanwhile. */
DbRows *result_pages_next(Db *db, ResultPages *pages, GError **error);

#endif
