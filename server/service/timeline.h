/* Which stored runs are a run's history, and in what order. */
#ifndef SERVER_SERVICE_TIMELINE_H
#define SERVER_SERVICE_TIMELINE_H

#include "db/db.h"
#include "gemmwatch/history.h"
#include "gemmwatch/suite.h"

typedef enum {
    TIMELINE_EARLIER_CODE, /* what came before the run's commit */
    TIMELINE_EARLIER_RUNS, /* what came before the run, its own commit's runs included */
    TIMELINE_WHOLE,        /* the newest runs, wherever the run lies among them */
} TimelineSpan;

typedef struct {
    const Run *run;
    const Suite *suite; /* says which branch is main; may be NULL */
    TimelineSpan span;
    bool takes_any_suite; /* and not only runs posted under the same name */
    bool takes_all_nodes;
} TimelineRequest;

/* Main-branch runs of the same impl and device: the node's own if it has enough, else all nodes'.
 */
History *timeline_load(Db *db, const TimelineRequest *request, GError **error);

#endif
