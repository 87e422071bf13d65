/* The Gaussians, each blurred from the one before. An octave's last three have twice the sigmas of its first three,
 * so their even rows and columns are the first three of the next octave. */
#include "cpu/pyramid.h"

enum { MAX_RADIUS = SIFTCU_LINE_FLOATS }; /* the padding on either side of a line buffer */

static const float radius_sigmas = 3.5f; /* leaves out under 0.05% of a Gaussian */

typedef struct blur_job {
    const siftcu_pyramid *pyramid;
    siftcu_plane from, to;
    const siftcu_plane *halved; /* also gets the result, or is NULL */
    int radius;
    float taps[MAX_RADIUS + 1];
} blur_job;

/* The sum over i, from -radius to radius, of taps[|i|] times the run at rows[i] + x. */
SIFTCU_INLINE void convolve_run(float *restrict out, const float *const *rows, int x, const blur_job *job)
{
    float sums[SIFTCU_RUN];
#pragma GCC unroll 64
    for (int j = 0; j < SIFTCU_RUN; j++)
        sums[j] = job->taps[0] * (rows[0] + x)[j];
    for (int i = 1; i <= job->radius; i++) {
        const float *before = rows[-i] + x, *after = rows[i] + x, tap = job->taps[i];
#pragma GCC unroll 64
        for (int j = 0; j < SIFTCU_RUN; j++)
            sums[j] += tap * (before[j] + after[j]);
    }
#pragma GCC unroll 64
    for (int j = 0; j < SIFTCU_RUN; j++)
        (out + x)[j] = sums[j];
}

/* Goes down the band before moving along it, so that the rows which neighbours share stay in the nearest cache. */
SIFTCU_CLONED static void blur_down(const blur_job *job, int first_row, int row_count, int thread)
{
    const float *rows[SIFTCU_BAND + 2 * MAX_RADIUS];
    for (int i = 0; i < SIFTCU_BAND + 2 * MAX_RADIUS; i++)
        rows[i] = siftcu_plane_row(job->from, siftcu_clamp(first_row + i - MAX_RADIUS, 0, job->from.height - 1));
    for (int x = 0; x < job->from.width; x += SIFTCU_RUN)
        for (int i = 0; i < row_count; i++)
            convolve_run(siftcu_pyramid_line(job->pyramid, thread, i), rows + MAX_RADIUS + i, x, job);
}

SIFTCU_CLONED static void blur_across(const blur_job *job, float *line, int y)
{
    const float *shifted[2 * MAX_RADIUS + 1];
    for (int i = 0; i <= 2 * MAX_RADIUS; i++)
        shifted[i] = line + i - MAX_RADIUS;
    for (int i = 1; i <= MAX_RADIUS; i++)
        line[-i] = line[0];
    siftcu_pad_row(line, job->to.width, job->to.stride);
    const float *for_next_band =
        siftcu_plane_row(job->from, siftcu_min(y + SIFTCU_BAND + job->radius, job->from.height - 1));
    for (int x = 0; x < job->to.width; x += SIFTCU_RUN) {
        siftcu_prefetch(for_next_band + x, SIFTCU_RUN);
        convolve_run(siftcu_plane_row(job->to, y), shifted + MAX_RADIUS, x, job);
    }
}

SIFTCU_CLONED static void halve_row(siftcu_plane halved, int y, const float *restrict row)
{
    float *out = siftcu_plane_row(halved, y);
    for (ptrdiff_t x = 0; x < halved.width; x++)
        out[x] = row[2 * x];
    siftcu_pad_row(out, halved.width, halved.stride);
}

static void blur_rows(const void *argument, siftcu_task task)
{
    const blur_job *job = argument;
    for (int y = task.first; y < task.end; y++) {
        const int line = (y - task.first) % SIFTCU_BAND;
        if (!line)
            blur_down(job, y, siftcu_min(SIFTCU_BAND, task.end - y), task.thread);
        blur_across(job, siftcu_pyramid_line(job->pyramid, task.thread, line), y);
        if (job->halved && y % 2 == 0)
            halve_row(*job->halved, y / 2, siftcu_plane_row(job->to, y));
    }
}

static void make_gaussian(siftcu_pool *pool, const siftcu_pyramid *pyramid, int octave, int gaussian)
{
    const float had = gaussian ? siftcu_gaussian_sigma((float)gaussian - 1.0f) : pyramid->plan->first_sigma;
    const float wanted = siftcu_gaussian_sigma((float)gaussian), sigma = sqrtf(wanted * wanted - had * had);
    const bool feeds_next = gaussian >= SIFTCU_LEVELS && octave + 1 < pyramid->plan->octave_count;
    blur_job job = {
        .pyramid = pyramid,
        .from = gaussian ? pyramid->gaussians[octave][gaussian - 1] : pyramid->grey,
        .to = pyramid->gaussians[octave][gaussian],
        .halved = feeds_next ? &pyramid->gaussians[octave + 1][gaussian - SIFTCU_LEVELS] : NULL,
        .radius = (int)ceilf(radius_sigmas * sigma),
    };
    siftcu_gaussian_taps(job.taps, job.radius, sigma);
    siftcu_pool_run(pool, blur_rows, &job, job.to.height, siftcu_plane_grain(job.to, pool));
}

void siftcu_cpu_blur(siftcu_pool *pool, const siftcu_pyramid *pyramid)
{
    for (int octave = 0; octave < pyramid->plan->octave_count; octave++)
        for (int gaussian = octave ? SIFTCU_LEVELS : 0; gaussian < SIFTCU_GAUSSIANS; gaussian++)
            make_gaussian(pool, pyramid, octave, gaussian);
}
