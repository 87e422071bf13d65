/* Solving a bundle's normal equations. The true Schur complement is never formed, only multiplied by. */
#include "core/solving/normal_equations.h"
#include "core/vector.h"

/* A step need not be exact, since another follows. It is good enough once the residual promises this share of the gain
 * so far. */
#define MAX_CONJUGATE_STEPS 16
#define CONJUGATE_TOLERANCE 1e-2

/* The errors' change under the blocks' steps, or the errors after them. */
typedef struct product {
    const siftcu_normal_equations *equations;
    bool has_steps, has_errors;
} product;

SIFTCU_INLINE double sum_of(const siftcu_terms terms)
{
    return (terms[0] + terms[4]) + (terms[2] + terms[6]) + ((terms[1] + terms[5]) + (terms[3] + terms[7]));
}

SIFTCU_INLINE void add_change(siftcu_terms changes[2], const siftcu_narrow_rows narrow, const siftcu_terms step)
{
    siftcu_terms rows[2];
    siftcu_widen(rows, narrow);
    SIFTCU_UNROLL
    for (int row = 0; row < 2; row++) {
#pragma omp simd
        for (int k = 0; k < SIFTCU_PADDED_TERMS; k++)
            changes[row][k] += rows[row][k] * step[k];
    }
}

SIFTCU_INLINE siftcu_vec2 multiply_observation(const product *job, int index)
{
    const siftcu_normal_equations *equations = job->equations;
    const siftcu_bundle *bundle = equations->bundle;
    const siftcu_linear_term *term = &equations->terms[index];
    const siftcu_vec2 error = job->has_errors ? (siftcu_vec2){term->error[0], term->error[1]} : (siftcu_vec2){0, 0};
    if (!job->has_steps)
        return error;
    siftcu_terms changes[2] = {{0}};
    add_change(changes, term->by_pose, equations->steps[bundle->observations[index].camera]);
    if (bundle->free)
        add_change(changes, equations->optics_terms[index].by_optics, equations->steps[bundle->camera_count]);
    return (siftcu_vec2){error.x + sum_of(changes[0]), error.y + sum_of(changes[1])};
}

/* Sets the point's best step for the product. */
SIFTCU_INLINE void eliminate_point(const product *job, int index)
{
    const siftcu_normal_equations *equations = job->equations;
    const siftcu_bundle_point *point = &equations->bundle->points[index];
    const double pull = job->has_errors ? siftcu_depth_prior_of(point).downhill : 0;
    double step[SIFTCU_POINT_TERMS] = {[SIFTCU_INVERSE_DEPTH_TERM] = pull};
    for (int i = point->first; i < point->end; i++) {
        const siftcu_vec2 value = equations->values[i] = multiply_observation(job, i);
        SIFTCU_UNROLL
        for (int k = 0; k < SIFTCU_POINT_TERMS; k++)
            step[k] -= equations->terms[i].by_point[0][k] * value.x + equations->terms[i].by_point[1][k] * value.y;
    }
    siftcu_solve(equations->point_terms[index].factors, SIFTCU_POINT_TERMS, step);
    memcpy(equations->point_terms[index].step, step, sizeof step);
}

SIFTCU_CLONED static void eliminate_points(const void *job, siftcu_task task)
{
    for (int index = task.first; index < task.end; index++)
        eliminate_point(job, index);
}

/* Adds the transposed Jacobian times what the point's step leaves of the product. */
SIFTCU_INLINE void spread_point(siftcu_terms *sums, const siftcu_normal_equations *equations, int index)
{
    const siftcu_bundle *bundle = equations->bundle;
    const double *step = equations->point_terms[index].step;
    for (int i = bundle->points[index].first; i < bundle->points[index].end; i++) {
        const float *across = equations->terms[i].by_point[0], *down = equations->terms[i].by_point[1];
        const double x = equations->values[i].x + across[0] * step[0] + across[1] * step[1] + across[2] * step[2],
                     y = equations->values[i].y + down[0] * step[0] + down[1] * step[1] + down[2] * step[2];
        siftcu_terms rows[2];
        siftcu_widen(rows, equations->terms[i].by_pose);
        siftcu_add_rows(sums[bundle->observations[i].camera], rows, x, y);
        if (!bundle->free)
            continue;
        siftcu_widen(rows, equations->optics_terms[i].by_optics);
        siftcu_add_rows(sums[bundle->camera_count], rows, x, y);
    }
}

static siftcu_terms *sums_of(const siftcu_normal_equations *equations, int portion)
{
    return equations->portion_sums + (size_t)portion * (equations->bundle->camera_count + 1);
}

/* A point's terms are used twice while they are in the cache. */
SIFTCU_CLONED static void multiply_portions(const void *argument, siftcu_task task)
{
    const product *job = argument;
    const siftcu_normal_equations *equations = job->equations;
    const int64_t points = equations->bundle->point_count;
    for (int portion = task.first; portion < task.end; portion++) {
        siftcu_terms *sums = sums_of(equations, portion);
        memset(sums, 0, (equations->bundle->camera_count + 1) * sizeof *sums);
        const int end = (int)(points * (portion + 1) / equations->portions);
        for (int index = (int)(points * portion / equations->portions); index < end; index++) {
            eliminate_point(job, index);
            spread_point(sums, equations, index);
        }
    }
}

/* The transposed Jacobian times what the points leave of the product. */
static void multiply(const product *job, double *out)
{
    const siftcu_normal_equations *equations = job->equations;
    const siftcu_bundle *bundle = equations->bundle;
    siftcu_share_out(bundle, multiply_portions, job, equations->portions);
    siftcu_terms *sums = equations->portion_sums;
    for (int portion = 1; portion < equations->portions; portion++)
        for (int block = 0; block <= bundle->camera_count; block++)
            for (int k = 0; k < SIFTCU_PADDED_TERMS; k++)
                sums[block][k] += sums_of(equations, portion)[block][k];
    for (int block = 0; block <= bundle->camera_count; block++)
        SIFTCU_FOR_FREE_TERMS(term, row, equations, block)
    out[row] = sums[block][term];
    SIFTCU_FOR_FREE_TERMS(term, row, equations, bundle->camera_count)
    out[row] += job->has_errors ? siftcu_optics_departure(bundle, term) / bundle->prior.deviations[term] : 0;
}

static void set_steps(const siftcu_normal_equations *equations, const double *vector, double sign)
{
    memset(equations->steps, 0, (equations->bundle->camera_count + 1) * sizeof *equations->steps);
    for (int block = 0; block <= equations->bundle->camera_count; block++)
        SIFTCU_FOR_FREE_TERMS(term, row, equations, block)
    equations->steps[block][term] = sign * vector[row];
}

static double dot(const double *a, const double *b, int size)
{
    double sum = 0;
    for (int i = 0; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Gives the residual's energy. */
static double precondition(const siftcu_skyline *factor, double *out, const double *residual)
{
    siftcu_skyline_solve(factor, memcpy(out, residual, factor->size * sizeof *out));
    return dot(out, residual, factor->size);
}

/* It uses up the right-hand side. */
static void solve_by_conjugate_gradients(const siftcu_normal_equations *equations, double *solution, double *residual)
{
    const int size = equations->matrix.size;
    double *direction = equations->vectors[2], *spare = equations->vectors[3];
    memset(solution, 0, size * sizeof *solution);
    double energy = precondition(&equations->matrix, direction, residual), gained = 0;
    for (int n = 0; n < MAX_CONJUGATE_STEPS && energy > 0; n++) {
        set_steps(equations, direction, 1);
        multiply(&(product){equations, .has_steps = true}, spare);
        for (int i = 0; i < size; i++)
            spare[i] += equations->diagonal[i] * direction[i];
        const double length = energy / dot(direction, spare, size), last_energy = energy;
        for (int i = 0; i < size; i++) {
            solution[i] += length * direction[i];
            residual[i] -= length * spare[i];
        }
        gained += length * energy;
        energy = precondition(&equations->matrix, spare, residual);
        if (energy < CONJUGATE_TOLERANCE * gained)
            return;
        for (int i = 0; i < size; i++)
            direction[i] = spare[i] + energy / last_energy * direction[i];
    }
}

void siftcu_find_step(const siftcu_normal_equations *equations)
{
    double *gradient = equations->vectors[0], *uphill = equations->vectors[1];
    multiply(&(product){equations, .has_errors = true}, gradient);
    if (equations->is_cut)
        solve_by_conjugate_gradients(equations, uphill, gradient);
    else
        precondition(&equations->matrix, uphill, gradient);
    set_steps(equations, uphill, -1);
    siftcu_share_out(equations->bundle, eliminate_points, &(product){equations, true, true},
                     equations->bundle->point_count);
}
