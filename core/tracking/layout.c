#include "core/tracking/layout.h"

enum {
    PIXELS_PER_POINT = 64,   /* closer than this, patches would say the same thing */
    MIN_SPACED_POINTS = 100, /* a smaller budget is spaced like this one, or tracks far apart would end each other */
    MOTION_SAMPLES = 256,    /* of RANSAC: enough when a third of the pairs move with the camera */
    EPIPOLE_SAMPLES = 24,    /* and when a quarter show parallax */
    PROBES = 48,             /* about; with their cells of witnesses, they give as many pairs as RANSAC scores */
    CELLS_PER_PROBE = 3,     /* across */
    MIN_TRIALS = 128,        /* so that a small budget has witnesses all over the picture too */
};

/* The features that are matched for the guide: one to so many pixels, or half of all, within limits. More would cost
 * their square in matching. The best few may all lie on one sharp subject, and then the guide follows that. */
enum { PIXELS_PER_GUIDE_FEATURE = 400, MIN_GUIDE_FEATURES = 768, MAX_GUIDE_FEATURES = 2048 };

/* The sides of the spacing grids' cells, in even spacings of the points. Tracks never close in to one pixel. */
static const float cell_spacings[SIFTCU_SPACING_GRIDS] = {0.08f, 0.16f, 0.4f, 0.8f, 1.6f}, closest_pixels = 1.5f;

static const float probe_radius_share = 0.6f; /* of their pitch, so that they overlap a little */

/* An inlier's largest error: so many pixels, or this share of the diagonal, since a lens's distortion grows with it.
 * Keypoints are less precise than tracks. */
static const float inlier_pixels = 1.5f, inlier_share = 0.001f, keypoint_inlier_factor = 2.0f;

static const float parallax_noise_share = 0.12f; /* of that: a shorter step has no direction to speak of */

/* The side of a cell of the matches' grid, in even spacings of the features, so that most cells have a match. */
static const float pair_cell_spacings = 1.5f;

/* The least blur of a new track's level at 720p, in pixels: enough to smooth away noise and the codec's blocks. */
static const float patch_sigma_at_720p = 2.0f;

/* 0.5 would spread a patch's samples evenly. More makes the middle denser, which so counts for more. */
static const float spiral_exponent = 0.6f;

/* Larger pictures are softer, pixel for pixel, but not in proportion. */
static float patch_radius(const siftcu_plan *plan)
{
    const float size = hypotf((float)plan->width, (float)plan->height) / hypotf(1280.0f, 720.0f);
    const int level =
        siftcu_nearest_level(patch_sigma_at_720p * sqrtf(size), plan->octaves[0].step, plan->octave_count);
    return SIFTCU_PATCH_SIGMAS * plan->octaves[0].step * siftcu_gaussian_sigma((float)(level + 1));
}

static float even_spacing(const siftcu_tracking *tracking, int points)
{
    return sqrtf((float)tracking->width * (float)tracking->height / (float)points);
}

/* Brings the picture's edges to about 1 from its centre. */
static siftcu_centre centre_of(int width, int height)
{
    return (siftcu_centre){0.5 * width, 0.5 * height, 4.0 / siftcu_max(width + height, 1)};
}

void siftcu_carve_registration(siftcu_registration *registration, siftcu_arena *arena, int capacity, int samples,
                               float threshold)
{
    registration->capacity = capacity;
    registration->count = siftcu_carve(arena, 1, sizeof *registration->count);
    registration->keypoints = siftcu_carve(arena, capacity, sizeof *registration->keypoints);
    registration->descriptors = siftcu_carve(arena, capacity, SIFTCU_DESCRIPTOR_BYTES);
    registration->matches = siftcu_carve(arena, capacity, sizeof *registration->matches);
    siftcu_carve_fitting(&registration->fitting, arena, capacity, samples, threshold);
}

static void carve_registrations(siftcu_tracking *tracking, siftcu_arena *arena, int features)
{
    const float threshold =
        fmaxf(inlier_pixels, inlier_share * hypotf((float)tracking->width, (float)tracking->height));
    const int guiding =
        siftcu_clamp(siftcu_max(tracking->width * tracking->height / PIXELS_PER_GUIDE_FEATURE, features / 2),
                     MIN_GUIDE_FEATURES, MAX_GUIDE_FEATURES);
    siftcu_carve_registration(&tracking->reference, arena, siftcu_min(features, guiding), MOTION_SAMPLES,
                              keypoint_inlier_factor * threshold);
    const int pairs = siftcu_count_cells(&tracking->witness_grid) + siftcu_count_probes(tracking);
    siftcu_carve_fitting(&tracking->camera, arena, pairs, MOTION_SAMPLES, threshold);
    siftcu_carve_fitting(&tracking->parallax, arena, pairs, EPIPOLE_SAMPLES, parallax_noise_share * threshold);
    tracking->camera.weights = siftcu_carve(arena, pairs, sizeof *tracking->camera.weights);
    const siftcu_centre frame = centre_of(tracking->width, tracking->height);
    tracking->camera.centring = (siftcu_centring){frame, frame};
}

/* There is one cell more for the remainder, and a margin on each side. */
static void carve_grid(siftcu_grid *grid, siftcu_arena *arena, const siftcu_tracking *tracking, float cell)
{
    grid->columns = (int)((float)tracking->width / cell) + 3;
    grid->rows = (int)((float)tracking->height / cell) + 3;
    grid->generation = tracking->generation;
    grid->cells_per_pixel = 1.0f / cell;
    grid->cells = siftcu_carve(arena, siftcu_count_cells(grid), sizeof *grid->cells);
}

static void carve_grids(siftcu_tracking *tracking, siftcu_arena *arena)
{
    carve_grid(&tracking->pair_grid, arena, tracking,
               pair_cell_spacings * even_spacing(tracking, tracking->reference.capacity));
    tracking->pair_grid.generation = siftcu_carve(arena, 1, sizeof *tracking->pair_grid.generation);
    const float spacing = even_spacing(tracking, siftcu_max(tracking->budget, MIN_SPACED_POINTS));
    for (int i = 0; i < SIFTCU_SPACING_GRIDS; i++)
        carve_grid(&tracking->spacing_grids[i], arena, tracking,
                   fmaxf(cell_spacings[i] * spacing, closest_pixels * (float)(1 << i)));
}

static void carve_probes(siftcu_tracking *tracking, siftcu_arena *arena)
{
    const float pitch = even_spacing(tracking, PROBES);
    tracking->probe_columns = siftcu_max((int)lroundf((float)tracking->width / pitch), 1);
    tracking->probe_rows = siftcu_max((int)lroundf((float)tracking->height / pitch), 1);
    tracking->probe_radius =
        fminf(probe_radius_share * pitch, 0.5f * (float)(siftcu_min(tracking->width, tracking->height) - 1));
    if (tracking->probe_radius < SIFTCU_PATCH_SIGMAS / 2) /* the picture is too small for any patch */
        tracking->probe_rows = 0;
    tracking->probes = siftcu_carve(arena, siftcu_count_probes(tracking), sizeof *tracking->probes);
    tracking->contrasts = siftcu_carve(arena, siftcu_count_probes(tracking), sizeof *tracking->contrasts);
    carve_grid(&tracking->witness_grid, arena, tracking, pitch / CELLS_PER_PROBE);
    tracking->witnesses = siftcu_carve(arena, siftcu_count_cells(&tracking->witness_grid), sizeof *tracking->witnesses);
}

/* The tracks with points, the dormant ones and those on trial keep their slots through a frame in which they all end.
 */
static void carve_tracks(siftcu_tracking *tracking, siftcu_arena *arena, int features)
{
    tracking->max_trials = siftcu_max(tracking->budget / 2, MIN_TRIALS);
    const int observed = tracking->budget + tracking->max_trials;
    const int slots = tracking->slot_count = tracking->budget + 2 * observed;
    tracking->tracks = siftcu_carve(arena, slots, sizeof *tracking->tracks);
    tracking->templates = siftcu_carve(arena, slots, sizeof *tracking->templates);
    for (int i = 0; i < 2; i++)
        tracking->orders[i] = siftcu_carve(arena, slots, sizeof *tracking->orders[i]);
    tracking->stale_slots = siftcu_carve(arena, observed, sizeof *tracking->stale_slots);
    tracking->alignments = siftcu_carve(arena, slots, sizeof *tracking->alignments);

    const int candidates = slots + features, words = candidates / SIFTCU_WORD_CANDIDATES + 1;
    tracking->positions = siftcu_carve(arena, candidates, sizeof *tracking->positions);
    tracking->classes = siftcu_carve(arena, words, SIFTCU_WORD_CANDIDATES);
    for (int kind = 0; kind < SIFTCU_CLASSES; kind++)
        tracking->class_sums[kind] = siftcu_carve(arena, words, sizeof *tracking->class_sums[kind]);
}

void siftcu_carve_tracking(siftcu_tracking *tracking, siftcu_arena *arena, const siftcu_plan *plan, int max_points)
{
    const int densest = plan->width * plan->height / PIXELS_PER_POINT + 1;
    *tracking = (siftcu_tracking){
        .width = plan->width,
        .height = plan->height,
        .first_step = plan->octaves[0].step,
        .octave_count = plan->octave_count,
        .patch_radius = patch_radius(plan),
        .budget = siftcu_min(max_points ? max_points : SIFTCU_MAX_FEATURES, densest),
    };
    tracking->state = siftcu_carve(arena, 1, sizeof *tracking->state);
    tracking->generation = siftcu_carve(arena, 1, sizeof *tracking->generation);
    tracking->pattern = siftcu_carve(arena, 1, sizeof *tracking->pattern);
    carve_probes(tracking, arena);
    carve_registrations(tracking, arena, plan->capacity);
    carve_grids(tracking, arena);
    carve_tracks(tracking, arena, plan->capacity);
}

/* Vogel's spiral, the sunflower's, which is even in every direction. */
siftcu_status siftcu_upload_sample_pattern(siftcu_context *context, siftcu_sample_pattern *on_device, siftcu_error *err)
{
    siftcu_sample_pattern pattern;
    for (int i = 0; i < SIFTCU_PATCH_SAMPLES; i++) {
        const float radius = powf(((float)i + 0.5f) / SIFTCU_PATCH_SAMPLES, spiral_exponent);
        pattern.u[i] = radius * cosf(SIFTCU_GOLDEN_ANGLE * (float)i);
        pattern.v[i] = radius * sinf(SIFTCU_GOLDEN_ANGLE * (float)i);
    }
    return siftcu_copy(context, on_device, &pattern, sizeof pattern, err);
}
