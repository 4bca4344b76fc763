/*
 * A million results name the same few ops, units and configs, so each short name is kept once. The
 * space is fixed, or a server would keep every name that it was ever sent.
 */
#include "gemmwatch/name.h"

#include "gemmwatch/text.h"

#include <string.h>

enum {
    SLOT_COUNT = 4096,
    SLOT_BYTES = 64,
    PROBES_MAX = 8,
};

typedef enum {
    SLOT_EMPTY,
    SLOT_BEING_WRITTEN,
    SLOT_FILLED,
} SlotState;

static char slots[SLOT_COUNT][SLOT_BYTES];
static int states[SLOT_COUNT];

static bool is_shared(const char *text)
{
    return (uintptr_t)text - (uintptr_t)slots < sizeof slots;
}

const char *name_copy(const char *text)
{
    if (text == NULL || is_shared(text)) {
        return text;
    }
    guint hash = g_str_hash(text);
    for (guint i = 0; i < PROBES_MAX; i++) {
        guint slot = (hash + i) % SLOT_COUNT;
        if (g_atomic_int_get(&states[slot]) == SLOT_EMPTY && strlen(text) < SLOT_BYTES &&
            g_atomic_int_compare_and_exchange(&states[slot], SLOT_EMPTY, SLOT_BEING_WRITTEN)) {
            g_strlcpy(slots[slot], text, SLOT_BYTES);
            g_atomic_int_set(&states[slot], SLOT_FILLED);
        }
        if (g_atomic_int_get(&states[slot]) == SLOT_FILLED && text_equal(slots[slot], text)) {
            return slots[slot];
        }
    }
    return g_strdup(text);
}

void name_free(const char *name)
{
    if (!is_shared(name)) {
        g_free((char *)name);
    }
}

void name_replace(const char **owner, const char *text)
{
    const char *copy = name_copy(text);
    name_free(*owner);
    *owner = copy;
}

void name_take(const char **owner, char *text)
{
    name_replace(owner, text);
    g_free(text);
}
