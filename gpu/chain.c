#include "gpu/chain.h"

#include "gpu/steps.h"

#include <stdlib.h>

typedef struct gpu_chain {
    cudaEvent_t turn_ended;
    siftcu_arena arena;
    siftcu_gpu_matching matching;
} gpu_chain;

siftcu_status siftcu_gpu_chain_open(siftcu_chain *chain, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_calloc(&chain->state, 1, sizeof(gpu_chain), err));
    gpu_chain *own = chain->state;
    own->matching.ratio = chain->ratio;
    own->matching.mutual = true;
    SIFTCU_TRY_CUDA(cudaEventCreateWithFlags(&own->turn_ended, cudaEventDisableTiming), "create an event");
    siftcu_gpu_carve_matching(&own->matching, &own->arena, chain->tracking.target.capacity);
    SIFTCU_TRY(siftcu_allocate_arena(chain->context, &own->arena, err));
    siftcu_gpu_carve_matching(&own->matching, &own->arena, chain->tracking.target.capacity);
    chain->device_bytes += own->arena.bytes;
    return SIFTCU_OK;
}

void siftcu_gpu_chain_close(siftcu_chain *chain)
{
    gpu_chain *own = chain->state;
    if (own->turn_ended)
        (void)cudaEventDestroy(own->turn_ended);
    siftcu_gpu_free(SIFTCU_MEMORY_DEVICE, own->arena.memory);
    free(own);
}

void siftcu_gpu_take_turn(siftcu_gpu_queue *queue, const siftcu_chain *chain, const siftcu_tracking_job *job,
                          cudaEvent_t turn_begins)
{
    const gpu_chain *own = chain->state;
    siftcu_gpu_queue_wait(queue, own->turn_ended);
    if (turn_begins)
        siftcu_gpu_queue_record(queue, turn_begins);
    siftcu_gpu_queue_turn(queue, job, &own->matching);
    siftcu_gpu_queue_record(queue, own->turn_ended);
}
