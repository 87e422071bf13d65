/* Bundle adjustment: the poses, points and optics that make the reprojection errors least, under Cauchy's loss.
 *
 * It runs on the host, in doubles, for both back ends. Every sum has a fixed order, so the threads make no difference.
 */
#ifndef SIFTCU_CORE_SOLVING_BUNDLE_H
#define SIFTCU_CORE_SOLVING_BUNDLE_H

#include "core/heap.h"
#include "core/pool.h"
#include "core/solving/progress.h"
#include "core/solving/reprojection.h"

/* In standard deviations: the error at which an observation has half its weight. */
#define SIFTCU_CAUCHY_SCALE 1.2

/* On every diagonal, for what no observation speaks of, such as the shift of a camera that sees only the horizon. */
#define SIFTCU_LEAST_INFORMATION 1e-2

typedef struct siftcu_bundle_camera {
    siftcu_camera_pose pose;
    unsigned free; /* the SIFTCU_FREE_ terms of its pose */
} siftcu_bundle_camera;

typedef struct siftcu_bundle_point {
    siftcu_ray_point at;
    double expected, deviation; /* of its inverse depth, before any parallax is seen. The deviation is above 0 */
    double variance;            /* of that, given the cameras, as an adjustment leaves it */
    int first, end;             /* its observations, which are by camera, with none twice */
    int name;                   /* the caller's */
    bool is_placed;             /* if not, `at` is yet to be triangulated */
} siftcu_bundle_point;

typedef struct siftcu_bundle_observation {
    int camera;
    siftcu_measurement measured;
} siftcu_bundle_observation;

/* What is believed of the optics before any observation. */
typedef struct siftcu_optics_prior {
    siftcu_optics expected;
    double deviations[SIFTCU_TERMS]; /* above 0 for each term that is free */
} siftcu_optics_prior;

/* Start from zeros, with a pool or NULL. Cameras that share points should be near in their order. */
typedef struct siftcu_bundle {
    siftcu_pool *pool;
    siftcu_progress_meter *meter; /* or NULL. It is asked before each step whether to go on */
    siftcu_optics optics;
    unsigned free; /* the SIFTCU_FREE_ terms of the optics */
    siftcu_optics_prior prior;

    int camera_count, point_count, observation_count;
    siftcu_bundle_camera *cameras;
    siftcu_bundle_point *points;
    siftcu_bundle_observation *observations;

    /* As an adjustment leaves them. A deviation is 0 for a term that is not free. */
    double cost, deviations[SIFTCU_TERMS];

    siftcu_buffer arrays, workspace, factors;
} siftcu_bundle;

/* Sets the counts, and leaves the arrays to be filled. */
siftcu_status siftcu_bundle_resize(siftcu_bundle *bundle, int cameras, int points, int observations, siftcu_error *err);

/* Of the problem and its state, into a bundle that keeps its own buffers. */
siftcu_status siftcu_bundle_copy(siftcu_bundle *to, const siftcu_bundle *from, siftcu_error *err);

void siftcu_bundle_uninit(siftcu_bundle *bundle);

/* Levenberg-Marquardt, until a step gains less than `tolerance` of the cost. */
siftcu_status siftcu_adjust_bundle(siftcu_bundle *bundle, int most_steps, double tolerance, siftcu_error *err);

/* How far a free term of the optics is from what is expected, in standard deviations. */
double siftcu_optics_departure(const siftcu_bundle *bundle, int term);

SIFTCU_MATH double siftcu_observation_error(const siftcu_bundle *bundle, const siftcu_bundle_point *point, int index)
{
    const siftcu_bundle_observation *observation = &bundle->observations[index];
    return siftcu_reprojection_error(&bundle->optics, &bundle->cameras[observation->camera].pose, &point->at,
                                     observation->measured);
}

/* The cost of an observation: under 1 if the errors are only noise. */
static inline double siftcu_misfit_of(const siftcu_bundle *bundle)
{
    return bundle->cost / siftcu_max(bundle->observation_count, 1);
}

static inline bool siftcu_exceeds_noise(const siftcu_bundle *bundle)
{
    return siftcu_misfit_of(bundle) > 1;
}

/* Negative if the camera does not see it. */
static inline int siftcu_find_observation(const siftcu_bundle *bundle, const siftcu_bundle_point *point, int camera)
{
    for (int i = point->end - 1; i >= point->first; i--)
        if (bundle->observations[i].camera == camera)
            return i;
    return -1;
}

typedef struct siftcu_depth_prior {
    double information, downhill, cost;
} siftcu_depth_prior;

/* It has Cauchy's tails, since a rock may be a hundred times nearer than the view behind it. But nothing lies beyond
 * infinity, which is often all that keeps a long lens from being taken for a shorter one. */
SIFTCU_MATH siftcu_depth_prior siftcu_depth_prior_of(const siftcu_bundle_point *point)
{
    const double steepness = 50.0, variance = point->deviation * point->deviation;
    const double departure = point->at.inverse_depth - point->expected, beyond = fmin(point->at.inverse_depth, 0);
    const double information = 1 / (variance + departure * departure), wall = beyond < 0 ? steepness / variance : 0;
    return (siftcu_depth_prior){information + wall, -information * departure - wall * beyond,
                                log(1 + departure * departure / variance) + wall * beyond * beyond};
}

/* Of an error that is given in variances. */
SIFTCU_MATH double siftcu_cauchy_weight(double squared, double scale)
{
    return scale * scale / (scale * scale + squared);
}

/* Waking a thread takes as long as a few thousand observations do. */
static inline int siftcu_count_tasks(const siftcu_bundle *bundle)
{
    enum { OBSERVATIONS_PER_TASK = 1024, LEAST_TASKS = 6 };
    const int tasks = bundle->observation_count / OBSERVATIONS_PER_TASK;
    return tasks >= LEAST_TASKS ? tasks : 1;
}

/* Shares out items that together have all the observations. */
static inline void siftcu_share_out(const siftcu_bundle *bundle, siftcu_work *work, const void *job, int items)
{
    if (bundle->pool)
        siftcu_pool_run(bundle->pool, work, job, items, siftcu_max(items / siftcu_count_tasks(bundle), 1));
    else
        work(job, (siftcu_task){0, items, 0});
}

#endif
