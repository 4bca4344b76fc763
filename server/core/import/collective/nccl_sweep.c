/* From the rows of one nccl-tests test to results: which collective, how many ranks, what failed.
 */
#include "nccl_tests.h"

#include <math.h>
#include <string.h>

/* Above about a thousand ranks, two decimals of GB/s no longer tell neighbouring counts apart. */
enum {
    DEDUCIBLE_RANKS_MAX = 1024
};

/* How each collective's rows look. */
typedef struct {
    const char *op;
    bool reduces;
    bool has_root;
    bool counts_per_rank; /* size is the whole buffer, and count one rank's share */
    bool checks_in_place;
} Signature;

static const Signature signatures[] = {
    {.op = "all_reduce", .reduces = true, .checks_in_place = true},
    {.op = "all_gather", .counts_per_rank = true, .checks_in_place = true},
    {.op = "reduce_scatter", .reduces = true, .counts_per_rank = true, .checks_in_place = true},
    {.op = "alltoall", .counts_per_rank = true},
    {.op = "broadcast", .has_root = true, .checks_in_place = true},
    {.op = "reduce", .reduces = true, .has_root = true, .checks_in_place = true},
    {.op = "sendrecv", .reduces = true},
    {.op = "gather", .has_root = true, .counts_per_rank = true, .checks_in_place = true},
    {.op = "scatter", .has_root = true, .counts_per_rank = true, .checks_in_place = true},
};

static const NcclRow *row_at(const NcclTest *test, guint position)
{
    return &g_array_index(test->rows, NcclRow, position);
}

/* The rank count where count is per rank, 1 where it is not, NAN where the row cannot tell. */
static double shares_in_buffer(const NcclRow *row)
{
    g_autofree char *dtype = dtype_canonical(row->type);
    double shares = row->size_bytes / (row->element_count * (double)dtype_size_bytes(dtype));
    return isfinite(shares) && shares == floor(shares) ? shares : NAN;
}

/* Until June 2020, all_gather and reduce_scatter had the bus factor folded into algbw. */
static bool has_folded_factor(const NcclRow *row, const NcclHalf *half)
{
    double shares = shares_in_buffer(row);
    double work = row->size_bytes / BYTES_PER_US_AT_1_GB_PER_S * (shares - 1) / shares;
    return shares > 1 && half->algorithm_gb_per_s.value == half->bus_gb_per_s.value &&
           printed_agree(half->time_us, half->algorithm_gb_per_s, work);
}

static bool bus_factor_fits(const NcclTest *test, const char *op, double ranks)
{
    double factor = collective_bus_factor(op, ranks);
    for (guint i = 0; i < test->rows->len; i++) {
        const NcclHalf *half = &row_at(test, i)->halves[OUT_OF_PLACE];
        double allowed = half->algorithm_gb_per_s.rounding * factor + half->bus_gb_per_s.rounding;
        if (half->is_present && !has_folded_factor(row_at(test, i), half) &&
            fabs(half->algorithm_gb_per_s.value * factor - half->bus_gb_per_s.value) >
                1.01 * allowed) {
            return false;
        }
    }
    return true;
}

static bool row_fits(const NcclRow *row, const Signature *signature, double ranks)
{
    const NcclHalf *halves = row->halves;
    bool shows_in_place_check = halves[IN_PLACE].is_present && !isnan(halves[OUT_OF_PLACE].check);
    double shares = shares_in_buffer(row);
    return signature->reduces == (row->redop[0] != '\0') &&
           signature->has_root == (row->root != NCCL_NO_ROOT) &&
           (isnan(shares) || ranks == 1 || signature->counts_per_rank == (shares > 1)) &&
           (!shows_in_place_check || signature->checks_in_place == !isnan(halves[IN_PLACE].check));
}

static bool test_fits(const NcclTest *test, const Signature *signature, double ranks)
{
    for (guint i = 0; i < test->rows->len; i++) {
        if (!row_fits(row_at(test, i), signature, ranks)) {
            return false;
        }
    }
    bool needs_ranks = isnan(collective_bus_factor(signature->op, ranks));
    return needs_ranks || bus_factor_fits(test, signature->op, ranks);
}

static const char *infer_op(const NcclTest *test, const Import *import, double ranks,
                            GError **error)
{
    g_autoptr(GPtrArray) fitting = g_ptr_array_new();
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++) {
        if (test_fits(test, &signatures[i], ranks)) {
            g_ptr_array_add(fitting, (char *)signatures[i].op);
            if (g_strcmp0(collective_named_in(import->options->file_name), signatures[i].op) == 0) {
                g_ptr_array_add(named, (char *)signatures[i].op);
            }
        }
    }
    if (fitting->len == 1 || named->len == 1) {
        return fitting->len == 1 ? fitting->pdata[0] : named->pdata[0];
    }
    g_autofree char *names = text_list_join(fitting, " or ");
    error_set(error, ERROR_INVALID_INPUT,
              "line %zu: the log does not say which collective it ran%s%s; name it with --set "
              "op=NAME (op=NAME in a query)",
              test->line_number, fitting->len > 0 ? ", and it could be " : "", names);
    return NULL;
}

/* NAN unless the rank list, the counts or the user say. */
static double stated_ranks(const NcclTest *test, const Import *import)
{
    for (guint i = 0; i < test->rows->len; i++) {
        if (shares_in_buffer(row_at(test, i)) > 1) {
            return shares_in_buffer(row_at(test, i));
        }
    }
    if (test->rank_count > 0) {
        return (double)test->rank_count;
    }
    return collective_ranks_setting(import);
}

/* all_reduce's bus factor gives the rank count away, where only one count fits every row. */
static double ranks_from_bus_factor(const NcclTest *test, const char *op)
{
    double found = NAN;
    for (int ranks = 1; ranks <= DEDUCIBLE_RANKS_MAX; ranks++) {
        if (bus_factor_fits(test, op, ranks)) {
            if (!isnan(found)) {
                return NAN;
            }
            found = ranks;
        }
    }
    return found;
}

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
    if (isnan(half->check)) {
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
    double work = row->size_bytes / BYTES_PER_US_AT_1_GB_PER_S;
    if (has_folded_factor(row, half)) {
        return half->time_us.value / 1e6;
    }
    return import_checked_time(import, row->line_number, half->time_us, half->algorithm_gb_per_s,
                               work) /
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
    return result;
}

/* A crash is charged to the row that it cut off, or else to the test as a whole. */
static void add_crash(const NcclTest *test, const Case *test_case, Run *run)
{
    const NcclRow *last = test->rows->len > 0 ? row_at(test, test->rows->len - 1) : NULL;
    const NcclRow *cut = last != NULL && !last->halves[IN_PLACE].is_present ? last : NULL;
    Placement placement = cut && cut->halves[OUT_OF_PLACE].is_present ? IN_PLACE : OUT_OF_PLACE;
    result_set_check(add_result(run, test_case, cut, placement), CHECK_FAILED,
                     test->failure ? test->failure : "the footer reports values out of bounds");
}

static void add_rows(const NcclTest *test, const Case *test_case, Run *run, Import *import)
{
    bool has_failed_row = false;
    for (guint i = 0; i < test->rows->len; i++) {
        const NcclRow *row = row_at(test, i);
        for (Placement placement = OUT_OF_PLACE; placement < PLACEMENT_COUNT; placement++) {
            const NcclHalf *half = &row->halves[placement];
            if (half->is_present) {
                Result *result = add_result(run, test_case, row, placement);
                result_add_sample(result, half_time_s(row, half, import));
                judge_half(row, half, fields_number(&test_case->params, "ranks"), result);
                has_failed_row = has_failed_row || result->check == CHECK_FAILED;
            }
        }
    }

    /* Wrong answers make nccl-tests print a failure after its footer too. */
    if (test->has_footer ? test->footer_says_failed && !has_failed_row : test->failure != NULL) {
        add_crash(test, test_case, run);
    } else if (test->has_banner && !test->has_footer) {
        import_warn(import, test->line_number, "this test has no footer, so it may be cut off");
    }
}

static Run *run_for_test(const NcclTest *test, Import *import)
{
    g_autoptr(Run) header = run_copy_header(test->header);
    if (header->nodes->len == 1) {
        header->node = g_ptr_array_steal_index(header->nodes, 0);
    }
    return import_run_like(import, header);
}

bool nccl_sweep_add(const NcclTest *test, Import *import, GError **error)
{
    if (test->rows->len == 0 && test->failure == NULL) {
        if (test->has_banner) {
            import_warn(import, test->line_number, "this test has no rows");
        }
        return true;
    }

    double ranks = stated_ranks(test, import);
    const char *op = test->op ? test->op : import_setting(import, "op");
    op = op != NULL ? op_canonical(op) : infer_op(test, import, ranks, error);
    if (op == NULL) {
        return false;
    }
    ranks = isnan(ranks) ? ranks_from_bus_factor(test, op) : ranks;

    g_auto(Case) test_case = case_new(op);
    text_replace(&test_case.metric, test->is_cpu_time ? "cpu_time" : METRIC_TIME);
    if (!isnan(ranks)) {
        fields_set_number(&test_case.params, "ranks", ranks);
        if (case_family(&test_case) == OP_COLLECTIVE && !bus_factor_fits(test, op, ranks)) {
            import_warn(import, test->line_number,
                        "busbw over algbw is not that of %s on %g ranks; check op and ranks", op,
                        ranks);
        }
    }
    add_rows(test, &test_case, run_for_test(test, import), import);
    return true;
}
