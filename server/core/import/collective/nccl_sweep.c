/* From the rows of one nccl-tests test to results and failures. */
#include "nccl_tests.h"

#include <math.h>

static double deviation_limit(const char *type, double ranks)
{
    g_autofree char *dtype = dtype_canonical(type);
    double per_rank = 0;
    if (g_str_equal(dtype, "fp64")) {
        per_rank = 1e-12;
    } else if (g_str_equal(dtype, "fp32")) {
        per_rank = 1e-5;
    } else if (dtype_size_bytes(dtype) == 2) {
        per_rank = 1e-2;
    }
    return per_rank * fmax(ranks - 1, 1);
}

static void judge_half(const NcclRow *row, const NcclHalf *half, double ranks, Result *result)
{
    /* There is no alltoall in place, yet old versions print its error, and do not count it. */
    if (isnan(half->check) || (half->check_is_deviation && half == &row->halves[IN_PLACE] &&
                               g_str_equal(result->subject.op, "alltoall"))) {
        return;
    }
    if (half->check <= (half->check_is_deviation ? deviation_limit(row->type, ranks) : 0)) {
        result_set_check(result, CHECK_PASSED, NULL);
        return;
    }
    g_autofree char *reason = half->check_is_deviation
                                  ? g_strdup_printf("an element was off by %g", half->check)
                                  : g_strdup_printf("%g elements were wrong", half->check);
    result_set_check(result, CHECK_FAILED, reason);
}

/* A time too wide for its column is printed as 1.8e+07, and then the bandwidth has more digits. */
static double half_time_s(const NcclRow *row, const NcclHalf *half, Import *import)
{
    return import_checked_time(import, row->line_number, half->time_us, half->algorithm_gb_per_s,
                               nccl_half_work(row, half)) /
           1e6;
}

static Result *add_result(Run *run, const Case *test_case, const NcclRow *row, Placement placement)
{
    Result *result = import_add_result(run, case_copy(test_case));
    if (row == NULL) {
        return result;
    }
    Fields *params = &result->subject.params;
    fields_set_number(params, "bytes", row->size_bytes);
    fields_set_text(params, "dtype", row->type);
    fields_set_bool(params, "in_place", placement == IN_PLACE);
    if (row->redop[0] != '\0') {
        fields_set_text(params, "redop", row->redop);
    }
    if (row->root != NCCL_NO_ROOT) {
        fields_set_number(params, "root", (double)row->root);
    }
    if (row->algorithm[0] != '\0') {
        fields_set_text(&result->tags, TAG_ALGORITHM, row->algorithm);
    }
    return result;
}

static const NcclRow *unfinished_row(const NcclTest *test)
{
    const NcclRow *last = test->rows->len > 0 ? nccl_test_row(test, test->rows->len - 1) : NULL;
    return last != NULL && !test->has_footer && !last->halves[IN_PLACE].is_present ? last : NULL;
}

/* Output is written a line at a time, so a test that hangs leaves only whole rows. */
static bool stops_early(const NcclTest *test)
{
    double last_bytes = nccl_test_row(test, test->rows->len - 1)->size_bytes;
    double next_bytes = fmax(last_bytes * test->step_factor, last_bytes + test->step_bytes);
    return !test->has_footer && test->rank_line_count > 0 && next_bytes > last_bytes &&
           next_bytes <= test->max_bytes;
}

/* A test that hangs, or is killed, leaves no message. NULL if nothing went wrong. */
static const char *failure_of(const NcclTest *test)
{
    if (test->failure != NULL) {
        return test->failure;
    }
    if (test->footer_says_failed) {
        return "the footer reports values out of bounds";
    }
    if (test->rows->len == 0) {
        return test->has_footer ? NULL : "the test ends before its first row";
    }
    if (test->has_banner && unfinished_row(test)) {
        return "the test ends within this row";
    }
    return stops_early(test) ? "the test ends before its largest size" : NULL;
}

/* A crash is charged to the row that it cut off, or else to the test as a whole. */
static void add_crash(const NcclTest *test, const Case *test_case, Run *run)
{
    const NcclRow *cut = unfinished_row(test);
    Placement placement = cut && cut->halves[OUT_OF_PLACE].is_present ? IN_PLACE : OUT_OF_PLACE;
    result_set_check(add_result(run, test_case, cut, placement), CHECK_FAILED, failure_of(test));
}

static void add_rows(const NcclTest *test, const Case *test_case, Run *run, Launches *launches,
                     Import *import)
{
    bool has_failed_row = false;
    for (guint i = 0; i < test->rows->len; i++) {
        const NcclRow *row = nccl_test_row(test, i);
        for (Placement placement = OUT_OF_PLACE; placement < PLACEMENT_COUNT; placement++) {
            const NcclHalf *half = &row->halves[placement];
            if (half->is_present) {
                Result *result = add_result(run, test_case, row, placement);
                result_add_sample(result, half_time_s(row, half, import));
                judge_half(row, half, fields_number(&test_case->params, "ranks"), result);
                launches_add_result(launches, &test->launch, run, result);
                has_failed_row = has_failed_row || result->check == CHECK_FAILED;
            }
        }
    }

    /* Wrong answers make nccl-tests print a failure after its footer too. */
    if (failure_of(test) != NULL && !(test->has_footer && has_failed_row)) {
        add_crash(test, test_case, run);
    } else if (test->has_banner && !test->has_footer) {
        import_warn(import, test->launch.line_number,
                    "this test has no footer, so it may be cut off");
    }
}

/* One host in a list that is not whole may be one of many. */
static Run *run_for_test(const NcclTest *test, double ranks, Import *import)
{
    g_autoptr(Run) header = run_copy_header(test->header);
    if (header->nodes->len == 1 && (double)test->rank_line_count >= ranks) {
        header->node = g_ptr_array_steal_index(header->nodes, 0);
    }
    return import_run_like(import, header);
}

bool nccl_sweep_add(const NcclTest *test, Launches *launches, Import *import, GError **error)
{
    if (test->rows->len == 0 && failure_of(test) == NULL) {
        import_warn(import, test->launch.line_number, "this test has no rows");
        return true;
    }
    double ranks = NAN;
    const char *op = nccl_test_op(test, import, error);
    if (op == NULL || !nccl_test_ranks(test, op, import, &ranks, error)) {
        return false;
    }
    g_auto(Case) test_case = case_new(op);
    name_replace(&test_case.metric, test->is_cpu_time ? "cpu_time" : METRIC_TIME);
    if (!isnan(ranks)) {
        fields_set_number(&test_case.params, "ranks", ranks);
    }
    add_rows(test, &test_case, run_for_test(test, ranks, import), launches, import);
    return true;
}
