/* Finding the extrema of the differences of Gaussians, which are never stored. */
#include "core/sift/ranking.h"
#include "cpu/stages.h"

#include <endian.h>

enum {
    SPAN = 128,  /* samples of a row that are searched at once */
    BATCH = 256, /* candidates that a thread gathers before it takes the shortlist's lock */
};

typedef struct detect_job {
    const siftcu_plane *gaussians;
    siftcu_octave octave;
    siftcu_thresholds thresholds;
    siftcu_mask mask;
    siftcu_shortlist *list;
} detect_job;

typedef struct candidate_batch {
    int count;
    siftcu_ranked entries[BATCH];
} candidate_batch;

/* For the middle differences, along a span and one sample past either end. */
typedef struct span_magnitudes {
    float own[SIFTCU_LEVELS][SPAN + SIFTCU_LINE_FLOATS];
    float largest[SIFTCU_LEVELS][SPAN + SIFTCU_LINE_FLOATS]; /* of the 3 rows by 3 differences around */
} span_magnitudes;

SIFTCU_INLINE void measure_span(span_magnitudes *restrict span, const siftcu_plane *gaussians, int x, int y, int count)
{
    const float *first = siftcu_plane_row(gaussians[0], y) + x;
    const ptrdiff_t down = gaussians[0].stride, deeper = gaussians[1].pixels - gaussians[0].pixels;
    for (int i = 0; i < count; i++) {
        float own[SIFTCU_DIFFERENCES], column[SIFTCU_DIFFERENCES];
#pragma GCC unroll 8
        for (int d = 0; d < SIFTCU_DIFFERENCES; d++) {
            const float *fine = first + d * deeper + i, *coarse = fine + deeper;
            const float above = fabsf(coarse[-down] - fine[-down]), below = fabsf(coarse[down] - fine[down]);
            own[d] = fabsf(*coarse - *fine);
            column[d] = siftcu_greater(own[d], siftcu_greater(above, below));
        }
#pragma GCC unroll 8
        for (int d = 0; d < SIFTCU_LEVELS; d++) {
            span->own[d][i] = own[d + 1];
            span->largest[d][i] = siftcu_greater(column[d], siftcu_greater(column[d + 1], column[d + 2]));
        }
    }
}

/* Sets bit d of flags[i] if no neighbour exceeds sample x + i of difference d + 1. */
SIFTCU_CLONED static void flag_extrema(uint8_t *restrict flags, const detect_job *job, int x, int y, int count)
{
    _Alignas(SIFTCU_CACHE_LINE) span_magnitudes span;
    measure_span(&span, job->gaussians, x - 1, y, siftcu_whole_vectors(count + 2));
    const float least = SIFTCU_CONTRAST_SLACK * job->thresholds.contrast;
    for (int i = 0; i < count; i++) {
        int bits = 0;
#pragma GCC unroll 8
        for (int d = 0; d < SIFTCU_LEVELS; d++) {
            // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the span runs on past count
            const float *largest = &span.largest[d][i], own = span.own[d][i + 1];
            const float neighbour = siftcu_greater(largest[0], siftcu_greater(largest[1], largest[2]));
            bits |= ((own >= neighbour) & (own > least)) ? 1 << d : 0;
        }
        flags[i] = (uint8_t)bits;
    }
}

static void read_neighbourhood(siftcu_neighbourhood *dog, const siftcu_plane *gaussians, int x, int y, int difference)
{
    for (int d = 0; d < 3; d++)
        for (int row = 0; row < 3; row++) {
            const float *fine = siftcu_plane_row(gaussians[difference + d - 1], y + row - 1) + x - 1;
            const float *coarse = siftcu_plane_row(gaussians[difference + d], y + row - 1) + x - 1;
            for (int column = 0; column < 3; column++)
                dog->at[d][row][column] = coarse[column] - fine[column];
        }
}

static void flush_batch(const detect_job *job, candidate_batch *batch)
{
    siftcu_shortlist_add(job->list, batch->entries, batch->count);
    batch->count = 0;
}

static void examine(const detect_job *job, candidate_batch *batch, int x, int y, int difference)
{
    siftcu_neighbourhood dog;
    read_neighbourhood(&dog, job->gaussians, x, y, difference);
    siftcu_candidate candidate;
    if (!siftcu_wins_ties(&dog) || !siftcu_localise(&dog, job->octave, x, y, difference, job->thresholds, &candidate) ||
        !siftcu_mask_allows(job->mask, candidate.x, candidate.y))
        return;
    const float score = siftcu_score(candidate, &dog, job->octave, job->thresholds.largest_scale);
    const uint64_t key = siftcu_rank_key(score, siftcu_sample_number(job->octave, x, y, difference));
    batch->entries[batch->count++] = (siftcu_ranked){key, candidate};
    if (batch->count == BATCH)
        flush_batch(job, batch);
}

/* Flags are few, so they are read eight at a time. */
static void search_span(const detect_job *job, candidate_batch *batch, int x, int y, int count)
{
    uint64_t words[SPAN / 8] = {0};
    flag_extrema((uint8_t *)words, job, x, y, count);
    for (int g = 0; g < SIFTCU_GAUSSIANS; g++)
        siftcu_prefetch(siftcu_plane_row(job->gaussians[g], siftcu_min(y + 2, job->octave.height - 1)) + x, count);
    for (int w = 0; 8 * w < count; w++)
        for (uint64_t word = le64toh(words[w]); word; word &= word - 1) {
            const int bit = __builtin_ctzll(word);
            examine(job, batch, x + 8 * w + bit / 8, y, 1 + bit % 8);
        }
}

static void search_rows(const void *argument, siftcu_task task)
{
    const detect_job *job = argument;
    const int last_column = job->octave.width - 1;
    candidate_batch batch;
    batch.count = 0;
    for (int y = task.first + 1; y <= task.end; y++)
        for (int x = 1; x < last_column; x += SPAN)
            search_span(job, &batch, x, y, siftcu_min(SPAN, last_column - x));
    flush_batch(job, &batch);
}

/* Coarse octaves go first: they are still in the cache, and their high scores turn most later candidates away. */
void siftcu_cpu_detect(siftcu_pool *pool, const siftcu_pyramid *pyramid, siftcu_mask mask, siftcu_shortlist *list)
{
    const siftcu_plan *plan = pyramid->plan;
    siftcu_shortlist_clear(list);
    for (int octave = plan->octave_count - 1; octave >= 0; octave--) {
        const detect_job job = {pyramid->gaussians[octave], plan->octaves[octave], plan->thresholds, mask, list};
        siftcu_pool_run(pool, search_rows, &job, job.octave.height - 2, siftcu_plane_grain(job.gaussians[0], pool));
    }
}
