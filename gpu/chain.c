#include "gpu/chain.h"

#include "gpu/link.h"
#include "gpu/match.h"

#include <stdlib.h>

typedef struct gpu_chain {
    siftcu_chain base;
    const siftcu_gpu *gpu;
    cudaEvent_t turn_ended;
    siftcu_gpu_storage storage;
    siftcu_gpu_matching matching;
    siftcu_gpu_linking linking;
} gpu_chain;

static void carve(gpu_chain *chain, int capacity)
{
    siftcu_gpu_arena *device = &chain->storage.device;
    siftcu_gpu_linking *linking = &chain->linking;
    siftcu_gpu_carve_matching(&chain->matching, device, capacity);
    linking->matches = chain->matching.matches = siftcu_gpu_carve(device, capacity, sizeof *linking->matches);
    linking->state = siftcu_gpu_carve(device, 1, sizeof *linking->state);
    linking->new_points = siftcu_gpu_carve(device, capacity, sizeof *linking->new_points);
    linking->last_points = siftcu_gpu_carve(device, capacity, sizeof *linking->last_points);
    linking->last_descriptors = siftcu_gpu_carve(device, capacity, SIFTCU_DESCRIPTOR_BYTES);
    chain->base.device_bytes = device->bytes;
}

siftcu_status siftcu_gpu_chain_create(siftcu_chain **out, siftcu_context *context, int capacity, float ratio,
                                      siftcu_error *err)
{
    gpu_chain *chain;
    SIFTCU_TRY(siftcu_calloc(&chain, 1, sizeof *chain, err));
    *out = &chain->base;
    chain->gpu = context->state;
    SIFTCU_TRY(siftcu_gpu_enter(chain->gpu, err));
    SIFTCU_TRY_CUDA(cudaEventCreateWithFlags(&chain->turn_ended, cudaEventDisableTiming), "create an event");
    carve(chain, capacity);
    SIFTCU_TRY(siftcu_gpu_storage_allocate(&chain->storage, err));
    carve(chain, capacity);

    siftcu_gpu_matching *matching = &chain->matching;
    matching->ratio = ratio;
    matching->mutual = true;
    matching->queries.count = matching->candidates.count = chain->linking.capacity = capacity;
    matching->candidates.descriptors = chain->linking.last_descriptors;
    matching->candidates.device_count = &chain->linking.state->count;
    return SIFTCU_OK;
}

void siftcu_gpu_chain_destroy(siftcu_chain *base)
{
    gpu_chain *chain = (gpu_chain *)base;
    if (chain->turn_ended)
        (void)cudaEventDestroy(chain->turn_ended);
    siftcu_gpu_storage_free(&chain->storage);
    free(chain);
}

siftcu_status siftcu_gpu_chain_restart(siftcu_chain *base, int64_t next_track, siftcu_error *err)
{
    gpu_chain *chain = (gpu_chain *)base;
    const siftcu_gpu_chain_state state = {.next_track = next_track};
    SIFTCU_TRY(siftcu_gpu_enter(chain->gpu, err));
    return siftcu_gpu_copy(chain->linking.state, &state, sizeof state, err);
}

void siftcu_gpu_chain_frame(siftcu_gpu_queue *queue, siftcu_chain *base, const siftcu_gpu_frame *frame,
                            siftcu_track_point *points, cudaEvent_t turn_begins)
{
    const gpu_chain *chain = (const gpu_chain *)base;
    siftcu_gpu_matching matching = chain->matching;
    siftcu_gpu_linking linking = chain->linking;
    linking.count = matching.queries.device_count = &frame->counters->features;
    linking.descriptors = matching.queries.descriptors = frame->descriptors;
    linking.keypoints = frame->keypoints;
    linking.summary = frame->summary;
    linking.points = points;

    siftcu_gpu_queue_wait(queue, chain->turn_ended);
    if (turn_begins)
        siftcu_gpu_queue_record(queue, turn_begins);
    siftcu_gpu_match(queue, &matching);
    siftcu_gpu_link(queue, &linking);
    siftcu_gpu_queue_record(queue, chain->turn_ended);
}
