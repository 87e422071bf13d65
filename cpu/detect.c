/* Finding the extrema of the differences of Gaussians, which are never stored. */
#include "core/sift/ranking.h"
#include "cpu/stages.h"
#include "cpu/strip.h"

#include <endian.h>

enum {
    SPAN = 256,  /* samples of a row that are searched at once */
    BATCH = 256, /* candidates that a thread gathers before it takes the shortlist's lock */
};

typedef struct detect_job {
    const siftcu_pyramid *pyramid;
    int octave_index;
    siftcu_octave octave;
    siftcu_thresholds thresholds;
    siftcu_mask mask;
    siftcu_shortlist *list;
} detect_job;

/* A row of each Gaussian, between the rows above and below. */
typedef struct row_window {
    int y;
    const float *rows[SIFTCU_GAUSSIANS][3];
} row_window;

typedef struct candidate_batch {
    int count;
    siftcu_ranked entries[BATCH];
} candidate_batch;

/* For the middle differences, along a span and one sample past either end. */
typedef struct span_magnitudes {
    float own[SIFTCU_LEVELS][SPAN + SIFTCU_LINE_FLOATS];
    float largest[SIFTCU_LEVELS][SPAN + SIFTCU_LINE_FLOATS]; /* of the 3 rows by 3 differences around */
} span_magnitudes;

SIFTCU_INLINE void measure_span(span_magnitudes *restrict span, const row_window *window, int x, int count)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        float own[SIFTCU_DIFFERENCES], column[SIFTCU_DIFFERENCES];
#pragma GCC unroll 8
        for (int d = 0; d < SIFTCU_DIFFERENCES; d++) {
            const float *const *fine = window->rows[d], *const *coarse = window->rows[d + 1];
            const float above = fabsf(coarse[0][x + i] - fine[0][x + i]);
            const float below = fabsf(coarse[2][x + i] - fine[2][x + i]);
            own[d] = fabsf(coarse[1][x + i] - fine[1][x + i]);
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
SIFTCU_CLONED static void flag_extrema(uint8_t *restrict flags, const detect_job *job, const row_window *window, int x,
                                       int count)
{
    _Alignas(SIFTCU_CACHE_LINE) span_magnitudes span;
    measure_span(&span, window, x - 1, siftcu_whole_vectors(count + 2));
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

static void read_neighbourhood(siftcu_neighbourhood *dog, const row_window *window, int x, int difference)
{
    for (int d = 0; d < 3; d++)
        for (int row = 0; row < 3; row++) {
            const float *fine = window->rows[difference + d - 1][row] + x - 1;
            const float *coarse = window->rows[difference + d][row] + x - 1;
            for (int column = 0; column < 3; column++)
                dog->at[d][row][column] = coarse[column] - fine[column];
        }
}

static void flush_batch(const detect_job *job, candidate_batch *batch)
{
    siftcu_shortlist_add(job->list, batch->entries, batch->count);
    batch->count = 0;
}

static void examine(const detect_job *job, candidate_batch *batch, const row_window *window, int x, int difference)
{
    const int y = window->y;
    siftcu_neighbourhood dog;
    read_neighbourhood(&dog, window, x, difference);
    siftcu_candidate candidate;
    if (!siftcu_wins_ties(&dog) || !siftcu_localise(&dog, job->octave, x, y, difference, job->thresholds, &candidate) ||
        !siftcu_mask_allows(job->mask, candidate.x, candidate.y))
        return;
    const float score = siftcu_score(candidate, &dog, job->octave, job->thresholds);
    const uint64_t key = siftcu_rank_key(score, siftcu_sample_number(job->octave, x, y, difference));
    batch->entries[batch->count++] = (siftcu_ranked){key, candidate};
    if (batch->count == BATCH)
        flush_batch(job, batch);
}

/* Flags are few, so they are read eight at a time. */
static void search_span(const detect_job *job, candidate_batch *batch, const row_window *window, int x, int count)
{
    uint64_t words[SPAN / 8] = {0};
    flag_extrema((uint8_t *)words, job, window, x, count);
    for (int w = 0; 8 * w < count; w++)
        for (uint64_t word = le64toh(words[w]); word; word &= word - 1) {
            const int bit = __builtin_ctzll(word);
            examine(job, batch, window, x + 8 * w + bit / 8, 1 + bit % 8);
        }
}

/* Goes down the band before moving along it, so that the rows which neighbours share stay in the nearest cache. */
static void search_band(const detect_job *job, candidate_batch *batch, const siftcu_strip *strip, int first, int end)
{
    row_window windows[SIFTCU_BAND];
    for (int y = first; y < end; y++) {
        windows[y - first].y = y;
        for (int g = 0; g < SIFTCU_GAUSSIANS; g++)
            for (int row = 0; row < 3; row++)
                windows[y - first].rows[g][row] = siftcu_strip_row(strip, g, y + row - 1);
    }
    const int last_column = job->octave.width - 1;
    for (int x = 1; x < last_column; x += SPAN)
        for (int y = first; y < end; y++)
            search_span(job, batch, &windows[y - first], x, siftcu_min(SPAN, last_column - x));
}

static void search_strip(const void *argument, siftcu_task task)
{
    const detect_job *job = argument;
    siftcu_strip strip = siftcu_begin_strip(job->pyramid, job->octave_index, task.first, task.thread);
    candidate_batch batch;
    batch.count = 0;
    for (int first = strip.first; first < strip.end; first += SIFTCU_BAND) {
        const int end = siftcu_min(first + SIFTCU_BAND, strip.end);
        siftcu_blur_band(&strip, end);
        search_band(job, &batch, &strip, siftcu_max(first, 1), siftcu_min(end, job->octave.height - 1));
    }
    flush_batch(job, &batch);
}

void siftcu_cpu_detect(siftcu_pool *pool, const siftcu_pyramid *pyramid, siftcu_mask mask, siftcu_shortlist *list)
{
    const siftcu_plan *plan = pyramid->plan;
    siftcu_shortlist_clear(list);
    for (int octave = 0; octave < plan->octave_count; octave++) {
        const detect_job job = {pyramid, octave, plan->octaves[octave], plan->thresholds, mask, list};
        siftcu_pool_run(pool, search_strip, &job, siftcu_count_strips(pyramid, octave), 1);
    }
}
