/* RANSAC for a rigid motion, on the calling thread. */
#ifndef SIFTCU_CORE_SOLVING_SAMPLING_H
#define SIFTCU_CORE_SOLVING_SAMPLING_H

#include "core/serial.h"

#include "core/geometry/ransac.h"
#include "core/geometry/rigid.h"

enum { SIFTCU_RIGID_PARAMETERS = 12, SIFTCU_FIRST_RIGID_SAMPLES = 16, SIFTCU_MAX_RIGID_SAMPLES = 256 };

/* An adjustment follows, so a few samples without an outlier will do: this share of a fitter's. */
#define SIFTCU_RIGID_THRIFT 8

static inline int siftcu_pack_motions(siftcu_solution *solutions, const siftcu_rigid *motions, int count)
{
    _Static_assert(sizeof *solutions == sizeof *motions, "a solution holds a rigid motion");
    memcpy(solutions, motions, count * sizeof *motions);
    return count;
}

static inline siftcu_rigid siftcu_unpack_motion(const siftcu_hypothesis *hypothesis)
{
    const float *p = hypothesis->parameters;
    return (siftcu_rigid){{{p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8]}}, {p[9], p[10], p[11]}};
}

/* Single precision leaves a matrix not quite a rotation, which products of such would compound. */
static inline siftcu_mat3 siftcu_nearest_rotation(siftcu_mat3 matrix)
{
    const siftcu_mat3 inverse = siftcu_transpose_3x3(siftcu_mat3_invert(matrix));
    for (int i = 0; i < 9; i++)
        matrix.m[i] = (matrix.m[i] + inverse.m[i]) / 2;
    return matrix;
}

/* The threshold is on an angle. False if no sample has a solution. */
SIFTCU_INLINE bool siftcu_sample_motion(siftcu_rigid *motion, siftcu_estimator estimator, const void *data, int count,
                                        double threshold)
{
    siftcu_hypothesis hypotheses[SIFTCU_MAX_RIGID_SAMPLES];
    siftcu_ransac_state state = {.count = count};
    const siftcu_ransac ransac = {(float)threshold, SIFTCU_MAX_RIGID_SAMPLES, hypotheses, &state};
    for (int first = 0, end = SIFTCU_FIRST_RIGID_SAMPLES; first < end;) {
        siftcu_ransac_search(&ransac, estimator, data, first, end, siftcu_block_part());
        const int needed = siftcu_samples_needed(estimator.sample_size, siftcu_best_share(&ransac),
                                                 SIFTCU_RIGID_THRIFT * SIFTCU_MAX_RIGID_SAMPLES);
        first = end;
        end = siftcu_min(2 * end, needed / SIFTCU_RIGID_THRIFT);
    }
    if (!(siftcu_best_score(&ransac) > 0))
        return false;
    *motion = siftcu_unpack_motion(siftcu_best_hypothesis(&ransac));
    motion->rotation = siftcu_nearest_rotation(motion->rotation);
    return true;
}

#endif
