/* What the rows of one nccl-tests test give away: the unit, the collective and the rank count. */
#include "nccl_tests.h"

#include <math.h>

#define US_PER_MS 1e3

/* A test that failed before anything named its collective. */
#define UNNAMED_OP "collective"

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

typedef struct {
    double least;
    double most;
} Range;

static void narrow(Range *range, double least, double most)
{
    *range = (Range){fmax(range->least, least), fmin(range->most, most)};
}

static bool holds(Range range, double value)
{
    return value >= range.least && value <= range.most;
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
    if (half->algorithm_gb_per_s.value != half->bus_gb_per_s.value) {
        return false;
    }
    double shares = shares_in_buffer(row);
    double work = row->size_bytes / BYTES_PER_US_AT_1_GB_PER_S * (shares - 1) / shares;
    return shares > 1 && printed_agree(half->time_us, half->algorithm_gb_per_s, work);
}

double nccl_half_work(const NcclRow *row, const NcclHalf *half)
{
    return has_folded_factor(row, half) ? NAN : row->size_bytes / BYTES_PER_US_AT_1_GB_PER_S;
}

static NcclHalf from_milliseconds(NcclHalf half)
{
    half.time_us = (Printed){half.time_us.value * US_PER_MS, half.time_us.rounding * US_PER_MS};
    return half;
}

static bool rate_fits(const NcclRow *row, NcclHalf half)
{
    double work = nccl_half_work(row, &half);
    return half.is_present &&
           (isnan(work) || printed_agree(half.time_us, half.algorithm_gb_per_s, work));
}

/*
 * Before March 2019 times were milliseconds, and no line said so. The bandwidths show it. Where
 * they are too small to, the three decimals do, which no later version prints.
 */
void nccl_test_settle_unit(NcclTest *test)
{
    int lead_of_milliseconds = 0;
    bool has_three_decimals = false;
    for (guint i = 0; i < test->rows->len; i++) {
        const NcclRow *row = nccl_test_row(test, i);
        NcclHalf half = row->halves[OUT_OF_PLACE];
        lead_of_milliseconds += rate_fits(row, from_milliseconds(half)) - rate_fits(row, half);
        has_three_decimals |= holds((Range){4e-4, 6e-4}, half.time_us.rounding);
    }
    bool is_in_ms = lead_of_milliseconds == 0 ? has_three_decimals : lead_of_milliseconds > 0;
    for (guint i = 0; is_in_ms && i < test->rows->len; i++) {
        NcclHalf *halves = nccl_test_row(test, i)->halves;
        halves[OUT_OF_PLACE] = from_milliseconds(halves[OUT_OF_PLACE]);
        halves[IN_PLACE] = from_milliseconds(halves[IN_PLACE]);
    }
}

/* What busbw over algbw can be, given their rounding. */
static Range bus_factors(const NcclTest *test)
{
    Range factors = {0, INFINITY};
    for (guint i = 0; i < test->rows->len * PLACEMENT_COUNT; i++) {
        const NcclRow *row = nccl_test_row(test, i / PLACEMENT_COUNT);
        const NcclHalf *half = &row->halves[i % PLACEMENT_COUNT];
        Printed bus = half->bus_gb_per_s;
        Printed algorithm = half->algorithm_gb_per_s;
        if (half->is_present && !has_folded_factor(row, half)) {
            narrow(&factors,
                   (bus.value - 1.01 * bus.rounding) / (algorithm.value + algorithm.rounding),
                   (bus.value + 1.01 * bus.rounding) /
                       fmax(algorithm.value - algorithm.rounding, 0));
        }
    }
    return factors;
}

/* A paste may leave Rank lines out, so they prove only that there were so many at least. */
static Range possible_ranks(const NcclTest *test, const char *op)
{
    Range ranks = {fmax((double)test->listed_ranks, 1), INFINITY};
    g_auto(Case) subject = case_new(op);
    if (!case_is_collective(&subject)) {
        return ranks;
    }
    for (guint i = 0; i < test->rows->len; i++) {
        double shares = shares_in_buffer(nccl_test_row(test, i));
        if (shares > 1) {
            narrow(&ranks, shares, shares);
        }
    }

    /* The factor is 1 on any number of ranks, or else limit * (ranks - 1) / ranks. */
    Range factors = bus_factors(test);
    double limit = 2 * collective_bus_factor(op, 2);
    if (collective_bus_factor(op, 1) == 1) {
        narrow(&ranks, 1, holds(factors, 1) ? INFINITY : 0);
    } else {
        narrow(&ranks, ceil(limit / fmax(limit - factors.least, 0)),
               factors.least < limit ? floor(limit / fmax(limit - factors.most, 0)) : 0);
    }
    return ranks;
}

static bool test_fits(const NcclTest *test, const Signature *signature)
{
    Range ranks = possible_ranks(test, signature->op);
    bool fits = ranks.least <= ranks.most;
    bool is_alone = ranks.least == 1 && (ranks.most == 1 || test->listed_ranks == 1);
    for (guint i = 0; fits && i < test->rows->len; i++) {
        const NcclRow *row = nccl_test_row(test, i);
        const NcclHalf *halves = row->halves;
        bool shows_check = halves[IN_PLACE].is_present && halves[OUT_OF_PLACE].is_present &&
                           !isnan(halves[OUT_OF_PLACE].check) && !row->has_blank_redop;
        double shares = shares_in_buffer(row);
        fits = (!row->has_blank_redop || !signature->checks_in_place) &&
               signature->reduces == (row->redop[0] != '\0') &&
               signature->has_root == (row->root != NCCL_NO_ROOT) &&
               (isnan(shares) || is_alone || signature->counts_per_rank == (shares > 1)) &&
               (!shows_check || signature->checks_in_place == !isnan(halves[IN_PLACE].check));
    }
    return fits;
}

const char *nccl_test_op(const NcclTest *test, const Import *import, GError **error)
{
    const char *stated = test->op != NULL ? test->op : import_setting(import, "op");
    if (stated != NULL) {
        return op_canonical(stated);
    }
    const char *hint = test->launch.op;
    hint = hint != NULL ? hint : collective_named_in(import->options->file_name);
    if (test->rows->len == 0) {
        return hint != NULL ? hint : UNNAMED_OP;
    }
    g_autoptr(GPtrArray) fitting = g_ptr_array_new();
    bool knows_hint = false;
    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++) {
        knows_hint = knows_hint || g_strcmp0(hint, signatures[i].op) == 0;
        if (test_fits(test, &signatures[i])) {
            g_ptr_array_add(fitting, (char *)signatures[i].op);
        }
    }
    if (hint != NULL &&
        (knows_hint ? text_list_contains(fitting, hint) : hint == test->launch.op)) {
        return hint;
    }
    if (fitting->len == 1 && test->launch.op == NULL) {
        return fitting->pdata[0];
    }
    g_autofree char *names = text_list_join(fitting, " or ");
    g_autofree char *option = import_option(import->options, "op", "NAME");
    error_set(error, ERROR_INVALID_INPUT,
              "line %zu: the log does not say which collective it ran%s%s; name it with %s",
              test->launch.line_number, fitting->len > 0 ? ", and it could be " : "", names,
              option);
    return NULL;
}

/* The last Rank line and the command line each give a count, and must not differ. */
static double stated_ranks(const NcclTest *test, Range possible)
{
    double listed = test->is_list_open ? 0 : (double)test->listed_ranks;
    double launched = test->launch.process_count * test->ranks_per_process;
    if (holds(possible, listed)) {
        return holds(possible, launched) && launched != listed ? NAN : listed;
    }
    return holds(possible, launched) ? launched : NAN;
}

bool nccl_test_ranks(const NcclTest *test, const char *op, const Import *import, double *ranks,
                     GError **error)
{
    size_t line_number = test->launch.line_number;
    Range possible = possible_ranks(test, op);
    if (possible.least > possible.most) {
        return error_invalid(
            error,
            "line %zu: the counts, the bandwidths and the Rank lines fit %s on no "
            "one number of ranks; if the rows are of several tests, split the file",
            line_number, op);
    }
    if (possible.least == possible.most) {
        *ranks = possible.least;
        return true;
    }
    double setting = collective_ranks_setting(import);
    *ranks = isnan(setting) ? stated_ranks(test, possible) : setting;
    bool may_be_absent = isnan(setting) && (test->listed_ranks == 0 || test->rows->len == 0);
    if (holds(possible, *ranks) || may_be_absent) {
        return true;
    }
    g_autofree char *option = import_option(import->options, "ranks", "N");
    g_autofree char *most =
        isinf(possible.most) ? g_strdup("or more") : g_strdup_printf("to %.0f", possible.most);
    return error_invalid(error,
                         "line %zu: the log shows only that %s ran on %.0f %s ranks; give their "
                         "number with %s",
                         line_number, op, possible.least, most, option);
}
