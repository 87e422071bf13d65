/* Joins extraction to the stages that follow it, and keeps several frames in flight.
 *
 * Only a submit can refuse a frame, and it does so before any stage has seen it. So no frame in flight is ever linked
 * to one that the caller will not receive. */
#include "core/extractor.h"
#include "core/following/point_stage.h"
#include "core/following/surface_stage.h"
#include "core/image.h"
#include "core/tracking/stage.h"

#include <assert.h>
#include <stdlib.h>

/* What the stages are told for each frame. */
typedef union frame_arguments {
    struct {
        siftcu_destination points;
    };
    siftcu_stage_arguments opaque;
} frame_arguments;

static_assert(sizeof(frame_arguments) == sizeof(siftcu_stage_arguments), "siftcu_stage_arguments must grow");

/* All that one frame in flight needs. */
typedef struct ring_entry {
    const siftcu_tracker *tracker;
    bool is_built; /* for the stages as they are now */
    siftcu_extractor *extractor;
    siftcu_frame frame;
    siftcu_tracking_output tracked;
    siftcu_results points;       /* the caller's copy */
    siftcu_chosen_point *chosen; /* pinned, as the surfaces are */
    siftcu_surface *surfaces;
    int chosen_count, surface_count;
} ring_entry;

struct siftcu_tracker {
    siftcu_context *context;
    siftcu_tracker_params params; /* but for its extraction */
    siftcu_extractor_params extraction;
    int budget;
    siftcu_tracking_stage *tracking; /* NULL until the frames' size is known */
    siftcu_point_stage chosen;
    siftcu_surface_stage surfaces;
    bool restart_due;
    int64_t next_id; /* of a track, as of the frames that have finished */

    /* One more than may be in flight, so that the frame last received outlives the submits that follow. */
    ring_entry ring[SIFTCU_MAX_IN_FLIGHT + 1];
    int ring_size, oldest, in_flight;
    ring_entry *last_received;
    siftcu_tracked_frame result;
};

/* The stages that follow extraction, in order. */
static void queue_stages(siftcu_stage_queue *queue, void *owner)
{
    const ring_entry *entry = owner;
    const frame_arguments *arguments = (const frame_arguments *)entry->frame.arguments;
    const siftcu_tracker *tracker = entry->tracker;
    const siftcu_tracking_job tracked =
        siftcu_tracking_queue(queue, tracker->tracking, &entry->frame, &entry->tracked, &arguments->points);
    siftcu_point_stage_queue(queue, &tracker->chosen, &tracked, entry->chosen);
    siftcu_surface_stage_queue(queue, &tracker->surfaces, &tracked, entry->surfaces);
    queue->end_stage(queue, SIFTCU_STAGE_TRACK);
}

static siftcu_status fill_ring(siftcu_tracker *tracker, siftcu_memory results, siftcu_error *err)
{
    for (int i = 0; i < tracker->ring_size; i++) {
        ring_entry *entry = &tracker->ring[i];
        *entry = (ring_entry){.tracker = tracker, .points = {.context = tracker->context, .memory = results}};
        SIFTCU_TRY(siftcu_extractor_create(&entry->extractor, tracker->context, &tracker->extraction, err));
    }
    return SIFTCU_OK;
}

siftcu_status siftcu_tracker_create(siftcu_tracker **out, siftcu_context *context, const siftcu_tracker_params *given,
                                    siftcu_error *err)
{
    SIFTCU_REQUIRE(out, err);
    *out = NULL;
    SIFTCU_REQUIRE(context, err);
    siftcu_tracker_params params = SIFTCU_TRACKER_DEFAULTS;
    SIFTCU_TRY(siftcu_adopt(&params, given, "siftcu_tracker_params", err));
    SIFTCU_TRY(siftcu_check_ratio(params.ratio, err));
    if (params.frames_in_flight < 1 || params.frames_in_flight > SIFTCU_MAX_IN_FLIGHT)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "frames_in_flight must be 1 to %d, not %d", SIFTCU_MAX_IN_FLIGHT,
                           params.frames_in_flight);
    siftcu_extractor_params points;
    SIFTCU_TRY(siftcu_adopt_extractor_params(&points, params.extraction, err));

    siftcu_tracker *tracker;
    SIFTCU_TRY(siftcu_calloc(&tracker, 1, sizeof *tracker, err));
    tracker->context = context;
    tracker->params = params;
    tracker->params.extraction = NULL;
    tracker->extraction = siftcu_tracking_extraction(points);
    tracker->budget = points.max_features;
    tracker->chosen = (siftcu_point_stage){.context = context, .ratio = params.ratio};
    tracker->surfaces = (siftcu_surface_stage){.context = context, .ratio = params.ratio};
    tracker->ring_size = params.frames_in_flight + 1;
    const siftcu_status status = fill_ring(tracker, points.results, err);
    if (status != SIFTCU_OK) {
        siftcu_tracker_destroy(tracker);
        return status;
    }
    *out = tracker;
    return SIFTCU_OK;
}

/* Each is built again at its next submit, since it may still hold a result. */
static void invalidate_ring(siftcu_tracker *tracker)
{
    for (int i = 0; i < tracker->ring_size; i++)
        tracker->ring[i].is_built = false;
}

static void destroy_stages(siftcu_tracker *tracker)
{
    siftcu_tracking_destroy(tracker->tracking);
    tracker->tracking = NULL;
    invalidate_ring(tracker);
}

static void free_outputs(const siftcu_tracker *tracker, ring_entry *entry)
{
    siftcu_tracking_output_uninit(&entry->tracked, tracker->context);
    siftcu_free(tracker->context, SIFTCU_MEMORY_HOST, entry->chosen);
    siftcu_free(tracker->context, SIFTCU_MEMORY_HOST, entry->surfaces);
    entry->chosen = NULL;
    entry->surfaces = NULL;
}

void siftcu_tracker_destroy(siftcu_tracker *tracker)
{
    if (!tracker)
        return;
    for (int i = 0; i < tracker->ring_size; i++) {
        ring_entry *entry = &tracker->ring[i];
        siftcu_extractor_destroy(entry->extractor); /* first, since it waits for the frame */
        free_outputs(tracker, entry);
        siftcu_results_uninit(&entry->points);
    }
    destroy_stages(tracker);
    siftcu_point_stage_uninit(&tracker->chosen);
    siftcu_surface_stage_uninit(&tracker->surfaces);
    free(tracker);
}

static ring_entry *entry_after_oldest(siftcu_tracker *tracker, int frames)
{
    return &tracker->ring[(tracker->oldest + frames) % tracker->ring_size];
}

static siftcu_status finish_frame(siftcu_tracker *tracker, ring_entry *entry, siftcu_error *err)
{
    if (entry->extractor->phase == SIFTCU_EXTRACTOR_DONE)
        return SIFTCU_OK;
    if (entry->extractor->phase == SIFTCU_EXTRACTOR_IDLE)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_DEVICE, "the frame was lost in an earlier failure of the GPU");
    SIFTCU_TRY(siftcu_extractor_finish(entry->extractor, err));
    tracker->next_id += entry->tracked.report->count - entry->tracked.report->matched;
    return SIFTCU_OK;
}

/* Their results stay in the ring until they are received. */
static siftcu_status finish_frames_in_flight(siftcu_tracker *tracker, siftcu_error *err)
{
    for (int i = 0; i < tracker->in_flight; i++)
        SIFTCU_TRY(finish_frame(tracker, entry_after_oldest(tracker, i), err));
    return SIFTCU_OK;
}

static bool stages_fit(const siftcu_tracker *tracker, const siftcu_image *image)
{
    const siftcu_tracking_stage *stage = tracker->tracking;
    return stage && stage->tracking.width == image->width && stage->tracking.height == image->height;
}

static siftcu_status create_stages(siftcu_tracker *tracker, const siftcu_image *image, siftcu_error *err)
{
    siftcu_plan plan;
    siftcu_tracking_plan_frames(&plan, &tracker->extraction, image);
    destroy_stages(tracker);
    return siftcu_tracking_create(&tracker->tracking, tracker->context, &plan, &tracker->params, tracker->budget, err);
}

static siftcu_status restart_stages(siftcu_tracker *tracker, const siftcu_image *image, siftcu_error *err)
{
    tracker->restart_due = true;
    SIFTCU_TRY(finish_frames_in_flight(tracker, err));
    if (!stages_fit(tracker, image))
        SIFTCU_TRY(create_stages(tracker, image, err));
    SIFTCU_TRY(siftcu_tracking_restart(tracker->tracking, tracker->next_id, err));
    tracker->restart_due = false;
    return SIFTCU_OK;
}

static siftcu_status allocate_outputs(const siftcu_tracker *tracker, ring_entry *entry, siftcu_error *err)
{
    void *chosen = NULL, *surfaces = NULL;
    if (tracker->chosen.capacity)
        SIFTCU_TRY(siftcu_alloc(tracker->context, SIFTCU_MEMORY_HOST, tracker->chosen.capacity * sizeof *entry->chosen,
                                &chosen, err));
    entry->chosen = chosen;
    if (tracker->surfaces.count)
        SIFTCU_TRY(siftcu_alloc(tracker->context, SIFTCU_MEMORY_HOST, tracker->surfaces.count * sizeof *entry->surfaces,
                                &surfaces, err));
    entry->surfaces = surfaces;
    return siftcu_tracking_output_init(&entry->tracked, tracker->tracking, err);
}

static siftcu_status build_entry(const siftcu_tracker *tracker, ring_entry *entry, const siftcu_image *image,
                                 siftcu_error *err)
{
    siftcu_plan plan;
    siftcu_tracking_plan_frames(&plan, &tracker->extraction, image);
    if (!tracker->chosen.capacity && !tracker->surfaces.count)
        plan.described = tracker->tracking->tracking.reference.capacity;
    entry->is_built = false;
    free_outputs(tracker, entry);
    SIFTCU_TRY(siftcu_extractor_build(entry->extractor, &plan, &entry->frame, err));
    SIFTCU_TRY(allocate_outputs(tracker, entry, err));
    SIFTCU_TRY(siftcu_extractor_connect(entry->extractor, (siftcu_consumer){queue_stages, entry}, err));
    entry->is_built = true;
    return SIFTCU_OK;
}

siftcu_status siftcu_tracker_submit(siftcu_tracker *tracker, const siftcu_image *given, siftcu_error *err)
{
    SIFTCU_REQUIRE(tracker, err);
    if (tracker->in_flight == tracker->params.frames_in_flight)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "%d frames are in flight: receive one first",
                           tracker->in_flight);
    siftcu_image image, mask;
    SIFTCU_TRY(siftcu_adopt_image(&image, &mask, given, err));
    if (tracker->restart_due || !stages_fit(tracker, &image))
        SIFTCU_TRY(restart_stages(tracker, &image, err));
    ring_entry *entry = entry_after_oldest(tracker, tracker->in_flight);
    if (!entry->is_built || !siftcu_plan_fits(&entry->extractor->plan, &image))
        SIFTCU_TRY(build_entry(tracker, entry, &image, err));

    const siftcu_results_shape points = {SIFTCU_POINTS, tracker->tracking->tracking.budget,
                                         tracker->params.describe_points};
    frame_arguments arguments = {.opaque = {{0}}};
    SIFTCU_TRY(siftcu_results_prepare(&entry->points, points, &arguments.points, err));
    SIFTCU_TRY(siftcu_extractor_start(entry->extractor, &image, arguments.opaque, err));
    entry->chosen_count = tracker->chosen.count;
    entry->surface_count = tracker->surfaces.count;
    siftcu_point_stage_note_submit(&tracker->chosen);
    tracker->in_flight++;
    return SIFTCU_OK;
}

siftcu_status siftcu_tracker_receive(siftcu_tracker *tracker, const siftcu_tracked_frame **frame, siftcu_error *err)
{
    SIFTCU_REQUIRE(frame, err);
    *frame = NULL;
    SIFTCU_REQUIRE(tracker, err);
    tracker->last_received = NULL;
    if (!tracker->in_flight)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "there is no frame in flight");
    ring_entry *entry = entry_after_oldest(tracker, 0);
    tracker->oldest = (tracker->oldest + 1) % tracker->ring_size;
    tracker->in_flight--;
    /* Only a fault on the GPU fails here, and after one CUDA fails every later frame too. */
    SIFTCU_TRY(finish_frame(tracker, entry, err));

    const siftcu_destination arrays = siftcu_results_arrays(&entry->points);
    tracker->result = *entry->tracked.report;
    tracker->result.memory = entry->points.memory;
    tracker->result.points = arrays.records;
    tracker->result.descriptors = arrays.descriptors;
    tracker->result.errors = arrays.errors;
    tracker->result.stage_ms = entry->extractor->slot->stage_ms;
    tracker->result.chosen = entry->chosen;
    tracker->result.chosen_count = entry->chosen_count;
    tracker->result.surfaces = entry->surfaces;
    tracker->result.surface_count = entry->surface_count;
    if (entry->surface_count) {
        tracker->result.target = entry->surfaces[0].fit;
        memcpy(tracker->result.target_corners, entry->surfaces[0].corners, sizeof tracker->result.target_corners);
    }
    tracker->last_received = entry;
    *frame = &tracker->result;
    return SIFTCU_OK;
}

siftcu_status siftcu_tracker_keep(siftcu_tracker *tracker, const siftcu_kept **kept, siftcu_error *err)
{
    SIFTCU_REQUIRE(kept, err);
    *kept = NULL;
    SIFTCU_REQUIRE(tracker, err);
    if (!tracker->last_received)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "there is no received frame to keep");
    return siftcu_results_keep(&tracker->last_received->points, tracker->result.count, kept, err);
}

void siftcu_tracker_drain(siftcu_tracker *tracker)
{
    for (const siftcu_tracked_frame *dropped; siftcu_tracker_receive(tracker, &dropped, NULL) == SIFTCU_OK;)
        ;
}

int siftcu_tracker_depth(const siftcu_tracker *tracker)
{
    return tracker ? tracker->params.frames_in_flight : 0;
}

void siftcu_tracker_restart(siftcu_tracker *tracker)
{
    if (!tracker)
        return;
    tracker->restart_due = true;
}

siftcu_status siftcu_tracker_add_points(siftcu_tracker *tracker, const siftcu_choice *points, int count,
                                        siftcu_error *err)
{
    SIFTCU_REQUIRE(tracker, err);
    SIFTCU_TRY(finish_frames_in_flight(tracker, err));
    const int capacity = tracker->chosen.capacity;
    const siftcu_status status = siftcu_point_stage_add(&tracker->chosen, points, count, err);
    if (tracker->chosen.capacity != capacity)
        invalidate_ring(tracker);
    return status;
}

siftcu_status siftcu_tracker_remove_points(siftcu_tracker *tracker, const int64_t *ids, int count, siftcu_error *err)
{
    SIFTCU_REQUIRE(tracker, err);
    SIFTCU_TRY(finish_frames_in_flight(tracker, err));
    return siftcu_point_stage_remove(&tracker->chosen, ids, count, err);
}

/* Each surface has a match of its own in a frame's graph. */
static siftcu_status prepare_to_change_surfaces(siftcu_tracker *tracker, siftcu_error *err)
{
    SIFTCU_REQUIRE(tracker, err);
    invalidate_ring(tracker);
    return finish_frames_in_flight(tracker, err);
}

siftcu_status siftcu_tracker_add_region(siftcu_tracker *tracker, int64_t id, const float corners[8], siftcu_error *err)
{
    SIFTCU_TRY(prepare_to_change_surfaces(tracker, err));
    return siftcu_surface_stage_add_region(&tracker->surfaces, id, corners, err);
}

siftcu_status siftcu_tracker_add_target(siftcu_tracker *tracker, int64_t id, const siftcu_image *picture,
                                        siftcu_error *err)
{
    SIFTCU_TRY(prepare_to_change_surfaces(tracker, err));
    return siftcu_surface_stage_add_target(&tracker->surfaces, id, picture, &tracker->extraction, err);
}

siftcu_status siftcu_tracker_remove_surface(siftcu_tracker *tracker, int64_t id, siftcu_error *err)
{
    SIFTCU_TRY(prepare_to_change_surfaces(tracker, err));
    siftcu_surface_stage_remove(&tracker->surfaces, id);
    return SIFTCU_OK;
}

siftcu_status siftcu_tracker_set_target(siftcu_tracker *tracker, const siftcu_image *picture, siftcu_error *err)
{
    if (picture)
        return siftcu_tracker_add_target(tracker, 0, picture, err);
    return siftcu_tracker_remove_surface(tracker, 0, err);
}

siftcu_extractor *siftcu_tracker_last_extractor(siftcu_tracker *tracker)
{
    if (!tracker)
        return NULL;
    return tracker->last_received ? tracker->last_received->extractor : NULL;
}

size_t siftcu_tracker_device_bytes(const siftcu_tracker *tracker)
{
    if (!tracker)
        return 0;
    size_t bytes = tracker->tracking ? siftcu_tracking_device_bytes(tracker->tracking) : 0;
    bytes += siftcu_point_stage_device_bytes(&tracker->chosen) + siftcu_surface_stage_device_bytes(&tracker->surfaces);
    for (int i = 0; i < tracker->ring_size; i++) {
        const ring_entry *entry = &tracker->ring[i];
        bytes += siftcu_extractor_device_bytes(entry->extractor) + entry->tracked.arena.bytes +
                 siftcu_results_device_bytes(&entry->points);
    }
    return bytes;
}
