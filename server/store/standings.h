/* The subjects that /metrics gives verdicts on, and the verdicts that are kept between scrapes. */
#ifndef SERVER_STORE_STANDINGS_H
#define SERVER_STORE_STANDINGS_H

#include "db/db.h"
#include "gemmwatch/run.h"

typedef enum {
    STANDING_SUITE,
    STANDING_FLEET, /* which has only a device */
} StandingKind;

typedef struct {
    Run *names; /* its suite, impl and device, and the id and time of its newest run */
    int64_t open_alert_count;
    cJSON *verdict; /* NULL unless one is known for its inputs as they are now */

    char *subject;
    char *inputs;
    bool is_large; /* too much so to be judged within a scrape */
    bool is_due;
    int64_t due_us;
} Standing;

void standing_free(Standing *standing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Standing, standing_free)

typedef struct {
    GPtrArray *items; /* Standing *, in order of name */
    int64_t left_out_count;
} Standings;

void standings_clear(Standings *standings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Standings, standings_clear)

/* The `limit` that ran most recently. */
bool standings_list(Db *db, StandingKind kind, int64_t limit, Standings *standings, GError **error);

/* `*is_ours` is false if another scrape is judging it. A large one is queued. */
bool standings_claim(Db *db, const Standing *standing, bool *is_ours, GError **error);
bool standings_queue(Db *db, const Standing *standing, GError **error);

/* Takes one from that queue, or leaves `*standing` alone. */
bool standings_take(Db *db, Standing **standing, StandingKind *kind, GError **error);
bool standings_save(Db *db, const Standing *standing, GError **error);

#endif
