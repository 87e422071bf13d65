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

SIFTCU_INLINE double times_step(const float *row, const siftcu_terms step)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int k = 0; k < SIFTCU_PADDED_TERMS; k++)
        sum += row[k] * step[k];
    return sum;
}

SIFTCU_INLINE double multiply_row(const product *job, int index, int row)
{
    const siftcu_normal_equations *equations = job->equations;
    const siftcu_bundle *bundle = equations->bundle;
    double value = job->has_errors ? equations->terms[index].error[row] : 0;
    if (job->has_steps)
        value += times_step(equations->terms[index].by_pose[row], equations->steps[bundle->observations[index].camera]);
    if (job->has_steps && bundle->free)
        value += times_step(equations->optics_terms[index].by_optics[row], equations->steps[bundle->camera_count]);
    return value;
}

/* Sets each point's best step for the product, and what that leaves of it. */
SIFTCU_CLONED static void eliminate_points(const void *argument, siftcu_task task)
{
    const product *job = argument;
    const siftcu_normal_equations *equations = job->equations;
    for (int p = task.first; p < task.end; p++) {
        const siftcu_bundle_point *point = &equations->bundle->points[p];
        const double pull = siftcu_depth_prior_of(point).downhill;
        double step[SIFTCU_POINT_TERMS] = {[SIFTCU_INVERSE_DEPTH_TERM] = job->has_errors ? pull : 0};
        for (int i = point->first; i < point->end; i++) {
            const siftcu_vec2 value = equations->reduced[i] =
                (siftcu_vec2){multiply_row(job, i, 0), multiply_row(job, i, 1)};
            for (int k = 0; k < SIFTCU_POINT_TERMS; k++)
                step[k] -= equations->terms[i].by_point[0][k] * value.x + equations->terms[i].by_point[1][k] * value.y;
        }
        siftcu_solve(equations->point_terms[p].factors, SIFTCU_POINT_TERMS, step);
        memcpy(equations->point_terms[p].step, step, sizeof step);
        for (int i = point->first; i < point->end; i++) {
            const float *x = equations->terms[i].by_point[0], *y = equations->terms[i].by_point[1];
            equations->reduced[i].x += x[0] * step[0] + x[1] * step[1] + x[2] * step[2];
            equations->reduced[i].y += y[0] * step[0] + y[1] * step[1] + y[2] * step[2];
        }
    }
}

typedef struct gathering {
    const siftcu_normal_equations *equations;
    double *out;
} gathering;

SIFTCU_CLONED static void gather_cameras(const void *argument, siftcu_task task)
{
    const gathering *job = argument;
    const siftcu_normal_equations *equations = job->equations;
    for (int camera = task.first; camera < task.end; camera++) {
        siftcu_terms own = {0}, of_optics = {0};
        for (int n = equations->camera_first[camera]; n < equations->camera_first[camera + 1]; n++) {
            const int i = siftcu_next_by_camera(equations, n);
            const siftcu_vec2 value = equations->reduced[i];
            siftcu_add_terms(own, equations->terms[i].by_pose[0], value.x);
            siftcu_add_terms(own, equations->terms[i].by_pose[1], value.y);
            if (!equations->bundle->free)
                continue;
            siftcu_add_terms(of_optics, equations->optics_terms[i].by_optics[0], value.x);
            siftcu_add_terms(of_optics, equations->optics_terms[i].by_optics[1], value.y);
        }
        memcpy(equations->shares[camera].vector, of_optics, sizeof of_optics);
        SIFTCU_FOR_FREE_TERMS(term, row, equations, camera)
        job->out[row] = own[term];
    }
}

/* The transposed Jacobian times what the points leave of the product. */
static void multiply(const product *job, double *out)
{
    const siftcu_normal_equations *equations = job->equations;
    const siftcu_bundle *bundle = equations->bundle;
    siftcu_share_out(bundle, eliminate_points, job, bundle->point_count);
    siftcu_share_out(bundle, gather_cameras, &(gathering){equations, out}, bundle->camera_count);
    SIFTCU_FOR_FREE_TERMS(term, row, equations, bundle->camera_count)
    {
        out[row] = job->has_errors ? siftcu_optics_departure(bundle, term) / bundle->prior.deviations[term] : 0;
        for (int camera = 0; camera < bundle->camera_count; camera++)
            out[row] += equations->shares[camera].vector[term];
    }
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

void siftcu_find_step(siftcu_normal_equations *equations)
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
