#include "core/sift/plan.h"

enum {
    SMALLEST_OCTAVE_SIDE = 16, /* a smaller one is nearly all border */
    /* The densest dot field has an extremum to 40 pixels of the first octave, each with up to 4 orientations. */
    PIXELS_PER_FEATURE = 8,
    LEAST_CAPACITY = 64, /* for tiny images, to which that density does not apply */
};

/* Rounding to 8 bits alone makes weaker extrema than this. */
static const float least_contrast = 1e-4f;

/* The blur that an image is taken to have already: Lowe's if it is doubled, and otherwise none. That makes the first
 * difference weaker, so sharp details that peak just below the finest level are found there, and are not lost. */
static const float doubled_camera_sigma = 0.5f;

/* The ranking's limits are shares of the diagonal, as the tolerances of a fit are, or of this many pixels if more. */
static const float least_diagonal = 1000.0f, largest_scale_share = 0.006f, largest_drift_share = 0.002f;

static siftcu_thresholds plan_thresholds(const siftcu_extractor_params *params, const siftcu_image *image)
{
    const float diagonal = fmaxf(hypotf((float)image->width, (float)image->height), least_diagonal);
    return (siftcu_thresholds){fmaxf(params->contrast, least_contrast), params->edge, largest_scale_share * diagonal,
                               largest_drift_share * diagonal};
}

static void plan_octaves(siftcu_plan *plan)
{
    siftcu_octave octave = {plan->width, plan->height, 1.0f, 0};
    if (plan->doubled)
        octave = (siftcu_octave){2 * plan->width - 1, 2 * plan->height - 1, 0.5f, 0};
    plan->first_sigma = plan->doubled ? doubled_camera_sigma / octave.step : 0.0f;
    do {
        plan->octaves[plan->octave_count++] = octave;
        octave = (siftcu_octave){(octave.width + 1) / 2, (octave.height + 1) / 2, 2.0f * octave.step,
                                 siftcu_sample_number(octave, 0, octave.height, 1)};
    } while (plan->octave_count < SIFTCU_MAX_OCTAVES &&
             siftcu_min(octave.width, octave.height) >= SMALLEST_OCTAVE_SIDE);
}

static bool is_doubled(siftcu_upscale upscale, const siftcu_image *image)
{
    if (upscale == SIFTCU_UPSCALE_AUTO)
        return image->width * image->height <= SIFTCU_AUTO_UPSCALE_PIXELS;
    if (upscale == SIFTCU_UPSCALE_PHOTO)
        return siftcu_max(image->width, image->height) <= SIFTCU_PHOTO_UPSCALE_SIDE;
    return upscale == SIFTCU_UPSCALE_ON;
}

void siftcu_make_plan(siftcu_plan *plan, const siftcu_extractor_params *params, const siftcu_image *image)
{
    *plan = (siftcu_plan){
        .params = *params,
        .width = image->width,
        .height = image->height,
        .format = image->format,
        .doubled = is_doubled(params->upscale, image),
        .thresholds = plan_thresholds(params, image),
    };
    plan_octaves(plan);
    const int densest = plan->octaves[0].width * plan->octaves[0].height / PIXELS_PER_FEATURE + LEAST_CAPACITY;
    plan->capacity = siftcu_min(densest, params->max_features ? params->max_features : SIFTCU_MAX_FEATURES);
    plan->described = plan->capacity;
    siftcu_lay_out_descriptor(&plan->descriptor, params->descriptor);
}

bool siftcu_plan_fits(const siftcu_plan *plan, const siftcu_image *image)
{
    return plan->width == image->width && plan->height == image->height && plan->format == image->format;
}

void siftcu_gaussian_taps(float *taps, int radius, float sigma)
{
    float sum = taps[0] = 1.0f;
    for (int i = 1; i <= radius; i++) {
        taps[i] = expf(-0.5f * (float)(i * i) / (sigma * sigma));
        sum += 2.0f * taps[i];
    }
    for (int i = 0; i <= radius; i++)
        taps[i] /= sum;
}
