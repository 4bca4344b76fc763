/* The record of the database's clock, and the dates that depend on it. */
#ifndef SERVER_STORE_CLOCK_H
#define SERVER_STORE_CLOCK_H

#include "db/db.h"

/* Within a transaction. `*jump_s` is the step since the last look, or 0 if that counts as time. */
bool clock_look(Db *db, double *jump_s, GError **error);

/* In the same transaction: mends the dates that this jump, or one that went unseen, has left. */
bool clock_recover(Db *db, double jump_s, GError **error);

#endif
