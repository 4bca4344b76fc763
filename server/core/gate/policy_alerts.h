/* The constants of steps and alerts. Sizes are scores, so 0.02 is about 2%. */
#ifndef CORE_GATE_POLICY_ALERTS_H
#define CORE_GATE_POLICY_ALERTS_H

/* Steps. */

/* Timings wander by this much with no change in the code, so a smaller step is dropped. */
#define STEP_MIN 0.015

/* The first pass for change points cuts less, so that what it leaves as noise includes drift. */
#define CHANGE_FIRST_PENALTY 3.0

/* The cost of a cut in the second pass, which balances false change points and missed ones. */
#define CHANGE_FINAL_PENALTY 2.6

/* Running means that stay within this many scales hide no change point, so none is sought. */
#define FLAT_SCALES 2.0

/* Noise does not carry two runs this many scales, so such a step's place is certain. */
#define CLEAR_SCALES 7.0

/* A very quiet series still jumps by this much, so a smaller step must be a change point. */
#define CLEAR_MIN 0.04

/* A drift also adds up to a large step, so this share must come between two neighbouring runs. */
#define ABRUPT_SHARE 0.7

/* The way back from a brief clear stretch needs only this share, or noise could hide its end. */
#define RETURN_SHARE 0.6

/* Among many short series, some look far quieter than they are. This widens their bound. */
#define SHORT_SERIES_WIDENING 2.0

/* A level that recent runs have reached twice is a second mode. A step must clear it by this. */
#define MODE_MARGIN 1.5

/* One run shows a clear step undone, or back, only within this share of the step from a level. */
#define SURE_SHARE 0.25

/* Which steps raise an alert. */

/* A step this large is worth an alert after two runs, even though it may not last. */
#define ALERT_LARGE 0.12

/* A step this large is worth one after a few runs. A smaller one must last much longer. */
#define ALERT_MEDIUM 0.048

/* Real histories take smaller steps than this too often for anyone to look into them. */
#define ALERT_MIN 0.02

/* Real noise comes in spells that pass for change points, but seldom this many deviations out. */
#define ALERT_DEVIATIONS 5.0

/* The same for a step that has lasted long, and so cannot be a short spell. */
#define ALERT_LASTING_DEVIATIONS 3.0

/* A case that takes part in a step which other cases have shown needs only this share of that. */
#define JOIN_SHARE 0.6

/* An earlier spike that went this share of the way to a step's level is taken to have reached it.
 */
#define MODE_SHARE 0.65

/* One series' step keeps its commit unless a ramp fits better by this many squared scales. */
#define RAMP_GAIN 2.0

/* A step that raised no alert while it was new must be this much stronger to raise one later. */
#define STALE_STRENGTH 1.25

/* A few cases that stay slow for another reason should not keep a large alert open. */
#define RESTORED_SHARE 0.9

/* A level that has moved on by this share of its drift is worth writing to the alert. */
#define DRIFT_GROWTH 0.25

/* Where nodes and commits are each this share of the runs, hardly any node runs twice. */
#define PASSING_NODE_SHARE 0.75

/* The whole suite. */

/* A machine's state moves all of its cases together by less than this. */
#define SUITE_MOVE_MIN 0.025

/* The suite is tested after every run, so its move must be this many standard errors. */
#define SUITE_MOVE_ERRORS 5.0

/* Steps in some cases move the suite too. Its move is news only if this share has no alert. */
#define SUITE_NEWS_SHARE 0.4

/* A drift taken for a step would raise several alerts, so a step must fit this much better. */
#define ABRUPT_GAIN 12.0

enum {
    /* Few enough runs to follow a wandering level, and enough for a median to ignore spikes. */
    LEVEL_POINTS = 9,

    /* Most disturbances of a machine are over in fewer runs than this. */
    MEDIUM_STEP_POINTS = 5,

    /* Small shifts come and go for about a week of daily runs, so a small step must outlast that.
     */
    SMALL_STEP_POINTS = 14,

    /* One earlier spike is an accident, but this many show a level that comes and goes. */
    MODE_SPIKES = 2,

    /* This many runs in a row tell which level a series is at, even where one run cannot. */
    SURE_POINTS = 3,

    /* A good stretch this long is a level of its own, so a slowdown after it is a new one. */
    LASTING_POINTS = 7,

    /* Fewer fast runs than this are luck, and no level that a later run can be slower than. */
    DIP_POINTS = 7,

    /* A slowdown that was over in fewer runs, before anyone was told, is not worth a record. */
    RECORDED_RUNS = 5,

    /* After this many returns, one good run no longer resolves an alert, or it would flap. */
    RELAPSES_MAX = 2,

    /* Noise can misplace a step that is not clear by this many commits. */
    SAME_CAUSE_COMMITS = 3,

    /* Such a step can move this far from one search to the next. */
    SAME_STEP_COMMITS = 5,

    /* Drift is measured over this many runs, in which 0.1% a run becomes visible. */
    DRIFT_POINTS = 45,

    /* A step with this many runs after it has had every chance to raise an alert. */
    STALE_POINTS = 22,

    /* With fewer series, their median is no steadier than one of them. */
    SUITE_MIN_SERIES = 5,

    /* The median of this many series is steady enough, and more would only cost time. */
    SUITE_SAMPLE_SERIES = 256,

    /* Alerts stop changing after two or three passes, so this only bounds the work. */
    SEARCH_PASSES_MAX = 6,

    /* Two configurations are a kernel and its reference. More may be tuning candidates. */
    TUNING_MIN_CONFIGS = 3,
};

#define HISTORY_SETTLED_POINTS 20
#endif
