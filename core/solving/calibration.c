/* Self-calibration from pairs of views. Each pair is two cameras with points of their own, in a bundle with one lens.
 */
#include "core/geometry/algebra.h"
#include "core/geometry/host_input.h"
#include "core/solving/two_views.h"

/* The focal length starts from the best of these powers of 2, in tenths, times the longer side: from a fisheye's to a
 * telephoto's. */
enum { FOCAL_STEPS_PER_OCTAVE = 10, FIRST_FOCAL_STEP = -15, LAST_FOCAL_STEP = 20 };

enum { ZOOM_STEPS = 100 }; /* of 1% each way, which reach a ratio of e */

enum { REWEIGHTINGS = 3, PAIR_STEPS = 6, LENS_STEPS = 40 };
#define PAIR_TOLERANCE 1e-3
#define LENS_TOLERANCE 1e-5 /* the focal length lies along a curved valley, where each step gains little */

#define DEVIATION_PER_MEAN_ERROR 1.25 /* as of a normal distribution */
#define MAX_ERROR 0.01                /* of the longer side: no one point counts for more in a mean */
#define ERROR_FLOOR 2e-5 /* of that side, and added to a mean, so that exact points do not outweigh all others */
#define INVERSE_DEPTH_DEVIATION 10 /* about a mean of 1: so wide that it has no say */

/* Of a lens's error to the fundamental matrix's, which has more freedom and so always fits a little better. */
#define MAX_ERROR_RATIO 1.5

/* The prior: how far lenses commonly are from where the fit starts. The centre's is a share of the longer side. */
#define FOCAL_DEVIATION 0.3
#define CENTRE_DEVIATION 0.01
#define DISTORTION_DEVIATION 1

static double longer_side(const siftcu_lens *lens)
{
    return siftcu_max(lens->picture.width, lens->picture.height);
}

/* The right focal lengths make the essential matrix's two singular values equal, and this 0 (Mendonça and Cipolla
 * 1999). The second view's is `zoom` times the first's. */
static double singular_value_gap(const siftcu_lens_sample *sample, const siftcu_lens *lens, double zoom)
{
    const siftcu_mat3 first = {{lens->fx, 0, lens->cx, 0, lens->fy, lens->cy, 0, 0, 1}};
    const siftcu_mat3 second_transposed = {{zoom * lens->fx, 0, 0, 0, zoom * lens->fy, 0, lens->cx, lens->cy, 1}};
    siftcu_mat3 essential = siftcu_multiply_3x3(second_transposed, siftcu_multiply_3x3(sample->fundamental, first));
    siftcu_scale_to_unit(essential.m, 9);
    const siftcu_mat3 square = siftcu_multiply_3x3(essential, siftcu_transpose_3x3(essential));
    return sqrt(fabs(2 * siftcu_trace_3x3(siftcu_multiply_3x3(square, square)) - 1));
}

static double initial_focal(const siftcu_lens_sample *samples, int count, siftcu_lens lens, double pixel_aspect)
{
    double best = longer_side(&lens), least = INFINITY;
    for (int step = FIRST_FOCAL_STEP; step <= LAST_FOCAL_STEP; step++) {
        lens.fy = longer_side(&lens) * exp2((double)step / FOCAL_STEPS_PER_OCTAVE);
        lens.fx = lens.fy / pixel_aspect;
        double gap = 0;
        for (int i = 0; i < count; i++)
            gap += singular_value_gap(&samples[i], &lens, 1);
        if (gap < least) {
            least = gap;
            best = lens.fy;
        }
    }
    return best;
}

static double best_zoom(const siftcu_lens_sample *sample, const siftcu_lens *lens)
{
    double best = 1, least = singular_value_gap(sample, lens, best);
    for (int step = -ZOOM_STEPS; step <= ZOOM_STEPS; step++) {
        const double zoom = exp((double)step / ZOOM_STEPS), gap = singular_value_gap(sample, lens, zoom);
        if (gap < least) {
            least = gap;
            best = zoom;
        }
    }
    return best;
}

/* Of the `count` points from `first`, each with both of its views' errors together, as in Sampson's. */
static double mean_error(const siftcu_bundle *bundle, int first, int count)
{
    const double side = longer_side(&bundle->optics.lens);
    double sum = 0;
    for (const siftcu_bundle_point *point = bundle->points + first; point < bundle->points + first + count; point++)
        sum += fmin(MAX_ERROR * side, hypot(siftcu_observation_error(bundle, point, point->first),
                                            siftcu_observation_error(bundle, point, point->first + 1)));
    return sum / count + ERROR_FLOOR * side;
}

/* A pair's weights are on the scale of its own errors, so that one which fits badly has little say. */
static void reweigh(siftcu_bundle *bundle, int first, int count)
{
    const double deviation = DEVIATION_PER_MEAN_ERROR * mean_error(bundle, first, count);
    for (int i = 2 * first; i < 2 * (first + count); i++)
        bundle->observations[i].measured.weight = (float)(1 / deviation);
}

/* Two views cannot tell their scale. Left free, it would wander, and spoil the steps in all else. */
static void fix_scale(siftcu_bundle_camera *camera)
{
    const siftcu_vec3 centre = camera->pose.centre;
    const double lengths[] = {fabs(centre.x), fabs(centre.y), fabs(centre.z)};
    const int longer = lengths[1] > lengths[0], longest = lengths[2] > lengths[longer] ? 2 : longer;
    camera->free &= ~(1u << (SIFTCU_SHIFT + longest));
}

/* Fills a bundle with one pair, and fits its motion and points to the bundle's lens. */
static siftcu_status fit_pair(siftcu_bundle *pair, const siftcu_lens_sample *sample, bool *is_posed, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_bundle_resize(pair, 2, sample->count, 2 * sample->count, err));
    const siftcu_camera_pose origin = {.rotation = SIFTCU_MAT3_IDENTITY, .zoom = 1};
    pair->cameras[0] = (siftcu_bundle_camera){origin, 0};
    pair->cameras[1] = (siftcu_bundle_camera){origin, SIFTCU_FREE_TURN | SIFTCU_FREE_SHIFT};
    for (int i = 0; i < sample->count; i++) {
        const siftcu_pair seen = sample->pairs[i];
        pair->points[i] = (siftcu_bundle_point){
            .expected = 1, .deviation = INVERSE_DEPTH_DEVIATION, .first = 2 * i, .end = 2 * i + 2};
        pair->observations[2 * i] = (siftcu_bundle_observation){0, {.x = seen.x1, .y = seen.y1, .weight = 1}};
        pair->observations[2 * i + 1] = (siftcu_bundle_observation){1, {.x = seen.x2, .y = seen.y2, .weight = 1}};
    }
    *is_posed = siftcu_start_from_two_views(pair, true);
    if (!*is_posed)
        return SIFTCU_OK;
    fix_scale(&pair->cameras[1]);
    reweigh(pair, 0, sample->count);
    return siftcu_adjust_bundle(pair, PAIR_STEPS, PAIR_TOLERANCE, err);
}

/* The bundle has the memory for it. */
static void append_pair(siftcu_bundle *all, const siftcu_bundle *pair)
{
    for (int i = 0; i < pair->point_count; i++) {
        siftcu_bundle_point *point = &all->points[all->point_count++];
        *point = pair->points[i];
        point->first += all->observation_count;
        point->end += all->observation_count;
    }
    for (int i = 0; i < pair->observation_count; i++) {
        siftcu_bundle_observation *observation = &all->observations[all->observation_count++];
        *observation = pair->observations[i];
        observation->camera += all->camera_count;
    }
    all->cameras[all->camera_count++] = pair->cameras[0];
    all->cameras[all->camera_count++] = pair->cameras[1];
}

/* Leaves out a sample that no motion suits. */
static siftcu_status gather_pairs(siftcu_bundle *all, const siftcu_lens_sample *samples, int count, siftcu_error *err)
{
    const int most_points = count * SIFTCU_LENS_SAMPLE_PAIRS;
    SIFTCU_TRY(siftcu_bundle_resize(all, 2 * count, most_points, 2 * most_points, err));
    all->camera_count = all->point_count = all->observation_count = 0;
    siftcu_bundle pair = {.optics = all->optics};
    siftcu_status status = SIFTCU_OK;
    for (int i = 0; i < count && status == SIFTCU_OK; i++) {
        bool is_posed = false;
        status = fit_pair(&pair, &samples[i], &is_posed, err);
        if (is_posed)
            append_pair(all, &pair);
    }
    siftcu_bundle_uninit(&pair);
    return status;
}

static void reweigh_pairs(siftcu_bundle *all)
{
    for (int first = 0, end = 0; first < all->point_count; first = end) {
        const int camera = all->observations[2 * first].camera;
        while (end < all->point_count && all->observations[2 * end].camera == camera)
            end++;
        reweigh(all, first, end - first);
    }
}

static siftcu_status fit_lens(siftcu_bundle *all, const siftcu_lens_sample *samples, int count, siftcu_error *err)
{
    const double centre_deviation = CENTRE_DEVIATION * longer_side(&all->optics.lens);
    all->free = SIFTCU_FREE_FOCAL | SIFTCU_FREE_CENTRE | SIFTCU_FREE_DISTORTION;
    all->prior = (siftcu_optics_prior){all->optics,
                                       {[SIFTCU_FOCAL] = FOCAL_DEVIATION,
                                        [SIFTCU_CX] = centre_deviation,
                                        [SIFTCU_CY] = centre_deviation,
                                        [SIFTCU_K1] = DISTORTION_DEVIATION,
                                        [SIFTCU_K2] = DISTORTION_DEVIATION}};
    SIFTCU_TRY(gather_pairs(all, samples, count, err));
    for (int round = 0; round < REWEIGHTINGS; round++) {
        reweigh_pairs(all);
        SIFTCU_TRY(siftcu_adjust_bundle(all, LENS_STEPS, LENS_TOLERANCE, err));
    }
    return SIFTCU_OK;
}

static siftcu_status check_sample(const siftcu_lens_sample *sample, siftcu_error *err)
{
    if (sample->count < 1 || sample->count > SIFTCU_LENS_SAMPLE_PAIRS)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a sample must have 1 to %d pairs, not %d",
                           SIFTCU_LENS_SAMPLE_PAIRS, sample->count);
    return siftcu_check_picture_size(sample->picture, err);
}

siftcu_status siftcu_calibrate_lens(const siftcu_lens_sample *samples, int count, double focal, double pixel_aspect,
                                    siftcu_calibration *calibration, siftcu_error *err)
{
    SIFTCU_REQUIRE(calibration, err);
    SIFTCU_REQUIRE(samples, err);
    if (count < 1 || count > SIFTCU_MAX_FEATURES / SIFTCU_LENS_SAMPLE_PAIRS)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a lens cannot be calibrated from %d samples", count);
    if (!(focal >= 0) || isinf(focal))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the focal length must be finite and at least 0, not %g", focal);
    if (!(pixel_aspect > 0) || isinf(pixel_aspect))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "pixel_aspect must be finite and above 0, not %g", pixel_aspect);
    const siftcu_size picture = samples[0].picture;
    for (int i = 0; i < count; i++) {
        SIFTCU_TRY(check_sample(&samples[i], err));
        if (samples[i].picture.width != picture.width || samples[i].picture.height != picture.height)
            return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the samples must be of pictures of one size");
    }
    siftcu_lens start = {.picture = picture, .cx = (picture.width - 1) / 2.0, .cy = (picture.height - 1) / 2.0};
    start.fy = focal > 0 ? focal : initial_focal(samples, count, start, pixel_aspect);
    start.fx = start.fy / pixel_aspect;
    siftcu_bundle all = {.optics.lens = start};
    const siftcu_status status = fit_lens(&all, samples, count, err);
    const double *deviations = all.deviations;
    *calibration = (siftcu_calibration){all.optics.lens,
                                        deviations[SIFTCU_FOCAL],
                                        {deviations[SIFTCU_CX], deviations[SIFTCU_CY]},
                                        deviations[SIFTCU_K1],
                                        deviations[SIFTCU_K2]};
    siftcu_bundle_uninit(&all);
    return status;
}

typedef struct lens_trial {
    const siftcu_lens *lens;
    const siftcu_lens_sample *samples;
    siftcu_lens_test *tests;
} lens_trial;

static siftcu_status test_sample(const void *job, int index, int thread, siftcu_error *err)
{
    (void)thread;
    const lens_trial *trial = job;
    const siftcu_lens_sample *sample = &trial->samples[index];
    siftcu_bundle pair = {.optics.lens = *trial->lens};
    bool is_posed = false;
    const siftcu_status status = fit_pair(&pair, sample, &is_posed, err);
    const bool explained = is_posed && mean_error(&pair, 0, sample->count) < MAX_ERROR_RATIO * sample->noise;
    trial->tests[index] = (siftcu_lens_test){explained, explained ? 1 : best_zoom(sample, trial->lens)};
    siftcu_bundle_uninit(&pair);
    return status;
}

siftcu_status siftcu_test_lens(const siftcu_lens *lens, const siftcu_lens_sample *samples, int count, int threads,
                               siftcu_lens_test *tests, siftcu_error *err)
{
    SIFTCU_REQUIRE(tests, err);
    SIFTCU_REQUIRE(lens, err);
    SIFTCU_REQUIRE(samples, err);
    if (count < 1 || threads < 0)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "%d samples cannot be tested on %d threads", count, threads);
    for (int i = 0; i < count; i++)
        SIFTCU_TRY(check_sample(&samples[i], err));
    SIFTCU_TRY(siftcu_check_lens(lens, err));
    siftcu_pool *pool = NULL;
    siftcu_status status = siftcu_pool_create(&pool, siftcu_min(threads ? threads : siftcu_count_cores(), count), err);
    if (status == SIFTCU_OK)
        status = siftcu_pool_try(pool, test_sample, &(lens_trial){lens, samples, tests}, count, err);
    siftcu_pool_destroy(pool);
    return status;
}
