#include "core/solving/bundle.h"

#include "core/arena.h"
#include "core/solving/normal_equations.h"
#include "core/solving/triangulation.h"

#include <stdlib.h>

/* Shares of the diagonal. A long path bends at little cost, so only a small damping lets it. The least is just above
 * the rounding of the terms. */
#define FIRST_DAMPING 1e-6
#define LEAST_DAMPING 1e-8
#define DAMPING_AFTER_SUCCESS 0.1
#define DAMPING_AFTER_FAILURE 100.0

enum { MAX_FAILURES = 4 };
enum { SHORT_PATH = 16 }; /* in cameras */

static void carve(siftcu_bundle *bundle, siftcu_arena *arena)
{
    SIFTCU_CARVE(bundle->cameras, arena, bundle->camera_count);
    SIFTCU_CARVE(bundle->points, arena, bundle->point_count);
    SIFTCU_CARVE(bundle->observations, arena, bundle->observation_count);
}

siftcu_status siftcu_bundle_resize(siftcu_bundle *bundle, int cameras, int points, int observations, siftcu_error *err)
{
    bundle->camera_count = cameras;
    bundle->point_count = points;
    bundle->observation_count = observations;
    siftcu_arena arena = {0};
    carve(bundle, &arena);
    SIFTCU_TRY(siftcu_reserve(&bundle->arrays, arena.bytes, err));
    carve(bundle, &(siftcu_arena){bundle->arrays.memory, 0});
    return SIFTCU_OK;
}

siftcu_status siftcu_bundle_copy(siftcu_bundle *to, const siftcu_bundle *from, siftcu_error *err)
{
    const siftcu_bundle own = *to;
    *to = *from;
    to->arrays = own.arrays;
    to->workspace = own.workspace;
    to->factors = own.factors;
    SIFTCU_TRY(siftcu_bundle_resize(to, from->camera_count, from->point_count, from->observation_count, err));
    memcpy(to->cameras, from->cameras, from->camera_count * sizeof *from->cameras);
    memcpy(to->points, from->points, from->point_count * sizeof *from->points);
    memcpy(to->observations, from->observations, from->observation_count * sizeof *from->observations);
    return SIFTCU_OK;
}

void siftcu_bundle_uninit(siftcu_bundle *bundle)
{
    free(bundle->arrays.memory);
    free(bundle->workspace.memory);
    free(bundle->factors.memory);
    *bundle = (siftcu_bundle){0};
}

/* The cost lies in curved valleys, such as that of the focal length and the scene's depth. A step goes straight, and
 * fitting the points again brings it back to the floor. A window's steps are too short to need that. */
static void take_step(const siftcu_normal_equations *equations)
{
    siftcu_bundle *bundle = equations->bundle;
    for (int i = 0; i < bundle->camera_count; i++) {
        equations->kept_cameras[i] = bundle->cameras[i];
        siftcu_step_pose(&bundle->cameras[i].pose, equations->steps[i]);
    }
    for (int i = 0; i < bundle->point_count; i++) {
        equations->kept_points[i] = bundle->points[i].at;
        siftcu_step_point(&bundle->points[i].at, equations->point_terms[i].step);
    }
    siftcu_step_optics(&bundle->optics, equations->steps[bundle->camera_count]);
    if (bundle->free || bundle->camera_count > SHORT_PATH)
        siftcu_nudge_points(bundle);
}

/* Gives whether it lowered the cost. If not, the bundle is as it was. */
static bool try_step(const siftcu_normal_equations *equations)
{
    siftcu_bundle *bundle = equations->bundle;
    const siftcu_optics kept_optics = bundle->optics;
    siftcu_find_step(equations);
    take_step(equations);
    const double cost = siftcu_measure_cost(equations);
    if (cost <= bundle->cost) {
        bundle->cost = cost;
        return true;
    }
    bundle->optics = kept_optics;
    memcpy(bundle->cameras, equations->kept_cameras, bundle->camera_count * sizeof *bundle->cameras);
    for (int i = 0; i < bundle->point_count; i++)
        bundle->points[i].at = equations->kept_points[i];
    return false;
}

/* The optics come last, so their covariance needs only the factor's last rows. */
static void measure_optics(const siftcu_normal_equations *equations)
{
    siftcu_bundle *bundle = equations->bundle;
    const siftcu_skyline *factor = &equations->matrix;
    SIFTCU_FOR_FREE_TERMS(term, row, equations, bundle->camera_count)
    {
        double column[SIFTCU_TERMS] = {1}, variance = 0;
        for (int n = 0; row + n < factor->size; n++) {
            const double *entries = siftcu_skyline_row(factor, row + n) + row;
            for (int k = 0; k < n; k++)
                column[n] -= entries[k] * column[k];
            column[n] *= entries[n];
            variance += column[n] * column[n];
        }
        bundle->deviations[term] = sqrt(variance);
    }
}

siftcu_status siftcu_adjust_bundle(siftcu_bundle *bundle, int most_steps, double tolerance, siftcu_error *err)
{
    siftcu_normal_equations equations;
    SIFTCU_TRY(siftcu_lay_out_equations(&equations, bundle, err));
    for (int term = 0; term < SIFTCU_TERMS; term++)
        bundle->deviations[term] = bundle->free >> term & 1 ? bundle->prior.deviations[term] : 0;
    equations.damping = FIRST_DAMPING;
    for (int steps = 0, failures = 0; steps < most_steps && failures < MAX_FAILURES;) {
        if (bundle->meter)
            SIFTCU_TRY(siftcu_tell_progress((siftcu_task_progress){bundle->meter, 0, 0}, 0, 1, err));
        const double before = bundle->cost = siftcu_linearise(&equations);
        const bool is_definite = siftcu_reduce(&equations), is_damped = equations.damping > FIRST_DAMPING;
        if (is_definite && !is_damped)
            measure_optics(&equations);
        if (!is_definite || !try_step(&equations)) {
            failures++;
            equations.damping *= DAMPING_AFTER_FAILURE;
            continue;
        }
        steps++;
        equations.damping = fmax(equations.damping * DAMPING_AFTER_SUCCESS, LEAST_DAMPING);
        if (before - bundle->cost <= tolerance * before)
            break;
    }
    for (int i = 0; i < bundle->point_count; i++)
        bundle->points[i].variance = equations.point_terms[i].factors[SIFTCU_TRIANGLE(SIFTCU_POINT_TERMS) - 1];
    return SIFTCU_OK;
}
