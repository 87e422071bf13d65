/* What a back end provides. The core checks every argument first, and fills in an image's stride, black and white.
 *
 * A back end's objects begin with the structs below. A create sets *out as soon as it has one, and after a failure
 * the core destroys it, so each destroy accepts a partly built object. */
#ifndef SIFTCU_CORE_BACKEND_H
#define SIFTCU_CORE_BACKEND_H

#include "core/error.h"
#include "core/plan.h"

struct siftcu_context {
    const struct siftcu_backend_ops *ops;
    siftcu_context_info info;
    void *state; /* the back end's own */
};

/* The last frame's features and tracks, which the next frame is matched against. */
typedef struct siftcu_chain {
    size_t device_bytes;
} siftcu_chain;

/* All that one frame in flight needs. A slot with a chain goes on from features to points; its features then stay on
 * the device, and the plan's `results` places the points. */
typedef struct siftcu_slot {
    size_t device_bytes;
    const siftcu_keypoint *keypoints;
    const uint8_t *descriptors;
    const siftcu_track_point *points;
    /* Set by the time a wait returns. */
    int count, matched;
    float stage_ms[SIFTCU_STAGE_COUNT];
} siftcu_slot;

/* Room for an exact search between sets of up to a given size. */
typedef struct siftcu_search {
    const siftcu_match *matches;
} siftcu_search;

typedef struct siftcu_backend_ops {
    /* Fills context->info and ->state. Close follows even if it fails. */
    siftcu_status (*open)(siftcu_context *context, const siftcu_context_params *params, siftcu_error *err);
    void (*close)(siftcu_context *context);

    siftcu_status (*alloc)(siftcu_context *context, siftcu_memory memory, size_t bytes, void **out, siftcu_error *err);
    void (*free)(siftcu_context *context, siftcu_memory memory, void *pointer);
    siftcu_status (*copy)(siftcu_context *context, void *to, const void *from, size_t bytes, siftcu_error *err);

    /* The plan outlives the slot. The chain may be NULL, and outlives the slot's last wait. Slots that share a chain
     * add to it in the order they are submitted. Destroy waits for a frame in flight. */
    siftcu_status (*slot_create)(siftcu_slot **out, siftcu_context *context, const siftcu_plan *plan,
                                 siftcu_chain *chain, siftcu_error *err);
    void (*slot_destroy)(siftcu_slot *slot);
    siftcu_status (*slot_submit)(siftcu_slot *slot, const siftcu_image *image, siftcu_error *err);
    siftcu_status (*slot_wait)(siftcu_slot *slot, siftcu_error *err);
    siftcu_status (*slot_read_level)(siftcu_slot *slot, int level, float *pixels, siftcu_error *err);

    /* A restart comes before the first frame. Neither it nor destroy is called with frames in flight. */
    siftcu_status (*chain_create)(siftcu_chain **out, siftcu_context *context, int capacity, float ratio,
                                  siftcu_error *err);
    void (*chain_destroy)(siftcu_chain *chain);
    siftcu_status (*chain_restart)(siftcu_chain *chain, int64_t next_track, siftcu_error *err);

    /* Either set may be empty. */
    siftcu_status (*search_create)(siftcu_search **out, siftcu_context *context, const siftcu_matcher_params *params,
                                   int capacity, siftcu_error *err);
    void (*search_destroy)(siftcu_search *search);
    siftcu_status (*search_run)(siftcu_search *search, const siftcu_features *queries,
                                const siftcu_features *candidates, siftcu_error *err);
} siftcu_backend_ops;

extern const siftcu_backend_ops siftcu_cpu_backend;
extern const siftcu_backend_ops siftcu_cuda_backend;

#endif
