#include "gemmwatch/lines.h"

#include <glib.h>
#include <math.h>

/* Lines that miss no point by more than this need no further one. */
#define GOOD_FIT_ERROR 0.04

/*
 * The F ratio by which more lines must beat fewer. Searching for the cuts lets noise reach a high
 * one, so leaving a single line takes more than adding to a course that is known to bend.
 */
#define FIRST_BEND_F_RATIO 9
#define FURTHER_BEND_F_RATIO 3

enum {
    LINES_MAX = 5,
    NUMBERS_PER_LINE = 3, /* its slope, its intercept and where it starts */
    CUT_STEPS = 32,
    BLOCKS_MAX = 2 * CUT_STEPS + 2,
};

/* Weighted, and kept about the means, since sums of squares of byte counts would lose digits. */
typedef struct {
    double weight;
    double mean_x;
    double mean_y;
    double xx;
    double xy;
    double yy;
    size_t count;
    double first_x;
    double last_x;
} Moments;

static Moments moments_of(Point point, double weight)
{
    return (Moments){weight, point.x, point.y, .count = 1, .first_x = point.x, .last_x = point.x};
}

static void moments_append(Moments *moments, Moments next)
{
    double dx = next.mean_x - moments->mean_x;
    double dy = next.mean_y - moments->mean_y;
    double share = next.weight / (moments->weight + next.weight);
    double cross_weight = share * moments->weight;
    moments->weight += next.weight;
    moments->mean_x += dx * share;
    moments->mean_y += dy * share;
    moments->xx += next.xx + cross_weight * dx * dx;
    moments->xy += next.xy + cross_weight * dx * dy;
    moments->yy += next.yy + cross_weight * dy * dy;
    moments->first_x = moments->count > 0 ? moments->first_x : next.first_x;
    moments->last_x = next.last_x;
    moments->count += next.count;
}

static Line line_with_slope(const Moments *moments, double slope)
{
    return (Line){moments->mean_y - slope * moments->mean_x, slope, moments->first_x,
                  moments->last_x};
}

static Line level_line(const Moments *moments)
{
    return line_with_slope(moments, 0);
}

static Line line_without_negatives(const Moments *moments)
{
    Line line = line_with_slope(moments, fmax(0, moments->xy / moments->xx));
    if (line.intercept < 0) {
        double weighted_x = moments->weight * moments->mean_x;
        line.intercept = 0;
        line.slope = (moments->xy + weighted_x * moments->mean_y) /
                     (moments->xx + weighted_x * moments->mean_x);
    }
    return line;
}

static double squared_error(const Moments *moments, const Line *line)
{
    double offset = line_at(line, moments->mean_x) - moments->mean_y;
    return fmax(0, moments->yy - line->slope * (2 * moments->xy - line->slope * moments->xx) +
                       moments->weight * offset * offset);
}

Segments segments_fit_ordinary(const Point *points, size_t count)
{
    Moments moments = {0};
    for (size_t i = 0; i < count; i++) {
        moments_append(&moments, moments_of(points[i], 1));
    }
    return (Segments){{line_with_slope(&moments, moments.xy / moments.xx)}, 1, NAN};
}

typedef struct {
    bool is_relative;
    size_t least_points;
    size_t most_lines;
    Line (*fit)(const Moments *moments);
} Model;

/*
 * Lines start only where blocks do, so that the search takes no longer for thousands of points.
 * Blocks are narrow both in points and in the logarithm of x.
 */
static size_t gather_blocks(const Point *points, size_t count, const Model *model, Moments *blocks)
{
    double widest = pow(points[count - 1].x / points[0].x, 1.0 / CUT_STEPS);
    size_t last = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_full = blocks[last].count * CUT_STEPS >= count ||
                       (i > 0 && points[i].x > widest * blocks[last].first_x);
        last += is_full && last + 1 < BLOCKS_MAX;
        double weight = model->is_relative ? 1 / (points[i].y * points[i].y) : 1;
        moments_append(&blocks[last], moments_of(points[i], weight));
    }
    return last + 1;
}

/* Sets `best[k]` to the best k + 1 lines, by dynamic programming. Gives how many there are. */
static size_t partition(const Point *points, size_t count, const Model *model, Segments *best)
{
    Moments blocks[BLOCKS_MAX] = {0};
    size_t block_count = gather_blocks(points, count, model, blocks);

    /* The best k lines through the blocks before `end` are at [end][k]. */
    size_t width = model->most_lines + 1;
    g_autofree Segments *table = g_new0(Segments, (block_count + 1) * width);
    for (size_t start = 0; start < block_count; start++) {
        Moments moments = {0};
        for (size_t end = start + 1; end <= block_count; end++) {
            moments_append(&moments, blocks[end - 1]);
            Line line = model->fit(&moments);
            double error = squared_error(&moments, &line);
            for (size_t k = 0; k < model->most_lines && moments.count >= model->least_points; k++) {
                const Segments *head = &table[start * width + k];
                Segments *whole = &table[end * width + k + 1];
                if (head->count == k && (k > 0 || start == 0) &&
                    (whole->count == 0 || head->squared_error + error < whole->squared_error)) {
                    *whole = *head;
                    whole->lines[whole->count++] = line;
                    whole->squared_error += error;
                }
            }
        }
    }
    size_t found = 0;
    for (; found < model->most_lines && table[block_count * width + found + 1].count > 0; found++) {
        best[found] = table[block_count * width + found + 1];
    }
    return found;
}

static double worst_error(const Segments *segments, const Point *points, size_t count)
{
    double worst = 0;
    for (size_t i = 0; i < count; i++) {
        worst = fmax(worst, fabs(segments_at(segments, points[i].x) / points[i].y - 1));
    }
    return worst;
}

static bool is_borne_out(const Segments *more, const Segments *fewer, size_t count)
{
    double added = (double)(NUMBERS_PER_LINE * (more->count - fewer->count));
    double freedom = (double)(count + 1 - NUMBERS_PER_LINE * more->count);
    double least_ratio = fewer->count == 1 ? FIRST_BEND_F_RATIO : FURTHER_BEND_F_RATIO;

    /* With little freedom left, the error that remains may be small by chance. */
    least_ratio *= 1 + pow(NUMBERS_PER_LINE / freedom, 2);
    return (fewer->squared_error - more->squared_error) / added >
           least_ratio * more->squared_error / freedom;
}

Segments segments_fit_relative(const Point *points, size_t count)
{
    Segments best[SEGMENTS_MAX] = {0};
    Model model = {true, LINE_MIN_POINTS, LINES_MAX, line_without_negatives};
    size_t found = partition(points, count, &model, best);
    const Segments *chosen = &best[0];
    for (size_t k = 1; k < found && worst_error(chosen, points, count) > GOOD_FIT_ERROR; k++) {
        chosen = is_borne_out(&best[k], chosen, count) ? &best[k] : chosen;
    }
    return *chosen;
}

Segments segments_fit_levels(const Point *points, size_t count, double penalty)
{
    Segments best[SEGMENTS_MAX] = {0};
    size_t found = partition(points, count, &(Model){false, 1, SEGMENTS_MAX, level_line}, best);
    const Segments *chosen = &best[0];
    for (size_t k = 1; k < found; k++) {
        double saved = chosen->squared_error - best[k].squared_error;
        chosen = saved > penalty * (double)(best[k].count - chosen->count) ? &best[k] : chosen;
    }
    return *chosen;
}

double line_at(const Line *line, double x)
{
    return line->intercept + line->slope * x;
}

double segments_at(const Segments *segments, double x)
{
    const Line *line = segments->lines;
    while (line + 1 < segments->lines + segments->count && x > line->last_x) {
        const Line *next = line + 1;
        if (x < next->first_x) {
            double share = (x - line->last_x) / (next->first_x - line->last_x);
            return (1 - share) * line_at(line, line->last_x) + share * line_at(next, next->first_x);
        }
        line = next;
    }
    return line_at(line, x);
}
