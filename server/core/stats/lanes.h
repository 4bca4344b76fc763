/* A point's loss at four levels at a time, which is most of the cost of judging a run. */
#ifndef CORE_STATS_LANES_H
#define CORE_STATS_LANES_H

#include <stdbool.h>

/* Keeps products of losses far from overflow; by then the point is an outlier to any level. */
#define LOSS_FACTOR_MAX 1e12

enum {
    LANE_COUNT = 4
};

/* Never passed by value, for which the ABI with AVX differs from the one without. */
typedef double Lanes __attribute__((vector_size(LANE_COUNT * sizeof(double)), aligned(8)));

#ifdef __x86_64__
#define WIDEST_LANES __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_LANES
#endif

#define CHOOSE(mask, chosen, other)                                                                \
    ((Lanes)(((mask) & (__typeof__(mask))(chosen)) | (~(mask) & (__typeof__(mask))(other))))

/* Student's t, as a factor: exp(loss). It is squared for three degrees of freedom. */
__attribute__((always_inline)) static inline void
distances_to_losses(Lanes *lanes, double inverse_width, bool is_squared)
{
    const Lanes most = (Lanes){0} + LOSS_FACTOR_MAX;
    Lanes loss = 1 + *lanes * *lanes * inverse_width;
    loss = is_squared ? loss * loss : loss;
    *lanes = CHOOSE(loss < most, loss, most);
}

#endif
