#include "strategy.h"

#include "../host.h"
#include "lockstep.h"

#include <cblas.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    CACHE_LINE_BYTES = 64,
    SHARE_MULTIPLE = 16, /* of rows or columns, so that no thread is left a partial register tile */
    THREAD_FLOP_MIN = 1 << 22, /* for less, waking a thread costs more than it saves */
};

/* Large enough that widening is a small share of the work, and small enough to stay in cache. */
static const BackendShape panels[] = {{1024, 1024, 512}, {512, 512, 256}, {2048, 2048, 1024}};

static const char *const split_names[] = {"library", "rows", "columns", "groups"};

/* OpenBLAS's threads would sit idle while bf16 is widened, so there ours share that work too. */
static Strategy usual_strategy(const BackendProblem *problem, int threads, bool widens)
{
    BackendShape total = {0};
    double flop = 0;
    for (size_t i = 0; i < problem->group_count; i++) {
        BackendShape shape = problem->shapes[i];
        total.m += shape.m;
        total.n += shape.n;
        flop += 2.0 * (double)shape.m * (double)shape.n * (double)shape.k;
    }
    bool is_shared = widens && threads > 1 && flop >= (double)threads * THREAD_FLOP_MIN;
    Split longer_side = total.m > total.n ? SPLIT_ROWS : SPLIT_COLUMNS;
    return (Strategy){is_shared ? longer_side : SPLIT_LIBRARY, threads,
                      widens ? panels[0] : (BackendShape){0}};
}

size_t strategy_list(const BackendProblem *problem, int threads,
                     Strategy strategies[STRATEGIES_MAX])
{
    bool widens = problem->dtype_bytes < sizeof(float);
    const struct {
        Split split;
        int threads;
        bool applies;
    } ways[] = {
        {SPLIT_LIBRARY, threads, true},
        {SPLIT_LIBRARY, threads / 2, threads >= 4},
        {SPLIT_LIBRARY, 1, threads > 1},
        {SPLIT_ROWS, threads, threads > 1},
        {SPLIT_COLUMNS, threads, threads > 1},
        {SPLIT_GROUPS, threads, threads > 1 && problem->group_count > 1},
    };
    Strategy usual = strategies[0] = usual_strategy(problem, threads, widens);
    size_t count = 1;
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        for (size_t j = 0; ways[i].applies && j < (widens ? COUNT_OF(panels) : 1); j++) {
            if (j > 0 || ways[i].split != usual.split || ways[i].threads != usual.threads) {
                strategies[count++] =
                    (Strategy){ways[i].split, ways[i].threads, j > 0 ? panels[j] : usual.panel};
            }
        }
    }
    return count;
}

void strategy_name(const Strategy *strategy, BackendCandidate *candidate)
{
    int length = snprintf(candidate->name, sizeof candidate->name, "split=%s threads=%d",
                          split_names[strategy->split], strategy->threads);
    if (strategy->panel.m > 0) {
        snprintf(candidate->name + length, sizeof candidate->name - (size_t)length,
                 " panel=%" PRId64 "x%" PRId64 "x%" PRId64, strategy->panel.m, strategy->panel.n,
                 strategy->panel.k);
    }
}

static int own_thread_count(const Strategy *strategy)
{
    return strategy->split == SPLIT_LIBRARY ? 1 : strategy->threads;
}

static size_t thread_workspace_bytes(const Strategy *strategy, const BackendProblem *problem)
{
    int64_t size_bytes = 0;
    for (size_t i = 0; strategy->panel.m > 0 && i < problem->group_count; i++) {
        size_bytes = larger(
            size_bytes, (int64_t)bf16_gemm_workspace_bytes(problem->shapes[i], strategy->panel));
    }
    return round_up((size_t)size_bytes, CACHE_LINE_BYTES);
}

size_t strategy_workspace_bytes(const Strategy *strategy, const BackendProblem *problem)
{
    return (size_t)own_thread_count(strategy) * thread_workspace_bytes(strategy, problem);
}

static Window share_of(const Strategy *strategy, BackendShape shape, int thread)
{
    Window window = {0, 0, shape.m, shape.n};
    if (strategy->split == SPLIT_ROWS || strategy->split == SPLIT_COLUMNS) {
        int64_t *start = strategy->split == SPLIT_ROWS ? &window.row : &window.column;
        int64_t *length = strategy->split == SPLIT_ROWS ? &window.rows : &window.columns;
        int64_t share = (int64_t)round_up(
            (size_t)((*length + strategy->threads - 1) / strategy->threads), SHARE_MULTIPLE);
        *start = smaller(*length, thread * share);
        *length = smaller(share, *length - *start);
    }
    return window;
}

typedef struct {
    const Calls *calls;
    size_t thread_workspace_bytes;
} Work;

static void compute_share(const void *context, int64_t call, int thread)
{
    const Work *work = context;
    const Calls *calls = work->calls;
    const Strategy *strategy = calls->strategy;
    size_t group_count = calls->problem->group_count;
    const Gemm *groups =
        &calls->sets[(calls->first_set + (size_t)call) % calls->problem->set_count * group_count];
    float *workspace = (float *)(calls->workspace + (size_t)thread * work->thread_workspace_bytes);
    size_t stride = strategy->split == SPLIT_GROUPS ? (size_t)strategy->threads : 1;
    for (size_t i = (size_t)thread % stride; i < group_count; i += stride) {
        Window window = share_of(strategy, groups[i].shape, thread);
        if (strategy->panel.m > 0) {
            bf16_gemm(&groups[i], window, strategy->panel, workspace);
        } else {
            fp32_gemm(&groups[i], window);
        }
    }
}

double strategy_run(const Calls *calls, int64_t count)
{
    int thread_count = own_thread_count(calls->strategy);
    openblas_set_num_threads(calls->strategy->threads / thread_count);
    Work work = {calls, thread_workspace_bytes(calls->strategy, calls->problem)};
    return lockstep_run(thread_count, count, compute_share, &work);
}
