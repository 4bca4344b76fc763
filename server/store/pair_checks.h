/* Fleet checks of pairs: their rounds, and what has become of each pair. */
#ifndef SERVER_STORE_PAIR_CHECKS_H
#define SERVER_STORE_PAIR_CHECKS_H

#include "db/db.h"

/* Within the job's transaction. Refuses nodes whose devices are of several models. */
bool pair_checks_insert(Db *db, int64_t id, guint *node_count, GError **error);

typedef struct {
    int64_t id;       /* its job's */
    GPtrArray *nodes; /* char * */
    char *device;
    guint round_count; /* begun so far */
    bool has_ended;    /* by being cancelled */
    bool is_late;
    int64_t example_run_id; /* one that it has measured, or 0 */
} PairCheck;

/* PairCheck *, of those under way. */
GPtrArray *pair_checks_list(Db *db, GError **error);

/* Within a transaction, as are all that change it. Not current if another server has moved it on.
 */
bool pair_checks_lock(Db *db, const PairCheck *check, bool *is_current, GError **error);

/* Ends the pairs that are done or overdue, and with `end_reason` all. */
bool pair_checks_settle(Db *db, int64_t id, int64_t time_limit_s, const char *end_reason,
                        GError **error);

typedef enum {
    PAIR_OPEN,
    PAIR_MEASURED,
    PAIR_FAILED,
    PAIR_UNMEASURED,
} PairOutcome;

typedef struct {
    int64_t part_id; /* the first node's */
    char *first;
    char *second;
    PairOutcome outcome;
    char *reason;
    bool has_failed_case;
} StoredPair;

/* StoredPair, oldest first: of all rounds, or of the one that is not closed yet. */
GArray *pair_checks_load_pairs(Db *db, int64_t id, bool of_all_rounds, GError **error);

/* The lists hold ids as text: the failed pairs' parts, and the run that stands for each. */
bool pair_checks_close_round(Db *db, int64_t id, const GPtrArray *part_ids,
                             const GPtrArray *run_ids, GError **error);

/* `pairs` are Pair. `news` is added to the job's log, like the next. */
bool pair_checks_add_round(Db *db, const PairCheck *check, const GArray *pairs, const char *news,
                           GError **error);
bool pair_checks_end(Db *db, int64_t id, const char *gate, const char *failure, const char *news,
                     GError **error);

/* A claim's "pair": is_first, key, port, and for first and second: node, address and device_count.
 */
cJSON *pair_checks_describe_part(Db *db, int64_t part_id, GError **error);

#endif
