/* The host's side of the stage that follows surfaces. Only queueing may be done with frames in flight. */
#ifndef SIFTCU_CORE_FOLLOWING_SURFACE_STAGE_H
#define SIFTCU_CORE_FOLLOWING_SURFACE_STAGE_H

#include "core/backend.h"
#include "core/following/surfaces.h"

typedef struct siftcu_surface_entry {
    int64_t id;
    siftcu_arena arena;
    siftcu_surface_data data, *data_on_device;
} siftcu_surface_entry;

/* Start from {.context, .ratio}. What it queues changes with each surface. */
typedef struct siftcu_surface_stage {
    siftcu_context *context;
    float ratio;
    int count;
    siftcu_surface_entry entries[SIFTCU_MAX_SURFACES]; /* by id */
    siftcu_search *search;
    siftcu_event *followed;
} siftcu_surface_stage;

void siftcu_surface_stage_uninit(siftcu_surface_stage *stage);
size_t siftcu_surface_stage_device_bytes(const siftcu_surface_stage *stage);

/* As the tracker's calls. `frames` is how the frames are extracted. */
siftcu_status siftcu_surface_stage_add_region(siftcu_surface_stage *stage, int64_t id, const float corners[8],
                                              siftcu_error *err);
siftcu_status siftcu_surface_stage_add_target(siftcu_surface_stage *stage, int64_t id, const siftcu_image *picture,
                                              const siftcu_extractor_params *frames, siftcu_error *err);
void siftcu_surface_stage_remove(siftcu_surface_stage *stage, int64_t id);

/* `report` is in pinned memory, with room for each surface. */
void siftcu_surface_stage_queue(siftcu_stage_queue *queue, const siftcu_surface_stage *stage,
                                const siftcu_tracking_job *tracked, siftcu_surface *report);

#endif
