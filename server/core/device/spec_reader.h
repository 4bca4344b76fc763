/* What the two halves of reading a specification share. */
#ifndef CORE_DEVICE_SPEC_READER_H
#define CORE_DEVICE_SPEC_READER_H

#include "gemmwatch/device_spec.h"

typedef struct {
    DeviceSpec *spec;
    GHashTable *strengths; /* Quantity * to how directly it was stated */
    char *heading;         /* such as "vector:", which the clauses after it share */
    LevelKind last_level;
    guint last_types; /* a bit for each PeakType */
} SpecReader;

/* A number, its unit as typed, and the words that belong to it. */
typedef struct {
    double amount;
    const char *unit;
    const char *words;
} Mention;

/* spec_figures.c */
bool spec_take_figure(SpecReader *reader, const Mention *mention, GError **error);

/* A clause with no figure, such as "bidirectional". `*is_taken` is whether it meant anything. */
bool spec_take_remark(SpecReader *reader, const char *words, bool *is_taken, GError **error);

/* Whether the words say what a figure is. */
bool spec_is_label(const char *words);

/* Ignores letter case. */
static inline bool spec_says(const char *text, const char *pattern)
{
    return text != NULL && g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

/* \b would not do: a Chinese character counts as a letter. */
#define WORD(pattern) "(?<![a-z0-9])(?:" pattern ")(?![a-z])"

#endif
