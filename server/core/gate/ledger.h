/* The known alerts, placed among a history's runs and indexed by its cases. */
#ifndef CORE_GATE_LEDGER_H
#define CORE_GATE_LEDGER_H

#include "scan.h"

typedef struct {
    Alert *alert;
    bool is_own; /* this stream may change it */
    int good;    /* positions among the runs; -1 is before them all */
    int bad;
    int found; /* the later of `bad` and the run at which it was first found */
    int restored;
    GPtrArray *watches;     /* Watch * */
    AlertState first_state; /* as the search found it */
    bool is_new;
    bool is_seen; /* this stream shows one of its shifts */
    bool has_new_shifts;
    bool has_new_range;
} Entry;

/* One shift of an alert, whose series is in the history. */
typedef struct {
    Entry *entry;
    Shift *shift;
    const Series *series;
    Recovery recovery;
} Watch;

typedef struct {
    const Scan *scan;
    GPtrArray *entries;
    GSList **watches; /* Watch *, for each case number */
} Ledger;

Ledger ledger_begin(const Scan *scan, const GPtrArray *alerts);
void ledger_clear(Ledger *ledger);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ledger, ledger_clear)

Entry *ledger_add_alert(const Ledger *ledger, Alert *alert);
void ledger_add_shift(const Ledger *ledger, Entry *entry, Shift *shift, const Series *series);

/* The shift that already stands for a finding, or NULL. */
Watch *ledger_find_shift(const Ledger *ledger, const Finding *finding);

/* The alert that has the same cause as a finding but not yet its series, or NULL. */
Entry *ledger_find_alert(const Ledger *ledger, const Finding *finding);

#endif
