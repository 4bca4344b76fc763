/* Alerts: cases that became slower together on the main branch. */
#ifndef SERVER_STORE_ALERTS_H
#define SERVER_STORE_ALERTS_H

#include "db/db.h"
#include "gemmwatch/cause.h"

typedef enum {
    ALERT_OPEN,
    ALERT_ACKNOWLEDGED,
    ALERT_EXPECTED,
    ALERT_RESOLVED,
} AlertState;

extern const char *const alert_state_names[]; /* NULL-terminated */

/* The places of the two levels among the samples of an alert's case. */
enum {
    LEVEL_BEFORE,
    LEVEL_AFTER,
};

typedef struct {
    int64_t run_id;
    char *commit;
} AlertEdge;

typedef struct {
    int64_t id; /* 0 until saved */
    AlertState state;
    Run *place; /* its suite, impl, device, node and origin; its results are the cases */
    char *title;
    double change;
    AlertEdge good;
    AlertEdge bad;
    int64_t found_run_id; /* the first bad run as it was first found */
    int64_t restored_run_id;
    Cause cause;
    char *note;
    int64_t created_us;
    int64_t updated_us;
    char *confirmation; /* JSON, like the next; NULL if there is none, or it was not asked for */
    char *bisection;
} Alert;

Alert *alert_new(void);
void alert_free(Alert *alert);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Alert, alert_free)
cJSON *alert_to_json(const Alert *alert);

/* Whether it is open or acknowledged. */
bool alert_is_wanted(const Alert *alert);

/* Zeroed, it lets every alert through. */
typedef struct {
    int64_t id;
    const char *state;
    const char *suite;
    const Run *same_place; /* its suite, impl and device */
    int64_t below_id;
    bool adds_progress; /* of their confirmation and bisection */
} AlertFilter;

/* Alert *, newest first. */
GPtrArray *alerts_find(Db *db, const AlertFilter *filter, int64_t limit, GError **error);
Alert *alerts_load(Db *db, int64_t id, GError **error); /* with its progress */
bool alerts_save(Db *db, Alert *alert, GError **error);

/* Within a transaction: whoever changes alerts holds this, or has taken a scan. */
bool alerts_lock(Db *db, GError **error);

bool alerts_queue_scan(Db *db, int64_t run_id, GError **error);

/* A list of the ids of runs that the loop has yet to weigh, but for the reruns of `settled_id`. */
cJSON *alerts_find_unsettled_runs(Db *db, int64_t settled_id, GError **error);

/* Within a transaction. `*run_id` is 0 when there is nothing to do. */
bool alerts_take_scan(Db *db, int64_t *run_id, GError **error);

#endif
