/* Finding the extrema of the differences of Gaussians, which are never stored. */
#include "core/sift/ranking.h"
#include "cpu/stages.h"
#include "cpu/strip.h"

enum {
    COLUMN_SAMPLES = SIFTCU_BAND * SIFTCU_LEVELS, /* of a band, which must fit the bits of a word */
    SPAN = 256,                                   /* columns that are searched at once */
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

/* A band of each Gaussian, between the rows above and below. */
typedef struct band_window {
    int first, end;
    const float *rows[SIFTCU_GAUSSIANS][SIFTCU_BAND + 2];
} band_window;

typedef struct candidate_batch {
    int count;
    siftcu_ranked entries[BATCH];
} candidate_batch;

/* A span of columns, and one past either end. A column's samples are numbered by row, and then by middle difference. */
typedef struct band_span {
    _Alignas(
        SIFTCU_CACHE_LINE) float largest[COLUMN_SAMPLES][SPAN + SIFTCU_LINE_FLOATS]; /* of 3 rows by 3 differences */
    uint32_t peaks[SPAN + SIFTCU_LINE_FLOATS]; /* a bit for each sample that is itself that largest */
} band_span;

SIFTCU_INLINE float greatest(float a, float b, float c)
{
    return siftcu_greater(a, siftcu_greater(b, c));
}

/* Goes down the whole band at once, so that each pixel is loaded once. */
SIFTCU_INLINE void compare_down(band_span *restrict span, const band_window *band, int x, int count, float least)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        float own[SIFTCU_BAND + 2][SIFTCU_DIFFERENCES], in_scale[SIFTCU_BAND + 2][SIFTCU_LEVELS];
        uint32_t peaks = 0;
#pragma GCC unroll 16
        for (int row = 0; row < SIFTCU_BAND + 2; row++) {
#pragma GCC unroll 8
            for (int d = 0; d < SIFTCU_DIFFERENCES; d++)
                own[row][d] = fabsf(band->rows[d + 1][row][x + i] - band->rows[d][row][x + i]);
#pragma GCC unroll 8
            for (int d = 0; d < SIFTCU_LEVELS; d++) {
                in_scale[row][d] = greatest(own[row][d], own[row][d + 1], own[row][d + 2]);
                if (row < 2)
                    continue;
                const int sample = (row - 2) * SIFTCU_LEVELS + d;
                const float largest = greatest(in_scale[row - 2][d], in_scale[row - 1][d], in_scale[row][d]);
                span->largest[sample][i] = largest;
                peaks |= own[row - 1][d + 1] >= siftcu_greater(largest, least) ? 1u << sample : 0;
            }
        }
        span->peaks[i] = peaks;
    }
}

/* Gives each column from x on a bit for each of its samples that no neighbour exceeds. */
SIFTCU_CLONED static void flag_extrema(uint32_t *restrict flags, const detect_job *job, const band_window *band, int x,
                                       int count)
{
    band_span span;
    compare_down(&span, band, x - 1, siftcu_whole_vectors(count + 2), SIFTCU_CONTRAST_SLACK * job->thresholds.contrast);
    const uint32_t in_band = (1u << (band->end - band->first) * SIFTCU_LEVELS) - 1;
    for (int i = 0; i < count; i++) {
        uint32_t exceeded = 0;
#pragma GCC unroll 32
        for (int sample = 0; sample < COLUMN_SAMPLES; sample++) {
            const float *largest = &span.largest[sample][i];
            // NOLINTNEXTLINE(clang-analyzer-core.*): the span runs on past count
            exceeded |= siftcu_greater(largest[0], largest[2]) > largest[1] ? 1u << sample : 0;
        }
        flags[i] = span.peaks[i + 1] & ~exceeded & in_band;
    }
}

static void read_neighbourhood(siftcu_neighbourhood *dog, const band_window *band, int x, int y, int difference)
{
    for (int d = 0; d < 3; d++)
        for (int row = 0; row < 3; row++) {
            const float *fine = band->rows[difference + d - 1][y - band->first + row] + x - 1;
            const float *coarse = band->rows[difference + d][y - band->first + row] + x - 1;
            for (int column = 0; column < 3; column++)
                dog->at[d][row][column] = coarse[column] - fine[column];
        }
}

static void flush_batch(const detect_job *job, candidate_batch *batch)
{
    siftcu_shortlist_add(job->list, batch->entries, batch->count);
    batch->count = 0;
}

static void examine(const detect_job *job, candidate_batch *batch, const band_window *band, int x, int y,
                    int difference)
{
    siftcu_neighbourhood dog;
    read_neighbourhood(&dog, band, x, y, difference);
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

/* The columns that have flags are listed first, since no branch could foresee which they are. */
static void search_span(const detect_job *job, candidate_batch *batch, const band_window *band, int x, int count)
{
    uint32_t flags[SPAN];
    flag_extrema(flags, job, band, x, count);
    int columns[SPAN], flagged = 0;
    for (int i = 0; i < count; i++) {
        columns[flagged] = i;
        flagged += flags[i] != 0;
    }
    for (int n = 0; n < flagged; n++)
        for (uint32_t left = flags[columns[n]]; left; left &= left - 1) {
            const int sample = __builtin_ctz(left);
            examine(job, batch, band, x + columns[n], band->first + sample / SIFTCU_LEVELS, 1 + sample % SIFTCU_LEVELS);
        }
}

static void search_band(const detect_job *job, candidate_batch *batch, const siftcu_strip *strip, int first, int end)
{
    if (end <= first)
        return;
    band_window band = {.first = first, .end = end};
    for (int g = 0; g < SIFTCU_GAUSSIANS; g++)
        for (int row = 0; row < SIFTCU_BAND + 2; row++)
            band.rows[g][row] = siftcu_strip_row(strip, g, siftcu_min(first + row - 1, end));
    const int last_column = job->octave.width - 1;
    for (int x = 1; x < last_column; x += SPAN)
        search_span(job, batch, &band, x, siftcu_min(SPAN, last_column - x));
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
