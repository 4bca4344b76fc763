/* Every constant of the gate, with its reason. Changes are fractions: 0.05 is 5%. */
#ifndef CORE_GATE_POLICY_H
#define CORE_GATE_POLICY_H

/* Levels and noise. */

/* A cut is this cheap so that two runs at a new level can make a stretch. */
#define LEVEL_CUT_PENALTY 2.0

/* Two fast runs may be luck. A third makes their level the one to keep. */
#define LEVEL_ESTABLISHED_POINTS 3

/* Luck seldom makes two runs this much faster, so a return from there does not simply pass. */
#define LUCK_MAX 0.2

/* Two levels are clearly apart when this many spreads lie between them. */
#define LEVEL_APART_SPREADS 5.5

/* The variance of a median is about this many times that of a mean. */
#define MEDIAN_VARIANCE 1.5

/* Normal noise hardly ever strays further, so the scale counts no residual for more. */
#define OUTLIER_SCALES 3.0

/* The slowest run in so many is rare: what made it slow will not strike every rerun. */
#define RARE_ONE_IN 20

/* A rare spike counts for at most this many times the slowest run that is not rare. */
#define RARE_SPIKE_RATIO 2.0

/* Noise is lopsided, and only its slower side raises false alarms. The two weights average 1. */
#define SLOWER_WEIGHT 1.7

/* What these last runs did may well happen again. */
#define RECENT_POINTS 20

/* A slowdown that was reverted has come once. A slower level that has come twice is a mode. */
#define MODE_VISITS 2

/* A level that has held for this many runs has left the earlier ones behind, modes or not. */
#define MODE_ABSENT_POINTS 8

/* A run is at one of two levels if it is within this share of their distance. */
#define MODE_MARGIN 0.25

/* One case. */

/* Code layout alone moves a time by about 1%, so less is reported only if a threshold asks. */
#define SMALLEST_CHANGE 0.012

/* Samples say little about the next run, so with too little history a change must be clear. */
#define SMALLEST_CHANGE_WITHOUT_HISTORY 0.05
#define SCATTER_ALLOWANCE 2.0

/* The share of clean runs in which normal noise of a known size may carry a case over its bound. */
#define FALSE_ALARMS 0.0001

/* A case that is judged alone stops no merge, so it may be wrong more often. */
#define FALSE_ALARMS_ALONE 0.06

/* A short history has shown less of its noise. At this many points, bounds are doubled. */
#define SHORT_HISTORY_POINTS 5.0

/* Every run must be beyond the bound, and not only their mean, so this share of it is enough. */
#define RERUN_BOUND_SHARE 0.68

/* A huge suite would then fail by chance, so the share rises to 1 at 100,000 chances. */
#define RERUN_FULL_RARITY (1e5 / FALSE_ALARMS)

/* The second slowest of the recent runs is itself about this many spreads above the level. */
#define CEILING_SPREADS 2.0

/* No noise excuses one run this far beyond the slowest recent one. More runs divide the margin. */
#define FAR_BEYOND 0.17

/* Fewer points give unsure steps and wide bounds, so the cap is nearer. */
#define SETTLED_POINTS 12
#define FAR_BEYOND_SHORT_HISTORY 0.12

/* Runs agree when each shows at least this share of the change in the middle one. */
#define AGREEING_SHARE (1.0 / 3)

/* More than this share of the runs must be slow to confirm, so four runs allow no exception. */
#define CONFIRMING_SHARE 0.75

/* A threshold can be checked when it is at least this many standard errors. */
#define THRESHOLD_ERRORS 2.0

/* Tuning gains two or three times. A larger gain often means that the work is no longer done. */
#define IMPLAUSIBLE_SPEEDUP 5.0

/* Reruns cost time, so an undecided case is measured this often at most. */
#define RUNS_MAX 4

/* Averaging narrows noise slowly, so a case that it can still settle gets more runs. */
#define RUNS_MAX_NOISY 8

/* The suite. */

/* Among many cases some look quiet by luck, so the suite's spread counts as this many points. */
#define TYPICAL_SPREAD_POINTS 4.0

/* With a settled history, a case that is quieter still is so by nature, as a count is. */
#define SPREAD_LIFT_MAX 4.0

/* The index is a single test, and a mean has lighter tails than a case, so it can be keener. */
#define SUITE_FALSE_ALARMS 0.002

/* The middle half of fewer cases says no more than the cases do. */
#define SUITE_MIN_CASES 5

/* Failing with no rerun takes this many points of history, and this many times the bound. */
#define SUITE_CERTAIN_POINTS 8
#define SUITE_CERTAIN_MARGIN 1.6

/* Which runs are a history. */

/* A page has room for the candidate's own runs, so that one page is usually enough. */
#define HISTORY_SPARE_RUNS 10

/* Each further page reaches a base that was measured late, or cases of one more rarity. */
#define HISTORY_FURTHER_PAGES 4

/* Enough for the noise of a fleet's cases, and few enough that a newcomer is judged quickly. */
#define POOLED_RUNS_MAX 200

/* A newcomer has a level of its own if all its runs lie this many of its peers' scales to one side.
 */
#define OWN_OFFSET_SCALES 3.0

/* A name in `env` is taken to differ in every run only once this many runs have stated it. */
#define VOLATILE_ENV_MIN_RUNS 4

/* Alerts are sought in twice the gate's history, so that a small step has time to show. */
#define ALERT_SEARCHED_RUNS 100

/* A search needs the gate's five runs before a step, and two after it. */
#define ALERT_OWN_RUNS 7

/* The newest alerts of a suite that a search or a comparison takes into account. */
#define ALERTS_KNOWN_MAX 500

/* What a run should have measured. */

/* An earlier run is of the same part of the suite if it has this share of the run's series. */
#define SAME_PART_SHARE 0.9

/* One run that was cut short makes no series optional. It takes this many gaps, and this share. */
#define OPTIONAL_MIN_GAPS 2
#define OPTIONAL_GAP_SHARE 0.2

/* Two configurations may be a default and a tuned one. More that come and go are a tuner's. */
#define TUNING_MIN_CONFIGS 3

/* A pass says how many cases could have been slower by more than this, unnoticed. */
#define BLIND_SPOT_MIN 0.1

#endif
