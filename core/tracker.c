/* A ring of extractors that share one chain. */
#include "core/chain.h"
#include "core/extractor.h"
#include "core/image.h"

#include <stdlib.h>

typedef struct ring_entry {
    siftcu_extractor *extractor;
    bool stale; /* its slot was built for an earlier chain */
} ring_entry;

struct siftcu_tracker {
    siftcu_context *context;
    siftcu_tracker_params params; /* without its extraction, which the extractors have */
    int budget;
    siftcu_target target;
    siftcu_chain *chain;
    bool restart_due;
    int64_t tracks_received; /* that began in the frames received */

    /* One more than may be in flight, so that the frame last received outlives the submits that follow. */
    ring_entry ring[SIFTCU_MAX_IN_FLIGHT + 1];
    int ring_size, oldest, in_flight;
    siftcu_tracked_frame frame;
    siftcu_extractor *last_received;
};

static siftcu_status fill_ring(siftcu_tracker *tracker, const siftcu_extractor_params *extraction, siftcu_error *err)
{
    for (int i = 0; i < tracker->ring_size; i++) {
        SIFTCU_TRY(siftcu_extractor_create(&tracker->ring[i].extractor, tracker->context, extraction, err));
        siftcu_extractor_params *params = &tracker->ring[i].extractor->params;
        tracker->budget = params->max_features;
        params->max_features = siftcu_features_for_budget(tracker->budget);
        params->max_orientations = 1;
    }
    return SIFTCU_OK;
}

siftcu_status siftcu_tracker_create(siftcu_tracker **out, siftcu_context *context, const siftcu_tracker_params *given,
                                    siftcu_error *err)
{
    *out = NULL;
    siftcu_tracker_params params = SIFTCU_TRACKER_DEFAULTS;
    SIFTCU_TRY(siftcu_adopt(&params, given, "siftcu_tracker_params", err));
    SIFTCU_TRY(siftcu_check_ratio(params.ratio, err));
    if (params.frames_in_flight < 1 || params.frames_in_flight > SIFTCU_MAX_IN_FLIGHT)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "frames_in_flight must be 1 to %d, not %d", SIFTCU_MAX_IN_FLIGHT,
                           params.frames_in_flight);
    siftcu_tracker *tracker;
    SIFTCU_TRY(siftcu_calloc(&tracker, 1, sizeof *tracker, err));
    tracker->context = context;
    tracker->params = params;
    tracker->params.extraction = NULL;
    tracker->ring_size = params.frames_in_flight + 1;
    const siftcu_status status = fill_ring(tracker, params.extraction, err);
    if (status == SIFTCU_OK)
        *out = tracker;
    else
        siftcu_tracker_destroy(tracker);
    return status;
}

static void outdate_slots(siftcu_tracker *tracker)
{
    for (int i = 0; i < tracker->ring_size; i++)
        tracker->ring[i].stale = true;
}

static void drop_chain(siftcu_tracker *tracker)
{
    siftcu_chain_destroy(tracker->chain);
    tracker->chain = NULL;
    outdate_slots(tracker);
}

void siftcu_tracker_destroy(siftcu_tracker *tracker)
{
    if (!tracker)
        return;
    for (int i = 0; i < tracker->ring_size; i++)
        siftcu_extractor_destroy(tracker->ring[i].extractor);
    drop_chain(tracker);
    siftcu_target_uninit(&tracker->target);
    free(tracker);
}

static ring_entry *entry_after_oldest(siftcu_tracker *tracker, int frames)
{
    return &tracker->ring[(tracker->oldest + frames) % tracker->ring_size];
}

static int count_new_tracks(const siftcu_extractor *extractor)
{
    return extractor->phase == SIFTCU_EXTRACTOR_DONE ? extractor->slot->tracked.count - extractor->slot->tracked.matched
                                                     : 0;
}

static bool chain_fits(const siftcu_tracker *tracker, const siftcu_image *image)
{
    return tracker->chain && tracker->chain->tracking.width == image->width &&
           tracker->chain->tracking.height == image->height;
}

/* Leaves no chain if it fails, so that the next submit builds one. */
static siftcu_status aim_chain(siftcu_tracker *tracker, siftcu_error *err)
{
    outdate_slots(tracker);
    const siftcu_status status = siftcu_chain_set_target(tracker->chain, &tracker->target, err);
    if (status != SIFTCU_OK)
        drop_chain(tracker);
    return status;
}

static siftcu_status build_chain(siftcu_tracker *tracker, const siftcu_image *image, siftcu_error *err)
{
    siftcu_plan plan;
    siftcu_make_plan(&plan, &tracker->ring[0].extractor->params, image);
    drop_chain(tracker);
    SIFTCU_TRY(siftcu_chain_create(&tracker->chain, tracker->context, &plan, &tracker->params, tracker->budget, err));
    return aim_chain(tracker, err);
}

/* Their results stay in their slots until they are received. */
static siftcu_status finish_frames_in_flight(siftcu_tracker *tracker, siftcu_error *err)
{
    for (int i = 0; i < tracker->in_flight; i++)
        SIFTCU_TRY(siftcu_extractor_finish(entry_after_oldest(tracker, i)->extractor, err));
    return SIFTCU_OK;
}

static siftcu_status restart_chain(siftcu_tracker *tracker, const siftcu_image *image, siftcu_error *err)
{
    SIFTCU_TRY(finish_frames_in_flight(tracker, err));
    int64_t next_track = tracker->tracks_received;
    for (int i = 0; i < tracker->in_flight; i++)
        next_track += count_new_tracks(entry_after_oldest(tracker, i)->extractor);
    if (!chain_fits(tracker, image))
        SIFTCU_TRY(build_chain(tracker, image, err));
    return siftcu_chain_restart(tracker->chain, next_track, err);
}

siftcu_status siftcu_tracker_submit(siftcu_tracker *tracker, const siftcu_image *given, siftcu_error *err)
{
    if (tracker->in_flight == tracker->ring_size - 1)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "%d frames are in flight: receive one first",
                           tracker->in_flight);
    siftcu_image image, mask;
    SIFTCU_TRY(siftcu_adopt_image(&image, &mask, given, err));
    tracker->restart_due |= !chain_fits(tracker, &image);
    if (tracker->restart_due)
        SIFTCU_TRY(restart_chain(tracker, &image, err));
    tracker->restart_due = false;

    ring_entry *entry = entry_after_oldest(tracker, tracker->in_flight);
    if (entry->stale)
        siftcu_extractor_drop_slot(entry->extractor);
    entry->stale = false;
    entry->extractor->chain = tracker->chain;
    SIFTCU_TRY(siftcu_extractor_submit(entry->extractor, &image, err));
    tracker->in_flight++;
    return SIFTCU_OK;
}

siftcu_status siftcu_tracker_receive(siftcu_tracker *tracker, const siftcu_tracked_frame **frame, siftcu_error *err)
{
    *frame = NULL;
    tracker->last_received = NULL;
    if (!tracker->in_flight)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "there is no frame in flight");
    siftcu_extractor *extractor = entry_after_oldest(tracker, 0)->extractor;
    tracker->oldest = (tracker->oldest + 1) % tracker->ring_size;
    tracker->in_flight--;

    SIFTCU_TRY(siftcu_extractor_finish(extractor, err));
    tracker->tracks_received += count_new_tracks(extractor);
    /* Later frames must not be linked to one that was refused, as they are not to a lost one. */
    const siftcu_status status = siftcu_extractor_check_result(extractor, err);
    if (status != SIFTCU_OK) {
        tracker->restart_due |= extractor->slot->tracked.status != SIFTCU_MOTION_LOST;
        return status;
    }
    tracker->frame = extractor->slot->tracked;
    tracker->frame.memory = extractor->params.results;
    tracker->frame.points = siftcu_results_arrays(&extractor->results).records;
    tracker->frame.descriptors = siftcu_results_arrays(&extractor->results).descriptors;
    tracker->frame.stage_ms = extractor->slot->stage_ms;
    tracker->last_received = extractor;
    *frame = &tracker->frame;
    return SIFTCU_OK;
}

siftcu_status siftcu_tracker_keep(siftcu_tracker *tracker, const siftcu_kept **kept, siftcu_error *err)
{
    *kept = NULL;
    if (!tracker->last_received)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "there is no received frame to keep");
    return siftcu_extractor_keep(tracker->last_received, kept, err);
}

void siftcu_tracker_restart(siftcu_tracker *tracker)
{
    tracker->restart_due = true;
}

siftcu_status siftcu_tracker_set_target(siftcu_tracker *tracker, const siftcu_image *picture, siftcu_error *err)
{
    SIFTCU_TRY(finish_frames_in_flight(tracker, err));
    siftcu_target target = {0};
    const siftcu_status status =
        picture ? siftcu_target_init(&target, tracker->context, &tracker->ring[0].extractor->params, picture, err)
                : SIFTCU_OK;
    siftcu_target_uninit(status == SIFTCU_OK ? &tracker->target : &target);
    if (status != SIFTCU_OK)
        return status;
    tracker->target = target;
    return tracker->chain ? aim_chain(tracker, err) : SIFTCU_OK;
}

siftcu_extractor *siftcu_tracker_last_extractor(siftcu_tracker *tracker)
{
    return tracker->last_received;
}

size_t siftcu_tracker_device_bytes(const siftcu_tracker *tracker)
{
    size_t bytes = tracker->chain ? tracker->chain->device_bytes : 0;
    for (int i = 0; i < tracker->ring_size; i++)
        bytes += siftcu_extractor_device_bytes(tracker->ring[i].extractor);
    return bytes;
}
