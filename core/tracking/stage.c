#include "core/tracking/stage.h"

#include "core/tracking/layout.h"

#include <stdlib.h>

/* So that a small budget does not weaken the camera's motion, there is a feature to so many pixels, within limits. */
enum { PIXELS_PER_FEATURE = 512, MIN_SMALL_FEATURES = 450, MIN_LARGE_FEATURES = 1000 };

/* Half as many features again as points give a choice for the picture's empty parts. */
siftcu_extractor_params siftcu_tracking_extraction(siftcu_extractor_params points)
{
    const int budget = points.max_features ? points.max_features : SIFTCU_MAX_FEATURES;
    siftcu_extractor_params frames = points;
    frames.max_features = siftcu_min(budget + budget / 2, SIFTCU_MAX_FEATURES);
    frames.max_orientations = 1;
    frames.results = SIFTCU_MEMORY_DEVICE;
    return frames;
}

/* A track's patch is small, so it gains nothing from a large feature. Nor does it drift with its feature. */
void siftcu_tracking_plan_frames(siftcu_plan *plan, const siftcu_extractor_params *extraction,
                                 const siftcu_image *image)
{
    const int least =
        siftcu_clamp(image->width * image->height / PIXELS_PER_FEATURE, MIN_SMALL_FEATURES, MIN_LARGE_FEATURES);
    siftcu_extractor_params params = *extraction;
    params.max_features = siftcu_max(params.max_features, least);
    siftcu_make_plan(plan, &params, image);
    plan->thresholds.largest_scale = SIFTCU_BASE_SIGMA * plan->octaves[0].step;
    plan->thresholds.largest_drift = INFINITY;
}

static siftcu_status build(siftcu_tracking_stage *stage, const siftcu_plan *plan, int budget, float ratio,
                           siftcu_error *err)
{
    siftcu_context *context = stage->context;
    siftcu_carve_tracking(&stage->tracking, &stage->arena, plan, budget);
    SIFTCU_TRY(siftcu_allocate_arena(context, &stage->arena, err));
    siftcu_carve_tracking(&stage->tracking, &stage->arena, plan, budget);

    SIFTCU_TRY(siftcu_upload_sample_pattern(context, stage->tracking.pattern, err));

    siftcu_matcher_params matching = SIFTCU_MATCHER_DEFAULTS;
    matching.ratio = ratio;
    SIFTCU_TRY(
        context->ops->search_create(&stage->search, context, &matching, stage->tracking.reference.capacity, err));
    SIFTCU_TRY(context->ops->event_create(&stage->reference_kept, context, err));
    return context->ops->event_create(&stage->tracks_updated, context, err);
}

siftcu_status siftcu_tracking_create(siftcu_tracking_stage **out, siftcu_context *context, const siftcu_plan *plan,
                                     const siftcu_tracker_params *params, int budget, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_calloc(out, 1, sizeof **out, err));
    (*out)->context = context;
    (*out)->describes_points = params->describe_points;
    const siftcu_status status = build(*out, plan, budget, params->ratio, err);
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
    if (stage->reference_kept)
        stage->context->ops->event_destroy(stage->reference_kept);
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

siftcu_status siftcu_tracking_restart(siftcu_tracking_stage *stage, int64_t next_id, siftcu_error *err)
{
    const siftcu_tracking_state state = {.next_id = next_id};
    SIFTCU_TRY(siftcu_copy(stage->context, stage->tracking.state, &state, sizeof state, err));
    return siftcu_copy(stage->context, stage->tracking.reference.count, &(int){0}, sizeof(int), err);
}

static void carve_output(siftcu_tracking_output *output, int budget)
{
    output->point_count = siftcu_carve(&output->arena, 1, sizeof *output->point_count);
    output->points = siftcu_carve(&output->arena, budget, sizeof *output->points);
    output->point_errors = siftcu_carve(&output->arena, budget, sizeof *output->point_errors);
    output->point_keypoints = siftcu_carve(&output->arena, budget, sizeof *output->point_keypoints);
    output->final_state = siftcu_carve(&output->arena, 1, sizeof *output->final_state);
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

void siftcu_queue_registration(siftcu_stage_queue *queue, siftcu_search *search, const siftcu_frame *frame,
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

siftcu_tracking_job siftcu_tracking_queue(siftcu_stage_queue *queue, const siftcu_tracking_stage *stage,
                                          const siftcu_frame *frame, const siftcu_tracking_output *output,
                                          const siftcu_destination *destination)
{
    const siftcu_tracking *tracking = &stage->tracking;
    siftcu_tracking_job job = {
        .tracking = *tracking,
        .frame = *frame,
        .source = {frame->levels, tracking->pattern, tracking->width, tracking->height, tracking->first_step,
                   tracking->octave_count},
        .point_count = output->point_count,
        .points = output->points,
        .point_errors = output->point_errors,
        .point_keypoints = output->point_keypoints,
        .destination = destination,
        .report = output->report,
        .final_state = output->final_state,
    };
    queue->wait(queue, stage->reference_kept);
    queue->start_timer(queue);
    siftcu_queue_registration(queue, stage->search, frame, &tracking->reference);
    queue->run_steps(queue, SIFTCU_LIST_GUIDE, &job);
    queue->wait(queue, stage->tracks_updated);
    queue->run_steps(queue, SIFTCU_LIST_MEASURING, &job);
    queue->record(queue, stage->reference_kept);
    queue->run_steps(queue, SIFTCU_LIST_UPDATING, &job);
    queue->record(queue, stage->tracks_updated);

    /* This reads only what is the frame's own, so the next frame need not wait for it. */
    if (stage->describes_points)
        queue->describe(
            queue, &(siftcu_describe_job){output->point_keypoints, output->point_count, tracking->budget, destination});
    job.tracking.state = output->final_state;
    return job;
}
