/* A row is warped in runs, each in three passes. Only the second, which copies each pixel's taps as whole words, has
 * scattered reads, so the other two are vectorised. */
#include "cpu/warp.h"

#include "core/pool.h"
#include "cpu/avx512.h"

#include <assert.h>

enum {
    RUN = 128,              /* pixels */
    BLOCK = 16,             /* pixels whose words fill a vector */
    MAX_SHUFFLED_BYTES = 3, /* of a pixel: with more, a block's taps fill more than a vector of each row */
    EACH_BYTE = 0x01010101,
    BYTE_PLACES = 0x03020100,
    PREFETCHED_ROWS = 2 * SIFTCU_TAPS,
    ROWS_PER_TASK = 16,
    MAX_WORDS = SIFTCU_MAX_CHANNELS * sizeof(uint16_t), /* a row of taps has a word for each byte of a pixel */
};

static_assert(SIFTCU_TAPS == sizeof(uint32_t) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "taps are read as words");

typedef struct run {
    int first, count, y;
    _Alignas(SIFTCU_CACHE_LINE) int left[RUN], top[RUN];
    float across[RUN], down[RUN];
    uint32_t words[SIFTCU_TAPS][MAX_WORDS][RUN];
} run;

/* The first pixel past a column of cells. */
SIFTCU_INLINE int end_of_column(const siftcu_plane_mesh *mesh, int column, int limit)
{
    const float end = ceilf(((float)column + 1 - mesh->first_cell[0]) / mesh->cells_per_pixel[0]);
    return column == SIFTCU_MESH_CELLS - 1 ? limit : (int)siftcu_lesser(end, (float)limit);
}

SIFTCU_INLINE void locate_taps(run *restrict pixels, const siftcu_warp_job *job)
{
    const int first = pixels->first, limit = first + pixels->count;
    const int width = job->plane.width, height = job->plane.height;
    for (int start = first, column = siftcu_find_cell(&job->mesh, 0, first); start < limit; column++) {
        const siftcu_source_line line = siftcu_find_source_line(&job->mesh, column, pixels->y);
        const int end = siftcu_max(end_of_column(&job->mesh, column, limit), start);
        for (int i = start - first; i < end - first; i++) {
            const siftcu_taps across = siftcu_find_taps(&line, 0, first + i, width);
            const siftcu_taps down = siftcu_find_taps(&line, 1, first + i, height);
            pixels->left[i] = across.first;
            pixels->across[i] = across.fraction;
            pixels->top[i] = down.first;
            pixels->down[i] = down.fraction;
        }
        start = end;
    }
}

SIFTCU_INLINE void store_row_of_taps(run *restrict pixels, int i, int row, const uint8_t *taps, int pixel_bytes)
{
    SIFTCU_UNROLL
    for (int word = 0; word < pixel_bytes; word++)
        memcpy(&pixels->words[row][word][i], taps + word * sizeof(uint32_t), sizeof(uint32_t));
}

static void fetch_taps_at_edge(run *restrict pixels, int i, const siftcu_warp_plane *plane, ptrdiff_t pixel_bytes)
{
    for (int row = 0; row < SIFTCU_TAPS; row++) {
        const uint8_t *from = (const uint8_t *)plane->from +
                              siftcu_clamp(pixels->top[i] + row, 0, plane->height - 1) * plane->from_stride;
        uint8_t taps[MAX_WORDS * sizeof(uint32_t)];
        for (int tap = 0; tap < SIFTCU_TAPS; tap++)
            memcpy(taps + tap * pixel_bytes,
                   from + siftcu_clamp(pixels->left[i] + tap, 0, plane->width - 1) * pixel_bytes, pixel_bytes);
        store_row_of_taps(pixels, i, row, taps, (int)pixel_bytes);
    }
}

#if SIFTCU_AVX512
/* Neighbouring pixels mostly have their taps in the same few bytes of five rows, which are then loaded once and
 * shuffled. False if those from `first` on do not. */
SIFTCU_WITH_AVX512 static bool shuffle_taps(run *restrict pixels, int first, const siftcu_warp_plane *plane,
                                            int pixel_bytes)
{
    const int last = first + BLOCK - 1, span = (int)sizeof(__m512i) / pixel_bytes;
    const int left = siftcu_min(pixels->left[first], plane->width - span),
              top = siftcu_min(pixels->top[first], pixels->top[last]);
    const __m512i across = _mm512_sub_epi32(_mm512_loadu_si512(pixels->left + first), _mm512_set1_epi32(left));
    const __m512i down = _mm512_sub_epi32(_mm512_loadu_si512(pixels->top + first), _mm512_set1_epi32(top));
    if (left < 0 || top < 0 || top + SIFTCU_TAPS >= plane->height ||
        _mm512_cmpgt_epu32_mask(across, _mm512_set1_epi32(span - SIFTCU_TAPS)) ||
        _mm512_cmpgt_epu32_mask(down, _mm512_set1_epi32(1)))
        return false;
    /* Each byte of a word gets the word's place, in the upper row or the lower, and then its own place in the word. */
    const __m512i places =
        _mm512_add_epi32(_mm512_mullo_epi32(across, _mm512_set1_epi32(pixel_bytes * EACH_BYTE)),
                         _mm512_mullo_epi32(down, _mm512_set1_epi32((int)sizeof(__m512i) * EACH_BYTE)));
    const uint8_t *from = (const uint8_t *)plane->from + top * plane->from_stride + (ptrdiff_t)left * pixel_bytes;
    /* A frame has left the cache while it waited for its mesh. */
    __builtin_prefetch(from + siftcu_min(PREFETCHED_ROWS, plane->height - 1 - top) * plane->from_stride);
    __m512i rows[SIFTCU_TAPS + 1];
    for (int row = 0; row <= SIFTCU_TAPS; row++)
        rows[row] =
            _mm512_maskz_loadu_epi8(UINT64_MAX >> sizeof(__m512i) % pixel_bytes, from + row * plane->from_stride);
    for (int word = 0; word < pixel_bytes; word++) {
        const __m512i bytes =
            _mm512_add_epi32(places, _mm512_set1_epi32(BYTE_PLACES + word * (int)sizeof(uint32_t) * EACH_BYTE));
        for (int row = 0; row < SIFTCU_TAPS; row++)
            _mm512_storeu_si512(&pixels->words[row][word][first],
                                _mm512_permutex2var_epi8(rows[row], bytes, rows[row + 1]));
    }
    return true;
}
#endif

SIFTCU_INLINE void copy_taps(run *restrict pixels, int first, int end, const siftcu_warp_plane *plane, int pixel_bytes)
{
    const uint8_t *from = plane->from;
    const ptrdiff_t stride = plane->from_stride;
    const unsigned lefts = siftcu_max(plane->width - SIFTCU_TAPS + 1, 0);
    const unsigned tops = siftcu_max(plane->height - SIFTCU_TAPS + 1, 0);
    for (int i = first; i < end; i++) {
        const unsigned left = pixels->left[i], top = pixels->top[i];
        if (__builtin_expect(left >= lefts || top >= tops, false)) {
            fetch_taps_at_edge(pixels, i, plane, pixel_bytes);
            continue;
        }
        const uint8_t *taps = from + top * stride + (size_t)left * pixel_bytes;
        SIFTCU_UNROLL
        for (int row = 0; row < SIFTCU_TAPS; row++)
            store_row_of_taps(pixels, i, row, taps + row * stride, pixel_bytes);
    }
}

SIFTCU_INLINE void fetch_taps(run *restrict pixels, const siftcu_warp_plane *plane, int pixel_bytes)
{
    for (int first = 0; first < pixels->count; first += BLOCK) {
        const int end = siftcu_min(first + BLOCK, pixels->count);
#if SIFTCU_AVX512
        if (pixel_bytes <= MAX_SHUFFLED_BYTES && end - first == BLOCK && siftcu_has_avx512() &&
            shuffle_taps(pixels, first, plane, pixel_bytes))
            continue;
#endif
        copy_taps(pixels, first, end, plane, pixel_bytes);
    }
}

/* `sample` counts along a row of taps, through their channels. */
SIFTCU_INLINE float read_sample(const run *pixels, int i, int row, int sample, int sample_bytes)
{
    const int bit = 8 * sample * sample_bytes;
    return (float)(int)(pixels->words[row][bit / 32][i] >> bit % 32 & ((1u << 8 * sample_bytes) - 1));
}

SIFTCU_INLINE float filter_channel(const run *pixels, int i, int channel, int channels, int sample_bytes)
{
    float across[SIFTCU_TAPS], down[SIFTCU_TAPS], sum = 0;
    siftcu_weigh_taps(pixels->across[i], across);
    siftcu_weigh_taps(pixels->down[i], down);
    SIFTCU_UNROLL
    for (int row = 0; row < SIFTCU_TAPS; row++) {
        float along = 0;
        SIFTCU_UNROLL
        for (int tap = 0; tap < SIFTCU_TAPS; tap++)
            along += across[tap] * read_sample(pixels, i, row, tap * channels + channel, sample_bytes);
        sum += down[row] * along;
    }
    return sum;
}

SIFTCU_INLINE void filter(const run *restrict pixels, const siftcu_warp_plane *plane, int channels, int sample_bytes)
{
    const int bits = plane->bits, shift = plane->shift, count = pixels->count;
    uint8_t *restrict to = (uint8_t *)plane->to + pixels->y * plane->to_stride;
    to += (ptrdiff_t)pixels->first * channels * sample_bytes;
    for (int i = 0; i < count; i++) {
        SIFTCU_UNROLL
        for (int channel = 0; channel < channels; channel++) {
            const int sample =
                siftcu_round_sample(filter_channel(pixels, i, channel, channels, sample_bytes), bits, shift);
            if (sample_bytes == 1)
                to[i * channels + channel] = (uint8_t)sample;
            else
                ((uint16_t *)to)[i * channels + channel] = (uint16_t)sample;
        }
    }
}

/* Each layout gets loops of its own. */
SIFTCU_INLINE void resample_layout(run *pixels, const siftcu_warp_plane *plane, int channels, int sample_bytes)
{
    if (plane->channels != channels || siftcu_sample_bytes(plane) != sample_bytes)
        return;
    fetch_taps(pixels, plane, channels * sample_bytes);
    filter(pixels, plane, channels, sample_bytes);
}

SIFTCU_INLINE void resample(run *pixels, const siftcu_warp_plane *plane, int sample_bytes)
{
    resample_layout(pixels, plane, 1, sample_bytes);
    resample_layout(pixels, plane, 2, sample_bytes);
    resample_layout(pixels, plane, 3, sample_bytes);
    resample_layout(pixels, plane, 4, sample_bytes);
}

SIFTCU_CLONED static void warp_rows(const void *any_job, siftcu_task task)
{
    const siftcu_warp_job *job = any_job;
    run pixels;
    for (pixels.y = task.first; pixels.y < task.end; pixels.y++)
        for (pixels.first = 0; pixels.first < job->plane.width; pixels.first += RUN) {
            pixels.count = siftcu_min(RUN, job->plane.width - pixels.first);
            locate_taps(&pixels, job);
            resample(&pixels, &job->plane, sizeof(uint8_t));
            resample(&pixels, &job->plane, sizeof(uint16_t));
        }
}

siftcu_status siftcu_cpu_warp(siftcu_context *context, siftcu_warp_queue *queue, const siftcu_warp_job *jobs, int count,
                              void *stream, siftcu_error *err)
{
    (void)queue, (void)stream, (void)err;
    for (int i = 0; i < count; i++)
        siftcu_pool_run(context->state, warp_rows, &jobs[i], jobs[i].plane.height, ROWS_PER_TASK);
    return SIFTCU_OK;
}
