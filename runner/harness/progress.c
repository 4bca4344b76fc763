#include "progress.h"

#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"
#include "gemmwatch/units.h"
#include "measure.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\x1b[K"

typedef struct {
    double work;  /* 0 if unknown */
    bool is_flop; /* or else bytes */
    bool is_done;
} Task;

/* Work and time are summed before dividing, so that the big cases, which take the time, set the
 * rate. */
typedef struct {
    double work;
    double time_s;
} Pace;

struct Progress {
    GArray *tasks;
    guint done_count;
    Pace paces[2]; /* by is_flop */
    double budget_s;
    double modelled_s; /* what sampling_duration_s makes of the cases that are done */
    gint64 start_us;
    bool is_terminal;
};

Progress *progress_new(const GArray *cases, double budget_s)
{
    Progress *progress = g_new0(Progress, 1);
    progress->tasks = g_array_new(FALSE, FALSE, sizeof(Task));
    for (guint i = 0; i < cases->len; i++) {
        const Case *subject = &g_array_index(cases, SuiteCase, i).subject;
        double work = fmax(case_flop(subject), fmax(fields_number(&subject->params, "bytes"), 0));
        g_array_append_val(progress->tasks, ((Task){work, !isnan(case_flop(subject)), false}));
    }
    progress->budget_s = budget_s;
    progress->start_us = g_get_monotonic_time();
    progress->is_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return progress;
}

void progress_free(Progress *progress)
{
    if (progress->is_terminal) {
        fputs(ERASE_LINE, stderr);
    }
    g_array_unref(progress->tasks);
    g_free(progress);
}

/* Scaled by how the model has fared so far, which takes in setting up and verifying. */
static double remaining_s(const Progress *progress)
{
    double modelled_s = 0;
    for (guint i = 0; i < progress->tasks->len; i++) {
        const Task *task = &g_array_index(progress->tasks, Task, i);
        const Pace *pace = &progress->paces[task->is_flop];
        if (!task->is_done) {
            modelled_s += sampling_duration_s(
                pace->work > 0 ? task->work * pace->time_s / pace->work : 0, progress->budget_s);
        }
    }
    double elapsed_s = (double)(g_get_monotonic_time() - progress->start_us) / G_USEC_PER_SEC;
    return modelled_s * (progress->modelled_s > 1 ? elapsed_s / progress->modelled_s : 1);
}

static char *describe_outcome(const Result *result)
{
    if (result->check == CHECK_FAILED || result->check == CHECK_SKIPPED) {
        return g_strdup_printf("%s (%s)", check_names[result->check], result->reason);
    }
    return unit_format_seconds(result_value(result));
}

/* A line that wrapped could not be erased. */
static void fit_to_terminal(char *line)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    while (size.ws_col > 1 && text_width(line) >= size.ws_col) {
        *g_utf8_prev_char(line + strlen(line)) = '\0';
    }
}

void progress_report(Progress *progress, guint position, const Result *result,
                     const GPtrArray *later)
{
    Task *task = &g_array_index(progress->tasks, Task, position);
    task->is_done = true;
    progress->done_count++;
    if (result->sample_count > 0) {
        progress->paces[task->is_flop].work += task->work;
        progress->paces[task->is_flop].time_s += result_value(result);
        progress->modelled_s += sampling_duration_s(result_value(result), progress->budget_s);
    }

    long left_s = lround(remaining_s(progress));
    g_autofree char *description = case_describe(&result->subject);
    g_autofree char *outcome = describe_outcome(result);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "[%u/%u, %ld:%02ld left] %s: %s", progress->done_count,
                    progress->tasks->len, left_s / 60, left_s % 60, description, outcome);
    bool stays = !progress->is_terminal || result->reason != NULL;
    for (guint i = 0; i < later->len; i++) {
        const Result *other = later->pdata[i];
        g_autofree char *other_outcome = describe_outcome(other);
        g_string_append_printf(text, ", %s %s", other->config, other_outcome);
        stays = stays || other->reason != NULL;
    }
    g_autofree char *line = text_printable(text->str);
    if (!stays) {
        fit_to_terminal(line);
    }
    fprintf(stderr, "%s%s%s", progress->is_terminal ? ERASE_LINE : "", line, stays ? "\n" : "");
}
