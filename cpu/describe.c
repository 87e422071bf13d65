/* Descriptors. The window is separable, so each row is summed into cells across, and then the rows into cells down. */
#include "cpu/sample.h"
#include "cpu/stages.h"

enum {
    GRID = SIFTCU_DESCRIPTOR_GRID,
    CELLS = SIFTCU_DESCRIPTOR_CELLS,
    DIRECTIONS = SIFTCU_DESCRIPTOR_DIRECTIONS,
    CELL_ROW = CELLS * DIRECTIONS,
    ENTRIES = SIFTCU_DESCRIPTOR_BYTES,
};

typedef struct describe_job {
    const siftcu_pyramid *pyramid;
    const siftcu_keypoint *keypoints;
    uint8_t *descriptors;
} describe_job;

/* A gradient's share in direction k. Its distance round the circle is measured from the opposite direction. */
SIFTCU_INLINE float direction_share(float direction, int k)
{
    const float half = 0.5f * DIRECTIONS, from_opposite = fabsf(fabsf(direction - (float)k) - half);
    return siftcu_greater(from_opposite - (half - 1.0f), 0.0f);
}

/* A vector holds the directions. */
SIFTCU_INLINE void sum_across(float *restrict sums, const float *weights, const float *directions,
                              const siftcu_descriptor_layout *layout)
{
#pragma omp simd
    for (int k = 0; k < DIRECTIONS; k++) {
        float cells[CELLS] = {0};
#pragma GCC unroll 32
        for (int column = 0; column < GRID; column++) {
            const float amount = weights[column] * direction_share(directions[column], k);
#pragma GCC unroll 4
            for (int u = 0; u < CELLS; u++)
                cells[u] += layout->window[u][column] * amount;
        }
#pragma GCC unroll 4
        for (int u = 0; u < CELLS; u++)
            sums[u * DIRECTIONS + k] = cells[u];
    }
}

SIFTCU_INLINE void sum_cells(float *restrict entries, const siftcu_gradients *gradients,
                             const siftcu_descriptor_layout *layout)
{
    float weights[GRID * (GRID + 1)], directions[GRID * (GRID + 1)], rows[GRID][CELL_ROW];
    for (int i = 0; i < GRID * (GRID + 1); i++) {
        const siftcu_gradient gradient = {gradients->magnitudes[i], gradients->turns[i]};
        const siftcu_contribution part = siftcu_descriptor_contribution(gradient, layout->kind);
        weights[i] = part.weight;
        directions[i] = part.direction < 0.0f ? part.direction + DIRECTIONS : part.direction;
    }
    for (ptrdiff_t row = 0; row < GRID; row++)
        sum_across(rows[row], weights + row * (GRID + 1), directions + row * (GRID + 1), layout);
    for (int v = 0; v < CELLS; v++)
        for (int i = 0; i < CELL_ROW; i++) {
            float sum = 0.0f;
#pragma GCC unroll 32
            for (int row = 0; row < GRID; row++)
                sum += layout->window[v][row] * rows[row][i];
            entries[v * CELL_ROW + i] = sum;
        }
}

SIFTCU_CLONED static void describe_patch(uint8_t *restrict descriptor, const siftcu_gradients *gradients,
                                         const siftcu_descriptor_layout *layout)
{
    float entries[ENTRIES], energies[ENTRIES], squared_length = 0.0f, total_energy = 0.0f;
    sum_cells(entries, gradients, layout);
#pragma omp simd reduction(+ : squared_length)
    for (int i = 0; i < ENTRIES; i++)
        squared_length += entries[i] * entries[i];
    const float length = sqrtf(squared_length);
    const siftcu_descriptor kind = layout->kind;
#pragma omp simd reduction(+ : total_energy)
    for (int i = 0; i < ENTRIES; i++) {
        energies[i] = siftcu_descriptor_energy(entries[i], length, kind);
        total_energy += energies[i];
    }
    for (int i = 0; i < ENTRIES; i++)
        descriptor[i] = siftcu_descriptor_byte(energies[i], total_energy);
}

static void describe_keypoints(const void *argument, siftcu_task task)
{
    const describe_job *job = argument;
    const siftcu_descriptor_layout *layout = &job->pyramid->plan->descriptor;
    siftcu_patch_order order;
    order.count = 0;
    for (int i = task.first; i < task.end; i++)
        siftcu_add_to_order(&order, job->pyramid->plan, siftcu_candidate_of(job->keypoints[i]));
    siftcu_sort_order(&order);
    for (int n = 0; n < order.count; n++) {
        const int i = task.first + order.indices[n];
        const siftcu_keypoint keypoint = job->keypoints[i];
        siftcu_gradients gradients;
        siftcu_sample_gradients(&gradients, job->pyramid, siftcu_candidate_of(keypoint), keypoint.angle, GRID,
                                layout->spacing);
        if (n + 1 < order.count)
            siftcu_prefetch_patch(job->pyramid, siftcu_candidate_of(job->keypoints[task.first + order.indices[n + 1]]),
                                  GRID, layout->spacing);
        describe_patch(job->descriptors + (size_t)i * ENTRIES, &gradients, layout);
    }
}

void siftcu_cpu_describe(siftcu_pool *pool, const siftcu_pyramid *pyramid, const siftcu_keypoint *keypoints, int count,
                         uint8_t *descriptors)
{
    siftcu_pool_run(pool, describe_keypoints, &(describe_job){pyramid, keypoints, descriptors}, count,
                    siftcu_patch_grain(pool, count));
}
