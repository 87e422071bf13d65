/* The host's side of the stage that follows chosen points. Only queueing may be done with frames in flight. */
#ifndef SIFTCU_CORE_FOLLOWING_POINT_STAGE_H
#define SIFTCU_CORE_FOLLOWING_POINT_STAGE_H

#include "core/backend.h"
#include "core/following/points.h"

/* Start from {.context, .ratio}. What it queues changes only with its capacity. */
typedef struct siftcu_point_stage {
    siftcu_context *context;
    float ratio;
    int count, capacity;
    siftcu_point_entry *entries; /* the host's copy */
    bool has_new_entries;
    siftcu_arena arena;
    siftcu_points points;
    siftcu_search *search;
    siftcu_event *followed, *reported;
} siftcu_point_stage;

void siftcu_point_stage_uninit(siftcu_point_stage *stage);
size_t siftcu_point_stage_device_bytes(const siftcu_point_stage *stage);

/* As the tracker's calls. */
siftcu_status siftcu_point_stage_add(siftcu_point_stage *stage, const siftcu_choice *choices, int count,
                                     siftcu_error *err);
siftcu_status siftcu_point_stage_remove(siftcu_point_stage *stage, const int64_t *ids, int count, siftcu_error *err);

/* A frame has been submitted, in which the new points start. */
void siftcu_point_stage_note_submit(siftcu_point_stage *stage);

/* `report` is in pinned memory, with room for the stage's capacity. */
void siftcu_point_stage_queue(siftcu_stage_queue *queue, const siftcu_point_stage *stage,
                              const siftcu_tracking_job *tracked, siftcu_chosen_point *report);

#endif
