/* What a back end provides. The core checks every argument first, and fills in an image's stride.
 *
 * A back end's slots begin with the struct below. A create sets *out as soon as it has one, and after a
 * failure the core destroys it, so each destroy accepts a partly built object. */
#ifndef SIFTCU_CORE_BACKEND_H
#define SIFTCU_CORE_BACKEND_H

#include "core/arena.h"
#include "core/arguments.h"
#include "core/frame.h"
#include "core/geometry/fitting.h"
#include "core/heap.h"
#include "core/sift/plan.h"
#include "core/stabilising/resampling.h"
#include "core/stage_queue.h"

struct siftcu_context {
    const struct siftcu_backend_ops *ops;
    siftcu_context_info info;
    void *state; /* the back end's own */
};

/* All that the extraction of one image in flight needs. */
typedef struct siftcu_slot {
    siftcu_frame frame; /* but for the features and descriptors, which go where each submit says */
    size_t device_bytes;
    /* Set by the time a wait returns. */
    int count; /* of features */
    float stage_ms[SIFTCU_STAGE_COUNT];
} siftcu_slot;

/* What the CUDA back end holds for a warper. */
typedef struct siftcu_warp_queue siftcu_warp_queue;

typedef struct siftcu_backend_ops {
    /* Fills context->info and ->state. Close follows even if it fails. */
    siftcu_status (*open)(siftcu_context *context, const siftcu_context_params *params, siftcu_error *err);
    void (*close)(siftcu_context *context);

    siftcu_status (*alloc)(siftcu_context *context, siftcu_memory memory, size_t bytes, void **out, siftcu_error *err);
    void (*free)(siftcu_context *context, siftcu_memory memory, void *pointer);
    siftcu_status (*clear)(siftcu_context *context, void *device_memory, size_t bytes, siftcu_error *err);
    siftcu_status (*copy)(siftcu_context *context, void *to, const void *from, size_t bytes, siftcu_error *err);
    siftcu_status (*copy_rows)(siftcu_context *context, void *to, const void *from, size_t stride, size_t bytes,
                               size_t rows, siftcu_error *err);
    /* These four are NULL on the CPU. Pinning gives the address by which kernels reach the memory. */
    siftcu_status (*pin)(siftcu_context *context, void *memory, size_t bytes, void **on_device, siftcu_error *err);
    void (*unpin)(siftcu_context *context, void *memory);
    siftcu_status (*wait_for_stream)(siftcu_context *context, void *stream, siftcu_error *err);
    siftcu_status (*wait_for_device)(siftcu_context *context, siftcu_error *err);

    /* The plan outlives the slot. Connect comes once, before the first submit. Each submit then runs extraction and the
     * consumer's stages, and a wait is for both. Destroy waits for a frame in flight. */
    siftcu_status (*slot_create)(siftcu_slot **out, siftcu_context *context, const siftcu_plan *plan,
                                 siftcu_error *err);
    siftcu_status (*slot_connect)(siftcu_slot *slot, siftcu_consumer consumer, siftcu_error *err);
    void (*slot_destroy)(siftcu_slot *slot);
    siftcu_status (*slot_submit)(siftcu_slot *slot, const siftcu_image *image, siftcu_destination features,
                                 siftcu_stage_arguments arguments, siftcu_error *err);
    siftcu_status (*slot_wait)(siftcu_slot *slot, siftcu_error *err);
    siftcu_status (*slot_read_level)(siftcu_slot *slot, int level, float *pixels, siftcu_error *err);

    /* The CPU needs no events, and gives NULL. Destroy is for any other. */
    siftcu_status (*event_create)(siftcu_event **out, siftcu_context *context, siftcu_error *err);
    void (*event_destroy)(siftcu_event *event);

    siftcu_status (*fit)(siftcu_context *context, const siftcu_fit_job *job, siftcu_error *err);

    siftcu_status (*search_create)(siftcu_search **out, siftcu_context *context, const siftcu_matcher_params *params,
                                   int capacity, siftcu_error *err);
    void (*search_destroy)(siftcu_search *search);
    size_t (*search_device_bytes)(const siftcu_search *search);
    /* Either set may be empty. */
    siftcu_status (*search_run)(siftcu_search *search, const siftcu_features *queries,
                                const siftcu_features *candidates, siftcu_match *matches, siftcu_error *err);

    /* The CPU has only the submit, which does the work. Destroy waits for a picture in flight. */
    siftcu_status (*warp_create)(siftcu_warp_queue **out, siftcu_context *context, siftcu_error *err);
    void (*warp_destroy)(siftcu_warp_queue *queue);
    siftcu_status (*warp_submit)(siftcu_context *context, siftcu_warp_queue *queue, const siftcu_warp_job *jobs,
                                 int count, void *stream, siftcu_error *err);
    siftcu_status (*warp_wait)(siftcu_warp_queue *queue, siftcu_error *err);
} siftcu_backend_ops;

/* Gives an arena that has been measured its device memory, as zeros, since wide loads reach into padding. */
siftcu_status siftcu_allocate_arena(siftcu_context *context, siftcu_arena *arena, siftcu_error *err);

/* For work on the host: the CPU back end's number, or else the cores that the process may use. */
int siftcu_count_threads(const siftcu_context *context);

extern const siftcu_backend_ops siftcu_cpu_backend;
extern const siftcu_backend_ops siftcu_cuda_backend;

#endif
