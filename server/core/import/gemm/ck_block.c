#include "ck_block.h"

#include "problem.h"

#include <stdio.h>

#define WRONG_ANSWER "CK's verification found a wrong answer"

static void timing_clear(gpointer data)
{
    g_free(((CkTiming *)data)->kernel);
}

CkBlock ck_block_new(void)
{
    CkBlock block = {.shapes = g_array_new(FALSE, FALSE, sizeof(GemmShape)),
                     .pass = PASS_NONE,
                     .verdict = CHECK_UNCHECKED,
                     .timings = g_array_new(FALSE, FALSE, sizeof(CkTiming))};
    g_array_set_clear_func(block.timings, timing_clear);
    return block;
}

void ck_block_clear(CkBlock *block)
{
    g_array_unref(block->shapes);
    g_free(block->dtype);
    g_free(block->b_dtype);
    g_free(block->out_dtype);
    g_free(block->tile);
    g_free(block->judged_kernel);
    g_free(block->crash);
    g_array_unref(block->timings);
}

static const CkTiming *timing_at(const CkBlock *block, guint position)
{
    return &g_array_index(block->timings, CkTiming, position);
}

static Case block_case(const CkBlock *block, const CkHeadings *headings)
{
    GemmProblem problem = {.shape = g_array_index(block->shapes, GemmShape, 0),
                           .layout = {block->layout[0], block->layout[1]},
                           .output_is_column_major = block->output_is_column_major,
                           .batch = block->batch,
                           .a_type = block->dtype,
                           .b_type = block->b_dtype,
                           .out_type = block->out_dtype};
    Case subject = gemm_problem_case(&problem);
    if (block->is_grouped) {
        gemm_set_groups(&subject, block->shapes, block->output_is_column_major);
    }
    if (block->is_grouped && headings->groups > 0) {
        fields_set_number(&subject.params, "groups", (double)headings->groups);
    }
    if (block->pass != PASS_NONE) {
        fields_remove(&subject.params, "layout");
        fields_set_text(&subject.params, "pass", pass_name(block->pass));
    }
    return subject;
}

/* Unless the user gives the shape, the work done is all that tells such problems apart. */
static Case shapeless_case(const CkTiming *timing, Import *import)
{
    const char *op = import_setting(import, "op");
    if (import_setting(import, "m") != NULL || import_setting(import, "shapes") != NULL) {
        g_autoptr(Result) stated = result_new(case_new(op != NULL ? op : "gemm"));
        bool is_sound = settings_apply_to_result(&import->options->settings, stated, NULL, NULL) &&
                        case_normalise(&stated->subject, NULL);

        /* A bad setting is reported when the settings are applied to the run. */
        return is_sound ? case_copy(&stated->subject) : case_new(stated->subject.op);
    }
    g_autofree char *option = import_option(import->options, "m", "M");
    import_warn(import, timing->line_number,
                "no line gives its shape, so it is known only by its work; give a GEMM's with %s, "
                "and n and k likewise",
                option);
    char gflop[NUMBER_TEXT_BYTES];
    snprintf(gflop, sizeof gflop, "%.3g", timing->time_ms.value * timing->tflops.value);
    Case subject = case_new(op != NULL ? op : "ck_kernel");
    fields_set_number(&subject.params, "gflop", g_ascii_strtod(gflop, NULL));
    return subject;
}

/*
 * Some programs verify a kernel before its Perf line and some after. A complaint at either end of
 * the block shows which; without one, both neighbours are in doubt.
 */
static const char *complaint_about(const CkBlock *block, guint position)
{
    bool verifies_first = timing_at(block, 0)->follows_complaint;
    bool verifies_last = block->ends_with_complaint;
    bool is_before = timing_at(block, position)->follows_complaint;
    bool is_after = position + 1 < block->timings->len
                        ? timing_at(block, position + 1)->follows_complaint
                        : verifies_last;
    if (verifies_first != verifies_last || block->timings->len == 1) {
        bool is_blamed = (verifies_first && is_before) || (verifies_last && is_after);
        return is_blamed ? WRONG_ANSWER : NULL;
    }
    return is_before || is_after ? "CK's verification failed for this kernel or its neighbour"
                                 : NULL;
}

static bool blames_a_kernel(const CkBlock *block)
{
    for (guint i = 0; i < block->timings->len; i++) {
        if (timing_at(block, i)->verdict == CHECK_FAILED ||
            timing_at(block, i)->follows_complaint) {
            return true;
        }
    }
    return block->ends_with_complaint;
}

/* A verdict that names the kernel outweighs error text, which is on another stream. */
static void judge(const CkBlock *block, guint position, bool fails_as_a_whole, Result *result)
{
    Check verdict = timing_at(block, position)->verdict;
    const char *complaint = verdict == CHECK_UNCHECKED ? complaint_about(block, position) : NULL;
    if (verdict == CHECK_FAILED || fails_as_a_whole || complaint != NULL) {
        result_set_check(result, CHECK_FAILED, complaint != NULL ? complaint : WRONG_ANSWER);
    } else if (verdict == CHECK_PASSED || block->verdict == CHECK_PASSED) {
        result_set_check(result, CHECK_PASSED, NULL);
    }
}

/* What went wrong that no timing can be charged with, or NULL. */
static const char *untimed_failure(const CkBlock *block, bool has_shape)
{
    if (block->crash != NULL) {
        return block->crash;
    }
    if (block->judged_kernel != NULL && block->judged_verdict == CHECK_FAILED) {
        return WRONG_ANSWER;
    }
    if (block->timings->len > 0) {
        return NULL;
    }
    if (has_shape) {
        return "the log announces this problem but has no timing for it";
    }
    return block->ends_with_complaint || block->verdict == CHECK_FAILED ? WRONG_ANSWER : NULL;
}

static Result *add_result(const CkBlock *block, const CkHeadings *headings, const Case *subject,
                          const char *kernel, Run *run)
{
    Result *result = import_add_result(run, case_copy(subject));
    result->label = g_strdup(headings->label);
    result->config = name_copy(headings->groups > 0 ? headings->config : kernel);
    if (block->tile != NULL) {
        fields_set_text(&result->tags, "tile", block->tile);
    }
    return result;
}

/* A shape from other lines that the rate does not fit is some other timing's. */
static double checked_time_s(const CkBlock *block, const CkTiming *timing, const Case *subject,
                             Import *import)
{
    double work = case_flop(subject) / FLOP_PER_TFLOPS_MS;
    if (isnan(work) || block->is_stated_with_timing ||
        printed_agree(timing->time_ms, timing->tflops, work)) {
        return import_checked_time(import, timing->line_number, timing->time_ms, timing->tflops,
                                   work) /
               1e3;
    }
    g_autofree char *description = case_describe(subject);
    import_warn(import, timing->line_number, "skipped: %g TFlops in %g ms is not the work of %s",
                timing->tflops.value, timing->time_ms.value, description);
    return NAN;
}

static bool has_whole_shapes(const CkBlock *block)
{
    for (guint i = 0; i < block->shapes->len; i++) {
        if (g_array_index(block->shapes, GemmShape, i).n < 0) {
            return false;
        }
    }
    const GemmShape *first = (const GemmShape *)block->shapes->data;
    return block->shapes->len > 0 &&
           (block->is_grouped || MIN(first->m, MIN(first->n, first->k)) > 0);
}

void ck_block_add_results(const CkBlock *block, const CkHeadings *headings, Run *run,
                          Import *import)
{
    bool has_shape = has_whole_shapes(block);
    g_auto(Case) stated = has_shape ? block_case(block, headings) : case_new("ck_kernel");
    if (untimed_failure(block, has_shape) != NULL) {
        if (!has_shape && import_setting(import, "op") != NULL) {
            name_replace(&stated.op, import_setting(import, "op"));
        }
        import_set_check(add_result(block, headings, &stated, block->judged_kernel, run),
                         CHECK_FAILED, untimed_failure(block, has_shape));
    }
    bool fails_as_a_whole = block->verdict == CHECK_FAILED && !blames_a_kernel(block);
    for (guint i = 0; i < block->timings->len; i++) {
        const CkTiming *timing = timing_at(block, i);
        g_auto(Case) subject = has_shape ? case_copy(&stated) : shapeless_case(timing, import);
        double time_s = checked_time_s(block, timing, &subject, import);
        if (isnan(time_s)) {
            continue;
        }
        Result *result = add_result(block, headings, &subject, timing->kernel, run);
        result_add_sample(result, time_s);
        judge(block, i, fails_as_a_whole, result);
    }
}
