/* The verdict on all of a command's runs, in each form that is wanted. */
#ifndef RUNNER_GATE_REPORT_H
#define RUNNER_GATE_REPORT_H

#include "bench.h"
#include "options.h"

typedef enum {
    FORM_PRINTED, /* text or JSON */
    FORM_MARKDOWN,
    FORM_JUNIT,
    FORM_COUNT,
} Form;

typedef struct {
    Gate gate; /* the worst */
    bool wants_json;
    const char *threshold;      /* the user's, for the server's verdicts; may be NULL */
    GString *forms[FORM_COUNT]; /* NULL where it is not wanted */
} Report;

void report_clear(Report *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_clear)

/* Of a comparison that was computed here, with the bench's warnings. */
void report_add_comparison(Report *report, const Bench *bench, Comparison *comparison);

/* Of the server's verdict on stored runs. */
bool report_add_stored(Report *report, const Bench *bench, const GPtrArray *runs, GError **error);

/* Of a command that gave no results. */
void report_add_failure(Report *report, const Bench *bench, const char *message);

/* Of an error, so that no earlier verdict is left standing in a comment. */
void report_add_error(Report *report, const char *message);

/* Of runs that could be held against nothing. */
void report_add_unjudged(Report *report, const Bench *bench, const GPtrArray *runs,
                         const char *reason);

/* delivery.c: the files alone; and those, the printed report and the comment. */
bool report_write_files(const Report *report, const GateOptions *options, GError **error);
bool report_deliver(const Report *report, const GateOptions *options, const Checkout *checkout,
                    GError **error);

/* comment.c: posts it on this job's pull request, or puts it in place of the last of that name. */
bool report_comment(const Ci *ci, const char *name, const char *markdown, GError **error);

#endif
