/* Laying out a bundle's normal equations, and each observation's part in them. */
#include "core/arena.h"
#include "core/solving/normal_equations.h"
#include "core/vector.h"

enum { POINT_ENTRIES = SIFTCU_TRIANGLE(SIFTCU_POINT_TERMS) };

/* Up to so many pieces of a point each move by themselves, or a long path would seem far stiffer than it is. More hold
 * each other in place, or a room that is crossed many times would seem far looser. */
#define LOOSE_PIECES 2

static void carve(siftcu_normal_equations *equations, siftcu_arena *arena)
{
    const siftcu_bundle *bundle = equations->bundle;
    const size_t blocks = bundle->camera_count + 1, rows = blocks * SIFTCU_TERMS,
                 observations = bundle->observation_count;
    SIFTCU_CARVE(equations->piece_first, arena, observations);
    SIFTCU_CARVE(equations->by_camera, arena, observations + SIFTCU_LOOK_AHEAD);
    SIFTCU_CARVE(equations->camera_first, arena, blocks + 1);
    SIFTCU_CARVE(equations->first_row, arena, blocks);
    SIFTCU_CARVE(equations->earliest, arena, blocks);
    SIFTCU_CARVE(equations->terms, arena, observations);
    SIFTCU_CARVE(equations->optics_terms, arena, bundle->free ? observations : 0);
    SIFTCU_CARVE(equations->point_terms, arena, bundle->point_count);
    SIFTCU_CARVE(equations->optics_shares, arena, blocks);
    SIFTCU_CARVE(equations->values, arena, observations);
    SIFTCU_CARVE(equations->portion_sums, arena, equations->portions * blocks);
    SIFTCU_CARVE(equations->matrix.first, arena, rows);
    SIFTCU_CARVE(equations->matrix.offsets, arena, rows);
    SIFTCU_CARVE(equations->steps, arena, blocks);
    SIFTCU_CARVE(equations->diagonal, arena, rows);
    for (int i = 0; i < 4; i++)
        SIFTCU_CARVE(equations->vectors[i], arena, rows);
    SIFTCU_CARVE(equations->kept_cameras, arena, blocks);
    SIFTCU_CARVE(equations->kept_points, arena, bundle->point_count);
}

static void cut_into_pieces(siftcu_normal_equations *equations)
{
    const siftcu_bundle *bundle = equations->bundle;
    for (int camera = 0; camera < bundle->camera_count; camera++)
        equations->earliest[camera] = camera;
    equations->earliest[bundle->camera_count] = 0;
    for (const siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++) {
        for (int i = point->first, first = i; i < point->end; i++) {
            const int camera = bundle->observations[i].camera;
            if (camera - bundle->observations[first].camera >= SIFTCU_BAND_CAMERAS) {
                equations->is_cut = true;
                first = i;
            }
            equations->piece_first[i] = first;
            equations->earliest[camera] = siftcu_min(equations->earliest[camera], bundle->observations[first].camera);
        }
    }
}

/* A counting sort. While it deals, each camera's count stands one place on. */
static void sort_by_camera(siftcu_normal_equations *equations)
{
    const siftcu_bundle *bundle = equations->bundle;
    const siftcu_bundle_point *end = bundle->points + bundle->point_count;
    int *first = memset(equations->camera_first, 0, (bundle->camera_count + 2) * sizeof *first);
    for (const siftcu_bundle_point *point = bundle->points; point < end; point++)
        for (int i = point->first; i < point->end; i++)
            first[bundle->observations[i].camera + 2]++;
    for (int camera = 0; camera < bundle->camera_count; camera++)
        first[camera + 2] += first[camera + 1];
    for (const siftcu_bundle_point *point = bundle->points; point < end; point++)
        for (int i = point->first; i < point->end; i++)
            equations->by_camera[first[bundle->observations[i].camera + 1]++] = i;
    memset(equations->by_camera + first[bundle->camera_count], 0, SIFTCU_LOOK_AHEAD * sizeof *equations->by_camera);
}

siftcu_status siftcu_lay_out_equations(siftcu_normal_equations *equations, siftcu_bundle *bundle, siftcu_error *err)
{
    const int portions = siftcu_min(siftcu_count_tasks(bundle), SIFTCU_MAX_PORTIONS);
    *equations = (siftcu_normal_equations){.bundle = bundle, .portions = portions};
    siftcu_arena arena = {0};
    carve(equations, &arena);
    SIFTCU_TRY(siftcu_reserve(&bundle->workspace, arena.bytes, err));
    carve(equations, &(siftcu_arena){bundle->workspace.memory, 0});
    cut_into_pieces(equations);
    sort_by_camera(equations);

    siftcu_skyline *matrix = &equations->matrix;
    for (int block = 0; block <= bundle->camera_count; block++) {
        equations->first_row[block] = matrix->size;
        for (int n = __builtin_popcount(siftcu_free_terms(bundle, block)); n > 0; n--)
            matrix->first[matrix->size++] = equations->first_row[equations->earliest[block]];
    }
    SIFTCU_TRY(siftcu_reserve(&bundle->factors, siftcu_skyline_lay_out(matrix) * sizeof(double), err));
    matrix->values = bundle->factors.memory;
    return SIFTCU_OK;
}

/* Gives its weight under the loss. */
SIFTCU_INLINE double linearise_observation(const siftcu_normal_equations *equations, const siftcu_ray_point *point,
                                           int index, bool sets_terms)
{
    const siftcu_bundle *bundle = equations->bundle;
    const siftcu_bundle_observation observation = bundle->observations[index];
    const siftcu_reprojection seen =
        siftcu_reproject(&bundle->optics, &bundle->cameras[observation.camera].pose, point, observation.measured);
    const double weight = observation.measured.weight;
    const double trust = siftcu_cauchy_weight(siftcu_squared_error(&seen) * weight * weight, SIFTCU_CAUCHY_SCALE);
    if (!sets_terms)
        return trust;
    const double factor = weight * sqrt(trust);
    siftcu_linear_term *term = &equations->terms[index];
    SIFTCU_UNROLL
    for (int row = 0; row < 2; row++) {
        term->error[row] = (float)(factor * seen.error[row]);
        SIFTCU_UNROLL
        for (int k = 0; k < SIFTCU_POINT_TERMS; k++)
            term->by_point[row][k] = (float)(factor * seen.by_point[row][k]);
        SIFTCU_UNROLL
        for (int k = 0; k < SIFTCU_PADDED_TERMS; k++)
            term->by_pose[row][k] = (float)(factor * seen.by_pose[row][k]);
        if (!bundle->free)
            continue;
        SIFTCU_UNROLL
        for (int k = 0; k < SIFTCU_PADDED_TERMS; k++)
            equations->optics_terms[index].by_optics[row][k] = (float)(factor * seen.by_optics[row][k]);
    }
    if (!seen.is_visible) {
        *term = (siftcu_linear_term){0};
        if (bundle->free)
            equations->optics_terms[index] = (siftcu_optics_term){0};
    }
    return trust;
}

/* Of the point's damped normal matrix, as some of its observations give it. */
SIFTCU_INLINE void factorise_point(double *factors, const siftcu_normal_equations *equations,
                                   const siftcu_bundle_point *point, int first, int end)
{
    double sums[POINT_ENTRIES] = {[POINT_ENTRIES - 1] = siftcu_depth_prior_of(point).information};
    for (int i = first; i < end; i++) {
        for (int row = 0; row < 2; row++) {
            const float *by_point = equations->terms[i].by_point[row];
            siftcu_add_square(sums, SIFTCU_POINT_TERMS, (double[]){by_point[0], by_point[1], by_point[2]}, 1);
        }
    }
    for (int k = 0; k < SIFTCU_POINT_TERMS; k++)
        sums[SIFTCU_TRIANGLE(k) + k] =
            sums[SIFTCU_TRIANGLE(k) + k] * (1 + equations->damping) + SIFTCU_LEAST_INFORMATION;
    siftcu_factorise(sums, SIFTCU_POINT_TERMS);
    memcpy(factors, sums, sizeof sums);
}

SIFTCU_INLINE void orthonormalise(const siftcu_normal_equations *equations, const double *factors, int first, int end)
{
    const double scales[] = {sqrt(factors[0]), sqrt(factors[2]), sqrt(factors[5])};
    for (siftcu_linear_term *term = equations->terms + first; term < equations->terms + end; term++) {
        for (int row = 0; row < 2; row++) {
            const double a = term->by_point[row][0], b = term->by_point[row][1] - factors[1] * a,
                         c = term->by_point[row][2] - factors[3] * a - factors[4] * b;
            term->basis[row][0] = (float)(a * scales[0]);
            term->basis[row][1] = (float)(b * scales[1]);
            term->basis[row][2] = (float)(c * scales[2]);
        }
    }
}

SIFTCU_INLINE void reduce_optics(const siftcu_normal_equations *equations, int first, int end)
{
    siftcu_terms taken[SIFTCU_POINT_TERMS] = {{0}};
    for (int i = first; i < end; i++) {
        const siftcu_linear_term *term = &equations->terms[i];
        siftcu_terms rows[2];
        siftcu_widen(rows, equations->optics_terms[i].by_optics);
        SIFTCU_UNROLL
        for (int k = 0; k < SIFTCU_POINT_TERMS; k++)
            siftcu_add_rows(taken[k], rows, term->basis[0][k], term->basis[1][k]);
    }
    for (int i = first; i < end; i++) {
        siftcu_optics_term *term = &equations->optics_terms[i];
        for (int row = 0; row < 2; row++) {
            const float *basis = equations->terms[i].basis[row];
#pragma omp simd
            for (int k = 0; k < SIFTCU_PADDED_TERMS; k++)
                term->reduced[row][k] = (float)(term->by_optics[row][k] - basis[0] * taken[0][k] -
                                                basis[1] * taken[1][k] - basis[2] * taken[2][k]);
        }
    }
}

/* Cauchy's loss is the logarithm of that weight, so a product of weights saves a logarithm for each observation. */
SIFTCU_INLINE double cost_of_point(const siftcu_normal_equations *equations, const siftcu_bundle_point *point,
                                   bool sets_terms)
{
    const double tiny = 1e-200;
    double logarithm = 0, product = 1;
    for (int i = point->first; i < point->end; i++) {
        product *= linearise_observation(equations, &point->at, i, sets_terms);
        if (product < tiny || i == point->end - 1) {
            logarithm += log(product);
            product = 1;
        }
    }
    return siftcu_depth_prior_of(point).cost - SIFTCU_CAUCHY_SCALE * SIFTCU_CAUCHY_SCALE * logarithm;
}

SIFTCU_INLINE void linearise_point(const siftcu_normal_equations *equations, int index)
{
    const siftcu_bundle_point *point = &equations->bundle->points[index];
    siftcu_point_term *term = &equations->point_terms[index];
    term->cost = cost_of_point(equations, point, true);
    factorise_point(term->factors, equations, point, point->first, point->end);

    int pieces = 0;
    for (int end = point->end; end > point->first; end = equations->piece_first[end - 1])
        pieces++;
    const bool is_loose = pieces > 1 && pieces <= LOOSE_PIECES;
    for (int end = point->end, first; end > point->first; end = first) {
        first = equations->piece_first[end - 1];
        double factors[POINT_ENTRIES];
        if (is_loose)
            factorise_point(factors, equations, point, first, end);
        orthonormalise(equations, is_loose ? factors : term->factors, first, end);
        if (equations->bundle->free)
            reduce_optics(equations, first, end);
    }
}

SIFTCU_CLONED static void linearise_points(const void *equations, siftcu_task task)
{
    for (int index = task.first; index < task.end; index++)
        linearise_point(equations, index);
}

SIFTCU_CLONED static void measure_points(const void *job, siftcu_task task)
{
    const siftcu_normal_equations *equations = job;
    for (int index = task.first; index < task.end; index++)
        equations->point_terms[index].cost = cost_of_point(equations, &equations->bundle->points[index], false);
}

double siftcu_optics_departure(const siftcu_bundle *bundle, int term)
{
    const siftcu_optics *optics = &bundle->optics, *expected = &bundle->prior.expected;
    const double departures[SIFTCU_TERMS] = {
        [SIFTCU_FOCAL] = log(optics->lens.fy / expected->lens.fy),
        [SIFTCU_CX] = optics->lens.cx - expected->lens.cx,
        [SIFTCU_CY] = optics->lens.cy - expected->lens.cy,
        [SIFTCU_K1] = optics->lens.distortion[0] - expected->lens.distortion[0],
        [SIFTCU_K2] = optics->lens.distortion[1] - expected->lens.distortion[1],
        [SIFTCU_READOUT_X] = optics->readout.x - expected->readout.x,
        [SIFTCU_READOUT_Y] = optics->readout.y - expected->readout.y,
    };
    return departures[term] / bundle->prior.deviations[term];
}

static double sum_costs(const siftcu_normal_equations *equations, siftcu_work *find_costs)
{
    const siftcu_bundle *bundle = equations->bundle;
    siftcu_share_out(bundle, find_costs, equations, bundle->point_count);
    double cost = 0;
    for (int i = 0; i < bundle->point_count; i++)
        cost += equations->point_terms[i].cost;
    SIFTCU_FOR_FREE_TERMS(term, row, equations, bundle->camera_count)
    cost += pow(siftcu_optics_departure(bundle, term), 2);
    return cost;
}

double siftcu_linearise(siftcu_normal_equations *equations)
{
    return sum_costs(equations, linearise_points);
}

double siftcu_measure_cost(const siftcu_normal_equations *equations)
{
    return sum_costs(equations, measure_points);
}
