/* How a stage that follows extraction gives its work to a back end, so that it is written once for both.
 *
 * On CUDA the work is queued once, into the graph that each frame launches. On the CPU it is queued for each frame, and
 * done at once. So what a stage queues must not depend on the frame: its steps read that from device memory. */
#ifndef SIFTCU_CORE_STAGE_QUEUE_H
#define SIFTCU_CORE_STAGE_QUEUE_H

#include "core/destination.h"
#include "core/step_lists.h"
#include "siftcu.h"

/* The buffers of an exact search between sets of up to a given size. Each back end has a struct of its own. */
typedef void siftcu_search;

/* Likewise. It puts work on different frames in order. */
typedef void siftcu_event;

/* Pointers in jobs are to device memory. */
typedef struct siftcu_match_job {
    const uint8_t *queries, *candidates; /* descriptors */
    const int *query_count, *candidate_count;
    int capacity;          /* no more of either set are matched */
    siftcu_match *matches; /* for each query */
} siftcu_match_job;

typedef struct siftcu_describe_job {
    const siftcu_keypoint *keypoints; /* in the frame */
    const int *count;
    int capacity;                          /* the most that `count` can be */
    const siftcu_destination *destination; /* of the descriptors */
} siftcu_describe_job;

/* A back end's queue begins with this. Each piece of work starts when the one before has ended. Jobs are copied. */
typedef struct siftcu_stage_queue siftcu_stage_queue;
struct siftcu_stage_queue {
    void (*run_steps)(siftcu_stage_queue *queue, siftcu_step_list list, const void *job);
    void (*match)(siftcu_stage_queue *queue, siftcu_search *search, const siftcu_match_job *job);
    void (*describe)(siftcu_stage_queue *queue, const siftcu_describe_job *job);

    /* Work between a wait and a record of one event is done for one frame at a time, in the order of their submits. */
    void (*wait)(siftcu_stage_queue *queue, siftcu_event *event);
    void (*record)(siftcu_stage_queue *queue, siftcu_event *event);

    /* With time_stages, the work between these gives the stage's time. */
    void (*start_timer)(siftcu_stage_queue *queue);
    void (*end_stage)(siftcu_stage_queue *queue, siftcu_stage stage);
};

/* The stages that follow an extraction. */
typedef struct siftcu_consumer {
    void (*queue_stages)(siftcu_stage_queue *queue, void *owner); /* or NULL if there are none */
    void *owner;
} siftcu_consumer;

#endif
