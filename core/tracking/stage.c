#include "core/tracking/stage.h"

#include <stdlib.h>

enum {
    LEAST_FEATURES = 1000, /* so that a small budget does not weaken the camera's motion */
    PIXELS_PER_POINT = 64, /* closer than this, patches would say the same thing */
    LEAST_SPACED_POINTS = 100,
    MOTION_FEATURES = 2048,
    MOTION_SAMPLES = 256,  /* enough when a third of the matches move with the camera */
    TARGET_SAMPLES = 2048, /* and when a fifth are on the target */
};

/* Tracks may close in to this share of an even spacing, but never to one pixel. */
static const float closest_share = 0.12f, closest_pixels = 1.5f;

/* Half as many features again as points give a choice for the picture's empty parts. */
siftcu_extractor_params siftcu_tracking_extraction(siftcu_extractor_params points)
{
    const int budget = points.max_features ? points.max_features : SIFTCU_MAX_FEATURES;
    siftcu_extractor_params frames = points;
    frames.max_features = siftcu_clamp(budget + budget / 2, LEAST_FEATURES, SIFTCU_MAX_FEATURES);
    frames.max_orientations = 1;
    frames.results = SIFTCU_MEMORY_DEVICE;
    return frames;
}

/* A track's patch is small, so it gains nothing from a large feature. */
void siftcu_tracking_plan_frames(siftcu_plan *plan, const siftcu_extractor_params *extraction,
                                 const siftcu_image *image)
{
    siftcu_make_plan(plan, extraction, image);
    plan->thresholds.largest_scale = SIFTCU_BASE_SIGMA * plan->octaves[0].step;
}

/* 16 pixels at 720p. Larger pictures are softer, pixel for pixel, but not in proportion. */
static float patch_radius(const siftcu_plan *plan)
{
    const float sigma = 2.0f * sqrtf(hypotf((float)plan->width, (float)plan->height) / hypotf(1280.0f, 720.0f));
    const int level = siftcu_nearest_level(sigma, plan->octaves[0].step, plan->octave_count);
    return SIFTCU_PATCH_SIGMAS * plan->octaves[0].step * siftcu_gaussian_sigma((float)(level + 1));
}

static float even_spacing(const siftcu_tracking *tracking, int points)
{
    return sqrtf((float)tracking->width * (float)tracking->height / (float)points);
}

static siftcu_centre centre_of(int width, int height)
{
    return (siftcu_centre){0.5 * width, 0.5 * height, 4.0 / siftcu_max(width + height, 1)};
}

static void carve_grid(siftcu_grid *grid, siftcu_arena *arena, const siftcu_tracking *tracking, float cell)
{
    *grid = (siftcu_grid){NULL, (int)((float)tracking->width / cell) + 3, (int)((float)tracking->height / cell) + 3,
                          1.0f / cell};
    grid->claims = siftcu_carve(arena, (size_t)grid->columns * grid->rows, sizeof *grid->claims);
}

static void carve_registration(siftcu_registration *registration, siftcu_arena *arena, int capacity, int samples,
                               float threshold)
{
    registration->capacity = capacity;
    registration->count = siftcu_carve(arena, 1, sizeof *registration->count);
    registration->keypoints = siftcu_carve(arena, capacity, sizeof *registration->keypoints);
    registration->descriptors = siftcu_carve(arena, capacity, SIFTCU_DESCRIPTOR_BYTES);
    registration->matches = siftcu_carve(arena, capacity, sizeof *registration->matches);
    siftcu_carve_fitting(&registration->fitting, arena, capacity, samples, threshold);
}

static void carve(siftcu_tracking *tracking, siftcu_arena *arena, int features)
{
    const float threshold = fmaxf(1.5f, 0.001f * hypotf((float)tracking->width, (float)tracking->height));
    tracking->state = siftcu_carve(arena, 1, sizeof *tracking->state);
    tracking->spots = siftcu_carve(arena, 1, sizeof *tracking->spots);
    carve_registration(&tracking->reference, arena, siftcu_min(features, MOTION_FEATURES), MOTION_SAMPLES, threshold);
    siftcu_carve_fitting(&tracking->lookalikes, arena, SIFTCU_LOOKALIKES, MOTION_SAMPLES, threshold);
    carve_registration(&tracking->target, arena, siftcu_min(features, SIFTCU_TARGET_FEATURES), TARGET_SAMPLES,
                       2.0f * threshold);

    carve_grid(&tracking->pair_grid, arena, tracking, 1.5f * even_spacing(tracking, tracking->reference.capacity));
    const float closest = fmaxf(
        closest_share * even_spacing(tracking, siftcu_max(tracking->budget, LEAST_SPACED_POINTS)), closest_pixels);
    for (int tier = 0; tier < SIFTCU_TIERS; tier++)
        carve_grid(&tracking->tiers[tier], arena, tracking, closest * (float)(1 << tier));

    const int seats = SIFTCU_SEATS_PER_POINT * tracking->budget, words = (seats + features) / 8 + 1;
    tracking->tracks = siftcu_carve(arena, seats, sizeof *tracking->tracks);
    tracking->anchors = siftcu_carve(arena, seats, sizeof *tracking->anchors);
    for (int i = 0; i < 2; i++)
        tracking->lines[i] = siftcu_carve(arena, seats, sizeof *tracking->lines[i]);
    tracking->positions = siftcu_carve(arena, seats + features, sizeof *tracking->positions);
    tracking->marks = siftcu_carve(arena, words, sizeof(uint64_t));
    for (int mark = 0; mark < SIFTCU_MARKS; mark++)
        tracking->tallies[mark] = siftcu_carve(arena, words, sizeof *tracking->tallies[mark]);
    tracking->anchor_jobs = siftcu_carve(arena, tracking->budget, sizeof *tracking->anchor_jobs);
}

/* A sunflower's spiral, which is even in every direction. It is denser in the middle, which so counts for more. */
static siftcu_status place_spots(siftcu_tracking_stage *stage, siftcu_error *err)
{
    const float golden_angle = SIFTCU_PI * (3.0f - sqrtf(5.0f));
    siftcu_spots spots;
    for (int i = 0; i < SIFTCU_SPOTS; i++) {
        const float radius = powf(((float)i + 0.5f) / SIFTCU_SPOTS, 0.6f);
        spots.u[i] = radius * cosf(golden_angle * (float)i);
        spots.v[i] = radius * sinf(golden_angle * (float)i);
    }
    return siftcu_copy(stage->context, stage->tracking.spots, &spots, sizeof spots, err);
}

static siftcu_status build(siftcu_tracking_stage *stage, int features, float ratio, siftcu_error *err)
{
    carve(&stage->tracking, &stage->arena, features);
    SIFTCU_TRY(siftcu_allocate_arena(stage->context, &stage->arena, err));
    carve(&stage->tracking, &stage->arena, features);
    const siftcu_centre frame = centre_of(stage->tracking.width, stage->tracking.height);
    stage->tracking.reference.fitting.centring = stage->tracking.lookalikes.centring = (siftcu_centring){frame, frame};
    SIFTCU_TRY(place_spots(stage, err));

    siftcu_context *context = stage->context;
    siftcu_matcher_params matching = SIFTCU_MATCHER_DEFAULTS;
    matching.ratio = ratio;
    SIFTCU_TRY(context->ops->search_create(&stage->search, context, &matching, stage->tracking.target.capacity, err));
    return context->ops->event_create(&stage->tracks_updated, context, err);
}

siftcu_status siftcu_tracking_create(siftcu_tracking_stage **out, siftcu_context *context, const siftcu_plan *plan,
                                     const siftcu_tracker_params *params, int budget, siftcu_error *err)
{
    const int densest = plan->width * plan->height / PIXELS_PER_POINT + 1;
    budget = siftcu_min(budget ? budget : SIFTCU_MAX_FEATURES, densest);
    SIFTCU_TRY(siftcu_calloc(out, 1, sizeof **out, err));
    **out = (siftcu_tracking_stage){
        .context = context,
        .describes_points = params->describe_points,
        .tracking = {.width = plan->width,
                     .height = plan->height,
                     .first_step = plan->octaves[0].step,
                     .octave_count = plan->octave_count,
                     .patch_radius = patch_radius(plan),
                     .budget = budget},
    };
    const siftcu_status status = build(*out, plan->capacity, params->ratio, err);
    if (status != SIFTCU_OK) {
        siftcu_tracking_destroy(*out);
        *out = NULL;
    }
    return status;
}

void siftcu_tracking_destroy(siftcu_tracking_stage *stage)
{
    if (!stage)
        return;
    if (stage->tracks_updated)
        stage->context->ops->event_destroy(stage->tracks_updated);
    if (stage->search)
        stage->context->ops->search_destroy(stage->search);
    siftcu_free(stage->context, SIFTCU_MEMORY_DEVICE, stage->arena.memory);
    free(stage);
}

size_t siftcu_tracking_device_bytes(const siftcu_tracking_stage *stage)
{
    return stage->arena.bytes + stage->context->ops->search_device_bytes(stage->search);
}

/* The generation goes on counting, since the grids still hold old claims. */
siftcu_status siftcu_tracking_restart(siftcu_tracking_stage *stage, int64_t next_id, siftcu_error *err)
{
    siftcu_tracking_state state;
    SIFTCU_TRY(siftcu_copy(stage->context, &state, stage->tracking.state, sizeof state, err));
    state = (siftcu_tracking_state){.next_id = next_id, .generation = state.generation};
    SIFTCU_TRY(siftcu_copy(stage->context, stage->tracking.state, &state, sizeof state, err));
    return siftcu_copy(stage->context, stage->tracking.reference.count, &(int){0}, sizeof(int), err);
}

siftcu_status siftcu_tracking_set_target(siftcu_tracking_stage *stage, const siftcu_target *target, siftcu_error *err)
{
    siftcu_context *context = stage->context;
    const siftcu_registration *registration = &stage->tracking.target;
    const int count = siftcu_min(target->count, registration->capacity);
    stage->tracking.target_width = target->width;
    stage->tracking.target_height = target->height;
    stage->tracking.target.fitting.centring = (siftcu_centring){
        centre_of(target->width, target->height), centre_of(stage->tracking.width, stage->tracking.height)};
    SIFTCU_TRY(
        siftcu_copy(context, registration->keypoints, target->keypoints, count * sizeof *target->keypoints, err));
    SIFTCU_TRY(siftcu_copy(context, registration->descriptors, target->descriptors,
                           (size_t)count * SIFTCU_DESCRIPTOR_BYTES, err));
    return siftcu_copy(context, registration->count, &count, sizeof count, err);
}

static void carve_output(siftcu_tracking_output *output, int budget)
{
    output->point_count = siftcu_carve(&output->arena, 1, sizeof *output->point_count);
    output->points = siftcu_carve(&output->arena, budget, sizeof *output->points);
    output->point_keypoints = siftcu_carve(&output->arena, budget, sizeof *output->point_keypoints);
}

siftcu_status siftcu_tracking_output_init(siftcu_tracking_output *output, const siftcu_tracking_stage *stage,
                                          siftcu_error *err)
{
    carve_output(output, stage->tracking.budget);
    SIFTCU_TRY(siftcu_allocate_arena(stage->context, &output->arena, err));
    carve_output(output, stage->tracking.budget);
    void *report;
    SIFTCU_TRY(siftcu_alloc(stage->context, SIFTCU_MEMORY_HOST, sizeof *output->report, &report, err));
    output->report = memset(report, 0, sizeof *output->report);
    return SIFTCU_OK;
}

void siftcu_tracking_output_uninit(siftcu_tracking_output *output, siftcu_context *context)
{
    siftcu_free(context, SIFTCU_MEMORY_DEVICE, output->arena.memory);
    siftcu_free(context, SIFTCU_MEMORY_HOST, output->report);
    *output = (siftcu_tracking_output){0};
}

static void queue_match(siftcu_stage_queue *queue, siftcu_search *search, const siftcu_frame *frame,
                        const siftcu_registration *registration)
{
    const siftcu_match_job job = {
        .queries = frame->descriptors,
        .query_count = frame->feature_count,
        .candidates = registration->descriptors,
        .candidate_count = registration->count,
        .capacity = registration->capacity,
        .matches = registration->matches,
    };
    queue->match(queue, search, &job);
}

void siftcu_tracking_queue(siftcu_stage_queue *queue, const siftcu_tracking_stage *stage, const siftcu_frame *frame,
                           const siftcu_tracking_output *output, const siftcu_delivery *delivery)
{
    const siftcu_tracking *tracking = &stage->tracking;
    const siftcu_tracking_job job = {
        .tracking = *tracking,
        .frame = *frame,
        .point_count = output->point_count,
        .points = output->points,
        .point_keypoints = output->point_keypoints,
        .delivery = delivery,
        .report = output->report,
    };
    queue->wait(queue, stage->tracks_updated);
    queue->start_timer(queue);
    queue_match(queue, stage->search, frame, &tracking->reference);
    queue->run_steps(queue, SIFTCU_LIST_TRACKING, &job);
    if (tracking->target_width) {
        queue_match(queue, stage->search, frame, &tracking->target);
        queue->run_steps(queue, SIFTCU_LIST_TARGET, &job);
    }
    queue->record(queue, stage->tracks_updated);

    /* This reads only what is the frame's own, so the next frame need not wait for it. */
    if (stage->describes_points)
        queue->describe(
            queue, &(siftcu_describe_job){output->point_keypoints, output->point_count, tracking->budget, delivery});
    queue->end_stage(queue, SIFTCU_STAGE_TRACK);
}
