/* From candidates to keypoints, one for each dominant orientation. */
#include "core/sift/orientation.h"
#include "cpu/sample.h"
#include "cpu/stages.h"

enum {
    GRID = SIFTCU_ORIENTATION_GRID,
    BINS = SIFTCU_ORIENTATION_BINS,
    VOTES = GRID * (GRID + 1),
    PARTIAL_HISTOGRAMS = 4, /* neighbours vote for the same bins, and in one histogram each would wait for the last */
};

_Static_assert(GRID <= (int)SIFTCU_DESCRIPTOR_GRID, "siftcu_gradients is sized for the descriptor");

typedef struct orient_job {
    const siftcu_pyramid *pyramid;
    const siftcu_ranked *candidates;
    siftcu_angles *angles;
    float weights[VOTES]; /* laid out as the gradients are */
} orient_job;

/* Bin b is at b + 1, with a copy of the far end on either side. */
typedef struct histogram {
    float heights[BINS + 2];
} histogram;

SIFTCU_INLINE void wrap_ends(histogram *votes)
{
    votes->heights[0] = votes->heights[BINS];
    votes->heights[BINS + 1] = votes->heights[1];
}

SIFTCU_INLINE void count_votes(histogram *votes, const siftcu_gradients *gradients, const float *weights)
{
    int bins[VOTES];
    float shares[VOTES][2], partial[PARTIAL_HISTOGRAMS][BINS][2] = {0};
    for (int i = 0; i < VOTES; i++) {
        const siftcu_gradient gradient = {gradients->magnitudes[i], gradients->turns[i]};
        const siftcu_vote vote = siftcu_orientation_vote(gradient, weights[i]);
        bins[i] = vote.bin;
        shares[i][0] = vote.for_bin;
        shares[i][1] = vote.for_next;
    }
#pragma GCC unroll 4
    for (unsigned i = 0; i < VOTES; i++) {
        float *pair = partial[i % PARTIAL_HISTOGRAMS][bins[i]];
        pair[0] += shares[i][0];
        pair[1] += shares[i][1];
    }
    float pairs[BINS + 1][2] = {0}; /* bin b is at b + 1, after a copy of the last */
    for (int t = 0; t < PARTIAL_HISTOGRAMS; t++)
        for (int bin = 0; bin < BINS; bin++)
            for (int i = 0; i < 2; i++)
                pairs[bin + 1][i] += partial[t][bin][i];
    pairs[0][1] = pairs[BINS][1];
    for (int i = 1; i <= BINS; i++)
        votes->heights[i] = pairs[i][0] + pairs[i - 1][1];
    wrap_ends(votes);
}

SIFTCU_CLONED static void build_histogram(histogram *votes, const siftcu_gradients *gradients, const float *weights)
{
    count_votes(votes, gradients, weights);
    for (int pass = 0; pass < SIFTCU_ORIENTATION_SMOOTHINGS; pass++) {
        const histogram rough = *votes;
        for (int i = 1; i <= BINS; i++)
            votes->heights[i] = rough.heights[i - 1] + rough.heights[i] + rough.heights[i + 1];
        wrap_ends(votes);
    }
}

static siftcu_angles find_peaks(const histogram *votes, int most)
{
    const float *heights = votes->heights + 1;
    float highest = 0.0f;
    for (int bin = 0; bin < BINS; bin++)
        highest = siftcu_greater(heights[bin], highest);

    int peaks[BINS], count = 0;
    for (int bin = 0; bin < BINS; bin++) {
        if (!siftcu_is_orientation_peak(heights[bin - 1], heights[bin], heights[bin + 1], highest))
            continue;
        int slot = count++;
        for (; slot && heights[peaks[slot - 1]] < heights[bin]; slot--)
            peaks[slot] = peaks[slot - 1];
        peaks[slot] = bin;
    }

    siftcu_angles angles = {.count = siftcu_min(count, most)};
    for (int i = 0; i < angles.count; i++)
        angles.radians[i] =
            siftcu_peak_angle(peaks[i], heights[peaks[i] - 1], heights[peaks[i]], heights[peaks[i] + 1]);
    return angles;
}

static void orient_candidates(const void *argument, siftcu_task task)
{
    const orient_job *job = argument;
    siftcu_patch_order order;
    order.count = 0;
    for (int i = task.first; i < task.end; i++)
        siftcu_add_to_order(&order, job->pyramid->plan, job->candidates[i].candidate);
    siftcu_sort_order(&order);
    for (int n = 0; n < order.count; n++) {
        const int i = task.first + order.indices[n];
        siftcu_gradients gradients;
        histogram votes;
        siftcu_sample_gradients(&gradients, job->pyramid, job->candidates[i].candidate, 0.0f, GRID,
                                SIFTCU_ORIENTATION_SPACING);
        if (n + 1 < order.count)
            siftcu_prefetch_patch(job->pyramid, job->candidates[task.first + order.indices[n + 1]].candidate, GRID,
                                  SIFTCU_ORIENTATION_SPACING);
        build_histogram(&votes, &gradients, job->weights);
        job->angles[i] = find_peaks(&votes, job->pyramid->plan->params.max_orientations);
    }
}

int siftcu_cpu_orient(siftcu_pool *pool, const siftcu_pyramid *pyramid, const siftcu_shortlist *list,
                      siftcu_angles *angles, siftcu_keypoint *keypoints)
{
    orient_job job = {.pyramid = pyramid, .candidates = list->entries, .angles = angles};
    for (int row = 0; row < GRID; row++)
        for (int column = 0; column < GRID; column++)
            job.weights[row * (GRID + 1) + column] = siftcu_orientation_weight(column, row);
    siftcu_pool_run(pool, orient_candidates, &job, list->count, siftcu_patch_grain(pool, list->count));

    int count = 0;
    for (int i = 0; i < list->count; i++) {
        const siftcu_candidate point = list->entries[i].candidate;
        for (int a = 0; a < angles[i].count && count < pyramid->plan->capacity; a++)
            keypoints[count++] = siftcu_keypoint_of(point, angles[i].radians[a]);
    }
    return count;
}
