/* The contrast stretch, which finds black and white for a 16-bit or float image that comes without them. It is a block
 * step (core/parallel.h). It only sorts, adds, and multiplies by powers of two, so both back ends get the same bits.
 *
 * The range is that of a lattice of samples, less its outliers: the whiskers of a box plot. Three things alter it.
 *     On a smooth ground, the outliers are the picture, such as a few beads, so it is the range of the whole image.
 *     It is widened so that noise stays below the contrast threshold.
 *     If it fills enough of the nominal range, it is that range, so an ordinary picture is taken as it is. */
#ifndef SIFTCU_CORE_STRETCH_H
#define SIFTCU_CORE_STRETCH_H

#include "core/parallel.h"
#include "core/sift/grey.h"

enum {
    SIFTCU_PROBES = 1024,       /* places a decile to within 1% of the pixels; a power of two, for the sort */
    SIFTCU_LATTICE_STEP = 391,  /* about SIFTCU_PROBES over the golden ratio squared, which covers the image evenly */
    SIFTCU_LEAST_TEXTURED = 16, /* with texture at under 1 probe in so many, the image is made of flat areas */
    SIFTCU_SCAN_STEP = 3, /* between the probes of a scan, in pixels: near enough to meet any blob that SIFT finds */
};

/* A float beyond this marks missing data, and one below its reciprocal is 0. So no sum overflows or is subnormal. */
#define SIFTCU_LARGEST_SAMPLE 1e30f
/* In standard deviations of the noise. Over this range noise stays below the default contrast threshold, and a blob of
 * 5 exceeds it. */
#define SIFTCU_QUIET_RANGE 256.0f
/* Fine texture passes for noise, so a picture is widened only to this, and no further than its outliers. */
#define SIFTCU_NEARLY_QUIET_RANGE 64.0f
/* In counts. Over this range, rounding to integers stays below the threshold. */
#define SIFTCU_LEAST_INTEGER_RANGE 64.0f
/* A picture that fills this share of the nominal range has as much contrast there as a dull one has in 8 bits. */
#define SIFTCU_NOMINAL_SHARE 0.25f
/* A ground is smooth if its interquartile range is so many times less than the interdecile range. A Gaussian blob whose
 * tails fail this test is wide enough for the whiskers to reach over a quarter of its height, so it is not clipped. */
#define SIFTCU_SMOOTH_GROUND 16.0f

typedef struct siftcu_stretch_workspace {
    float values[SIFTCU_PROBES], noises[SIFTCU_PROBES]; /* infinite for a probe that is left out */
    bool textured[SIFTCU_PROBES];
    uint64_t highest, lowest; /* as keys; that of the lowest is of its negative */
} siftcu_stretch_workspace;

/* What five pixels of a row tell. */
typedef struct siftcu_probe {
    float value;   /* the median of the middle three, so that a dead pixel counts for nothing */
    float noise;   /* over many probes of white noise, its median is the standard deviation */
    bool valid;    /* no pixel is missing */
    bool textured; /* the three differ, unlike those of a no-data border or a saturated glint */
} siftcu_probe;

/* NaN if it is missing. */
SIFTCU_STEP float siftcu_read_for_stretch(const siftcu_image *image, int x, int y)
{
    const uint8_t *row = (const uint8_t *)image->pixels + y * image->stride;
    const int column = siftcu_clamp(x, 0, image->width - 1);
    if (image->format == SIFTCU_FORMAT_GREY16)
        return ((const uint16_t *)row)[column];
    const float value = ((const float *)row)[column];
    if (fabsf(value) < 1.0f / SIFTCU_LARGEST_SAMPLE)
        return 0.0f;
    return fabsf(value) <= SIFTCU_LARGEST_SAMPLE ? value : NAN;
}

SIFTCU_STEP siftcu_probe siftcu_probe_at(const siftcu_image *image, int x, int y)
{
    const float left = siftcu_read_for_stretch(image, x - 1, y), right = siftcu_read_for_stretch(image, x + 1, y);
    const float centre = siftcu_read_for_stretch(image, x, y);
    /* Second differences. Smooth texture makes the near one small, and a colour mosaic the far one. */
    const float near = fabsf((centre - left) + (centre - right));
    const float far = fabsf((centre - siftcu_read_for_stretch(image, x - 2, y)) +
                            (centre - siftcu_read_for_stretch(image, x + 2, y)));
    const siftcu_probe probe = {
        siftcu_greater(siftcu_lesser(left, right), siftcu_lesser(siftcu_greater(left, right), centre)),
        siftcu_lesser(far, near),
        near < INFINITY,
        near < INFINITY && left != centre && centre != right && left != right,
    };
    return probe;
}

SIFTCU_STEP siftcu_probe siftcu_probe_lattice(const siftcu_image *image, int index)
{
    const int column = index * SIFTCU_LATTICE_STEP % SIFTCU_PROBES;
    return siftcu_probe_at(image, (2 * column + 1) * image->width / (2 * SIFTCU_PROBES),
                           (2 * index + 1) * image->height / (2 * SIFTCU_PROBES));
}

SIFTCU_STEP void siftcu_order_pair(float *values, int first, int second)
{
    const float a = values[first], b = values[second];
    values[first] = siftcu_lesser(a, b);
    values[second] = siftcu_greater(a, b);
}

/* A bitonic sort of both arrays. */
SIFTCU_STEP void siftcu_sort_probes(siftcu_stretch_workspace *work)
{
    for (int run = 1; run < SIFTCU_PROBES; run *= 2)
        for (int gap = run; gap > 0; gap /= 2) {
            siftcu_block_sync();
            SIFTCU_FOR_BLOCK (pair, SIFTCU_PROBES / 2) {
                const int first = 2 * pair - (pair & (gap - 1));
                const int second = first ^ (gap == run ? 2 * run - 1 : gap);
                siftcu_order_pair(work->values, first, second);
                siftcu_order_pair(work->noises, first, second);
            }
        }
    siftcu_block_sync();
}

/* The sorted values, and the noise. */
typedef struct siftcu_sample_set {
    const float *values;
    int count;
    float noise;
} siftcu_sample_set;

SIFTCU_STEP siftcu_sample_set siftcu_take_samples(const siftcu_image *image, siftcu_stretch_workspace *work)
{
    int own_valid = 0, own_textured = 0, valid, textured;
    SIFTCU_FOR_BLOCK (i, SIFTCU_PROBES) {
        const siftcu_probe probe = siftcu_probe_lattice(image, i);
        work->values[i] = probe.valid ? probe.value : INFINITY;
        work->noises[i] = probe.valid ? probe.noise : INFINITY;
        work->textured[i] = probe.textured;
        own_valid += probe.valid;
        own_textured += probe.textured;
    }
    siftcu_block_exclusive_sum(own_valid, &valid);
    siftcu_block_exclusive_sum(own_textured, &textured);
    const bool keeps_flat = textured * SIFTCU_LEAST_TEXTURED < valid;
    SIFTCU_FOR_BLOCK (i, SIFTCU_PROBES)
        if (!keeps_flat && !work->textured[i])
            work->values[i] = INFINITY;
    siftcu_sort_probes(work);
    const siftcu_sample_set samples = {work->values, keeps_flat ? valid : textured, work->noises[valid / 2]};
    return samples;
}

/* From the quantile 1 / parts to the same from the top. */
SIFTCU_STEP siftcu_range siftcu_central_range(siftcu_sample_set samples, int parts)
{
    const int outside = samples.count / parts;
    const siftcu_range range = {samples.values[outside], samples.values[samples.count - 1 - outside]};
    return range;
}

/* Tukey's whiskers, but from the deciles: the furthest samples within an interdecile range of them. */
SIFTCU_STEP siftcu_range siftcu_find_whiskers(siftcu_sample_set samples, siftcu_range deciles)
{
    const float *lowest = samples.values, *highest = samples.values + samples.count - 1;
    while (deciles.black - *lowest > siftcu_span(deciles))
        lowest++;
    while (*highest - deciles.white > siftcu_span(deciles))
        highest--;
    const siftcu_range range = {*lowest, *highest};
    return range;
}

/* Keys have the order of their floats, and are above 0. */
SIFTCU_STEP uint64_t siftcu_key_of(float value)
{
    const uint32_t bits = siftcu_float_bits(value);
    return bits >> 31 ? ~bits : bits | 1u << 31;
}

SIFTCU_STEP float siftcu_value_of(uint64_t key)
{
    const uint32_t bits = key >> 31 ? (uint32_t)key ^ 1u << 31 : ~(uint32_t)key;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Of the samples and of a scan of the whole image, since the lattice may miss small objects. */
SIFTCU_STEP siftcu_range siftcu_find_extremes(const siftcu_image *image, siftcu_sample_set samples,
                                              siftcu_stretch_workspace *work)
{
    const int columns = siftcu_divide_up(image->width, SIFTCU_SCAN_STEP);
    const int count = columns * siftcu_divide_up(image->height, SIFTCU_SCAN_STEP);
    float lowest = samples.values[0], highest = samples.values[samples.count - 1];
    SIFTCU_FOR_BLOCK (i, count) {
        const siftcu_probe probe =
            siftcu_probe_at(image, i % columns * SIFTCU_SCAN_STEP, i / columns * SIFTCU_SCAN_STEP);
        lowest = probe.valid ? siftcu_lesser(probe.value, lowest) : lowest;
        highest = probe.valid ? siftcu_greater(probe.value, highest) : highest;
    }
    if (siftcu_block_thread() == 0)
        work->lowest = work->highest = 0;
    siftcu_block_sync();
    siftcu_atomic_max(&work->lowest, siftcu_key_of(-lowest));
    siftcu_atomic_max(&work->highest, siftcu_key_of(highest));
    siftcu_block_sync();
    const siftcu_range range = {-siftcu_value_of(work->lowest), siftcu_value_of(work->highest)};
    return range;
}

/* To at least `span`: downwards as far as `lowest`, and then upwards. */
SIFTCU_STEP siftcu_range siftcu_widen_range(siftcu_range range, float span, float lowest)
{
    if (siftcu_span(range) < span) {
        range.black = siftcu_greater(range.white - span, lowest);
        range.white = range.black + span;
    }
    return range;
}

/* With the ends that the image has in place of those found. Where these would cross, the span is kept. */
SIFTCU_STEP siftcu_range siftcu_keep_given_ends(siftcu_range found, const siftcu_image *image)
{
    siftcu_range range = found;
    if (!isnan(image->black)) {
        range.black = image->black;
        range.white = found.white > image->black ? found.white : image->black + siftcu_span(found);
    } else if (!isnan(image->white)) {
        range.black = found.black < image->white ? found.black : image->white - siftcu_span(found);
        range.white = image->white;
    }
    return range;
}

/* Whether it fills its share of the nominal range, and passes neither end by more. */
SIFTCU_STEP bool siftcu_suits_nominal(siftcu_range range, siftcu_range nominal)
{
    const float share = SIFTCU_NOMINAL_SHARE * siftcu_span(nominal);
    return siftcu_span(range) >= share && nominal.black - range.black <= share && range.white - nominal.white <= share;
}

/* Black and white are equal if the image is flat. */
SIFTCU_STEP siftcu_range siftcu_measure_range(const siftcu_image *image, siftcu_sample_set samples,
                                              siftcu_range nominal, siftcu_stretch_workspace *work)
{
    const siftcu_range deciles = siftcu_central_range(samples, 10);
    const float interquartile = siftcu_span(siftcu_central_range(samples, 4));
    /* That of noise alone is 0.9 standard deviations, after the median of three. */
    const bool on_noise = samples.noise > 0.0f && interquartile <= 2.0f * samples.noise;
    if (!on_noise && SIFTCU_SMOOTH_GROUND * interquartile <= siftcu_span(deciles))
        return siftcu_find_extremes(image, samples, work);

    const siftcu_range whiskers = siftcu_find_whiskers(samples, deciles);
    if (siftcu_suits_nominal(siftcu_keep_given_ends(whiskers, image), nominal))
        return whiskers;
    const float lowest = samples.values[0], extent = samples.values[samples.count - 1] - lowest;
    if (on_noise)
        return siftcu_widen_range(whiskers, SIFTCU_QUIET_RANGE * samples.noise, lowest);
    return siftcu_widen_range(whiskers, siftcu_lesser(extent, SIFTCU_NEARLY_QUIET_RANGE * samples.noise), lowest);
}

/* Every thread gets the range. An end that the image gives is kept. */
SIFTCU_STEP siftcu_range siftcu_stretch(const siftcu_image *image, siftcu_stretch_workspace *work)
{
    const siftcu_range of_type = {0.0f, siftcu_nominal_white(image->format)};
    const siftcu_range nominal = siftcu_keep_given_ends(of_type, image);
    const siftcu_sample_set samples = siftcu_take_samples(image, work);
    if (samples.count == 0)
        return nominal;
    siftcu_range found = siftcu_measure_range(image, samples, nominal, work);
    if (siftcu_span(found) == 0.0f)
        return nominal;
    if (image->format == SIFTCU_FORMAT_GREY16)
        found = siftcu_widen_range(found, SIFTCU_LEAST_INTEGER_RANGE, found.black);
    const siftcu_range range = siftcu_keep_given_ends(found, image);
    return siftcu_suits_nominal(range, nominal) || siftcu_span(range) == 0.0f ? nominal : range;
}

#endif
