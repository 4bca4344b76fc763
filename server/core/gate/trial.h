/* The rules for one series, which the test of the suite also applies to its index. */
#ifndef CORE_GATE_TRIAL_H
#define CORE_GATE_TRIAL_H

#include "gemmwatch/gate.h"

/* `rarity` is the noise's chances to strike, divided by the share of false alarms allowed. */
Judgement trial_judge(const Trial *trial, double rarity);

/* The smallest change that counts, as a score: the threshold, or else the default. */
double trial_least_change(const Trial *trial);

/* How many of the runs changed by more than `bound`. */
guint trial_count_beyond(const Trial *trial, double bound);

#endif
