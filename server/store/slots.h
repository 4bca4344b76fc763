/* A case set's slots, which say what its runs' results are of. */
#ifndef SERVER_STORE_SLOTS_H
#define SERVER_STORE_SLOTS_H

#include "case_sets.h"

typedef struct {
    Case subject;
    const char *config; /* through name.h, like the next */
    const char *unit;
    char *label;
    int64_t case_id;
    guint number;
    guint position; /* in the first document that had the set */
    bool higher_is_better;
} Slot;

/* An array of Slot with room for `count`, which owns what they hold. */
GArray *slots_new(guint count);

/*
 * Each gives slots in order of number, which other threads may be reading too. The first gives all.
 * `like` may be the slots of a set with many of the same cases, which then need not be read.
 */
GArray *slots_load(Db *db, const CaseSet *set, const GArray *like, GError **error);

/* At least those with these numbers (guint), and those of these Case *. */
GArray *slots_load_numbered(Db *db, const CaseSet *set, const GArray *numbers, GError **error);
GArray *slots_load_of_cases(Db *db, const CaseSet *set, const GPtrArray *cases, const GArray *like,
                            GError **error);

/* It must be there. */
const Slot *slots_find(const GArray *slots, guint number);

#endif
