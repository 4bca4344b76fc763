#include "row_columns.h"

#include "gemmwatch/text.h"
#include "gemmwatch/workload.h"

#include <math.h>

static double rank_of(const CompareRow *row, G_GNUC_UNUSED SideKind side)
{
    return row->rank;
}

static char *label_of(const CompareRow *row, G_GNUC_UNUSED SideKind side)
{
    return g_strdup(row->label);
}

static char *case_of(const CompareRow *row, G_GNUC_UNUSED SideKind side)
{
    return case_describe(&row->subject);
}

static char *pass_of(const CompareRow *row, G_GNUC_UNUSED SideKind side)
{
    return g_strdup(fields_text(&row->subject.params, "pass"));
}

static double value_of(const CompareRow *row, SideKind side)
{
    return figure_has_value(row->figures[side]) ? row->figures[side]->value : NAN;
}

static double rate_of(const CompareRow *row, SideKind side)
{
    double tflops = figure_tflops(row->figures[side]);
    return isnan(tflops) ? figure_bus_bytes_per_s(row->figures[side]) : tflops;
}

static double speedup_of(const CompareRow *row, G_GNUC_UNUSED SideKind side)
{
    return row->speedup;
}

static double step_change_of(const CompareRow *row, G_GNUC_UNUSED SideKind side)
{
    return row->step != NULL ? row->step->change_s : NAN;
}

/* From the worst to the best. */
static double verdict_of(const CompareRow *row, G_GNUC_UNUSED SideKind side)
{
    return row_verdict(row) == VERDICT_FASTER ? VERDICT_COUNT : row_verdict(row);
}

/* The gravest first, and within one code the lowest speedup. */
static double code_of(const CompareRow *row, G_GNUC_UNUSED SideKind side)
{
    return row_reason(row) + (isnan(row->speedup) ? 0 : row->speedup / (1 + row->speedup));
}

static double bound_of(const CompareRow *row, G_GNUC_UNUSED SideKind side)
{
    return row->is_pair ? row->ruling.judgement.bound_worse : NAN;
}

static double per_peak_of(const CompareRow *row, G_GNUC_UNUSED SideKind side)
{
    return row_speedup_per_peak(row);
}

static double share_of(const CompareRow *row, SideKind side)
{
    return figure_share_of_roofline(row->figures[side]);
}

/* Only where there was a choice to make. */
static char *config_of(const CompareRow *row, SideKind side)
{
    const Figure *figure = row->figures[side];
    return figure != NULL && figure->config_count > 1 ? g_strdup(figure->config) : NULL;
}

static char *note_of(const CompareRow *row, SideKind side)
{
    const Figure *figure = row->figures[side];
    if (row->notes->len > 0) {
        return text_list_join(row->notes, "; ");
    }
    return figure == NULL ? NULL
                          : g_strdup(figure->impossible ? figure->impossible : figure->reason);
}

const RowColumn row_columns[] = {
    {"rank", rank_of, NULL, CANDIDATE, PASS_NONE},
    {"label", NULL, label_of, CANDIDATE, PASS_NONE},
    {"case", NULL, case_of, CANDIDATE, PASS_NONE},
    {"pass", NULL, pass_of, CANDIDATE, PASS_NONE},
    {"baseline", value_of, NULL, BASELINE, PASS_NONE},
    {"baseline_rate", rate_of, NULL, BASELINE, PASS_NONE},
    {"candidate", value_of, NULL, CANDIDATE, PASS_NONE},
    {"candidate_rate", rate_of, NULL, CANDIDATE, PASS_NONE},
    {"speedup", speedup_of, NULL, CANDIDATE, PASS_NONE},
    {"step", step_change_of, NULL, CANDIDATE, PASS_NONE},
    {"verdict", verdict_of, NULL, CANDIDATE, PASS_NONE},
    {"code", code_of, NULL, CANDIDATE, PASS_NONE},
    {"bound", bound_of, NULL, CANDIDATE, PASS_NONE},
    {"per_peak", per_peak_of, NULL, CANDIDATE, PASS_NONE},
    {"roofline", share_of, NULL, CANDIDATE, PASS_NONE},
    {"config", NULL, config_of, CANDIDATE, PASS_NONE},
    {"baseline_config", NULL, config_of, BASELINE, PASS_NONE},
    {"note", NULL, note_of, CANDIDATE, PASS_NONE},
    {"fwd", speedup_of, NULL, CANDIDATE, PASS_FWD},
    {"fwd_baseline", rate_of, NULL, BASELINE, PASS_FWD},
    {"fwd_candidate", rate_of, NULL, CANDIDATE, PASS_FWD},
    {"bwd", speedup_of, NULL, CANDIDATE, PASS_BWD},
    {"bwd_baseline", rate_of, NULL, BASELINE, PASS_BWD},
    {"bwd_candidate", rate_of, NULL, CANDIDATE, PASS_BWD},
    {0},
};
