/*
 * The slots of the case sets that were used lately. A stored set never changes, so nothing here can
 * be stale, and requests that read the same sweep at once share its cases.
 */
#ifndef SERVER_STORE_SLOT_CACHE_H
#define SERVER_STORE_SLOT_CACHE_H

#include "slots.h"

/* A new reference, or NULL. */
GArray *slot_cache_find(const CaseSet *set);

/* Gives a new reference to these slots, or to the same that another thread has added meanwhile. */
GArray *slot_cache_add(const CaseSet *set, GArray *slots);

/* Gives an idle server its memory back. */
void slot_cache_drop_unused(void);

#endif
