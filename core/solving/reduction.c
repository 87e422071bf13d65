/* The band matrix of a bundle's normal equations. Each camera's rows are summed by one thread. */
#include "core/solving/normal_equations.h"
#include "core/vector.h"

/* Adds left' right, of two rows each. */
SIFTCU_INLINE void add_product(siftcu_block sums, const siftcu_terms left[2], const siftcu_terms right[2])
{
    SIFTCU_UNROLL
    for (int row = 0; row < SIFTCU_TERMS; row++)
        siftcu_add_rows(sums[row], right, left[0][row], left[1][row]);
}

/* What one observation's error keeps of another's change of pose, once their point has moved to suit. */
SIFTCU_INLINE void couple(siftcu_terms coupled[2], const siftcu_linear_term *own, const siftcu_linear_term *other)
{
    siftcu_terms by_pose[2];
    siftcu_widen(by_pose, other->by_pose);
    SIFTCU_UNROLL
    for (int row = 0; row < 2; row++) {
        double shares[2];
        for (int column = 0; column < 2; column++) {
            const float *a = own->basis[row], *b = other->basis[column];
            shares[column] =
                (own == other && row == column) - ((double)a[0] * b[0] + (double)a[1] * b[1] + (double)a[2] * b[2]);
        }
#pragma omp simd
        for (int k = 0; k < SIFTCU_PADDED_TERMS; k++)
            coupled[row][k] = shares[0] * by_pose[0][k] + shares[1] * by_pose[1][k];
    }
}

static void store_block(const siftcu_normal_equations *equations, int row_block, int column_block, siftcu_block sums)
{
    SIFTCU_FOR_FREE_TERMS(term, row, equations, row_block)
    {
        double *entries = siftcu_skyline_row(&equations->matrix, row);
        SIFTCU_FOR_FREE_TERMS(other, column, equations, column_block)
        if (column <= row)
            entries[column] = sums[term][other];
    }
}

/* Its row of blocks, and Marquardt's damping, which goes by the diagonal before the points are eliminated. */
SIFTCU_INLINE void reduce_camera(const siftcu_normal_equations *equations, int camera)
{
    const siftcu_bundle *bundle = equations->bundle;
    const int earliest = equations->earliest[camera];
    siftcu_block sums[SIFTCU_BAND_CAMERAS];
    siftcu_terms squares = {0};
    memset(sums, 0, (camera + 1 - earliest) * sizeof *sums);
    for (int n = equations->camera_first[camera]; n < equations->camera_first[camera + 1]; n++) {
        const int index = siftcu_next_by_camera(equations, n);
        siftcu_terms own[2], coupled[2];
        siftcu_widen(own, equations->terms[index].by_pose);
        for (int k = 0; k < SIFTCU_PADDED_TERMS; k++)
            squares[k] += own[0][k] * own[0][k] + own[1][k] * own[1][k];
        for (int other = equations->piece_first[index]; other <= index; other++) {
            const int other_camera = bundle->observations[other].camera;
            if (!bundle->cameras[other_camera].free)
                continue;
            couple(coupled, &equations->terms[index], &equations->terms[other]);
            add_product(sums[other_camera - earliest], own, coupled);
        }
    }
    for (int other = earliest; other <= camera; other++)
        store_block(equations, camera, other, sums[other - earliest]);
    SIFTCU_FOR_FREE_TERMS(term, row, equations, camera)
    equations->diagonal[row] = equations->damping * squares[term] + SIFTCU_LEAST_INFORMATION;
}

SIFTCU_INLINE void reduce_camera_with_optics(const siftcu_normal_equations *equations, int camera)
{
    siftcu_block with_pose = {{0}}, with_optics = {{0}};
    for (int n = equations->camera_first[camera]; n < equations->camera_first[camera + 1]; n++) {
        const int index = siftcu_next_by_camera(equations, n);
        siftcu_terms reduced[2], other[2];
        siftcu_widen(reduced, equations->optics_terms[index].reduced);
        siftcu_widen(other, equations->terms[index].by_pose);
        add_product(with_pose, reduced, other);
        siftcu_widen(other, equations->optics_terms[index].by_optics);
        add_product(with_optics, reduced, other);
    }
    store_block(equations, equations->bundle->camera_count, camera, with_pose);
    memcpy(equations->optics_shares[camera], with_optics, sizeof with_optics);
}

SIFTCU_CLONED static void reduce_cameras(const void *job, siftcu_task task)
{
    const siftcu_normal_equations *equations = job;
    for (int camera = task.first; camera < task.end; camera++) {
        if (equations->bundle->cameras[camera].free)
            reduce_camera(equations, camera);
        if (equations->bundle->free)
            reduce_camera_with_optics(equations, camera);
    }
}

static void gather_optics(const siftcu_normal_equations *equations)
{
    const siftcu_bundle *bundle = equations->bundle;
    siftcu_block sums = {{0}};
    for (int camera = 0; camera < bundle->camera_count; camera++)
        for (int row = 0; row < SIFTCU_TERMS; row++)
            for (int k = 0; k < SIFTCU_TERMS; k++)
                sums[row][k] += equations->optics_shares[camera][row][k];
    store_block(equations, bundle->camera_count, bundle->camera_count, sums);
    SIFTCU_FOR_FREE_TERMS(term, row, equations, bundle->camera_count)
    equations->diagonal[row] = equations->damping * sums[term][term] + pow(bundle->prior.deviations[term], -2);
}

bool siftcu_reduce(siftcu_normal_equations *equations)
{
    siftcu_share_out(equations->bundle, reduce_cameras, equations, equations->bundle->camera_count);
    if (equations->bundle->free)
        gather_optics(equations);
    for (int row = 0; row < equations->matrix.size; row++)
        siftcu_skyline_row(&equations->matrix, row)[row] += equations->diagonal[row];
    return siftcu_skyline_factorise(&equations->matrix);
}
