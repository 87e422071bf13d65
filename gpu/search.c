#include "gpu/search.h"

#include "gpu/graph.h"
#include "gpu/match.h"

#include <stdlib.h>

typedef struct gpu_search {
    const siftcu_gpu *gpu;
    cudaStream_t stream;
    siftcu_gpu_graph graph;
    siftcu_arena arena;
    siftcu_gpu_matching matching;
    uint8_t *uploaded_queries, *uploaded_candidates;
} gpu_search;

static void carve(gpu_search *search, int capacity)
{
    siftcu_arena *device = &search->arena;
    siftcu_gpu_carve_matching(&search->matching, device, capacity);
    search->uploaded_queries = siftcu_carve(device, capacity, SIFTCU_DESCRIPTOR_BYTES);
    search->uploaded_candidates = siftcu_carve(device, capacity, SIFTCU_DESCRIPTOR_BYTES);
}

static void queue_search(siftcu_gpu_queue *queue, void *matching)
{
    siftcu_gpu_match(queue, matching);
}

siftcu_status siftcu_gpu_search_create(siftcu_search **out, siftcu_context *context,
                                       const siftcu_matcher_params *params, int capacity, siftcu_error *err)
{
    gpu_search *search;
    SIFTCU_TRY(siftcu_calloc(&search, 1, sizeof *search, err));
    *out = search;
    search->gpu = context->state;
    search->matching.ratio = params->ratio;
    search->matching.mutual = params->mutual;
    SIFTCU_TRY(siftcu_gpu_enter(search->gpu, err));
    SIFTCU_TRY_CUDA(cudaStreamCreateWithFlags(&search->stream, cudaStreamNonBlocking), "create a stream");
    carve(search, capacity);
    SIFTCU_TRY(siftcu_allocate_arena(context, &search->arena, err));
    carve(search, capacity);
    search->matching.queries.count = search->matching.candidates.count = capacity;
    return siftcu_gpu_graph_init(&search->graph, search->gpu, queue_search, &search->matching, SIFTCU_GPU_MATCH_KERNELS,
                                 err);
}

void siftcu_gpu_search_destroy(siftcu_search *base)
{
    gpu_search *search = (gpu_search *)base;
    siftcu_gpu_graph_uninit(&search->graph);
    if (search->stream)
        (void)cudaStreamDestroy(search->stream);
    siftcu_gpu_free(SIFTCU_MEMORY_DEVICE, search->arena.memory);
    free(search);
}

static siftcu_status bring_to_device(gpu_search *search, siftcu_gpu_set *set, const siftcu_features *features,
                                     uint8_t *upload, siftcu_error *err)
{
    set->count = features->count;
    set->descriptors = features->memory == SIFTCU_MEMORY_HOST ? upload : features->descriptors;
    if (!features->count)
        return SIFTCU_OK;
    if (features->memory == SIFTCU_MEMORY_HOST) {
        SIFTCU_TRY_CUDA(cudaMemcpyAsync(upload, features->descriptors,
                                        (size_t)features->count * SIFTCU_DESCRIPTOR_BYTES, cudaMemcpyHostToDevice,
                                        search->stream),
                        "upload descriptors");
        return SIFTCU_OK;
    }
    if ((uintptr_t)features->descriptors % sizeof(uint4))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "descriptors in GPU memory must be aligned to 16 bytes");
    return siftcu_gpu_check_pointer(search->gpu, features->descriptors, "the descriptors", err);
}

siftcu_status siftcu_gpu_search_run(siftcu_search *base, const siftcu_features *queries,
                                    const siftcu_features *candidates, siftcu_match *matches, siftcu_error *err)
{
    gpu_search *search = (gpu_search *)base;
    if (!queries->count)
        return SIFTCU_OK;
    SIFTCU_TRY(siftcu_gpu_enter(search->gpu, err));
    SIFTCU_TRY(bring_to_device(search, &search->matching.queries, queries, search->uploaded_queries, err));
    SIFTCU_TRY(bring_to_device(search, &search->matching.candidates, candidates, search->uploaded_candidates, err));
    search->matching.matches = matches;
    SIFTCU_TRY(siftcu_gpu_graph_launch(&search->graph, &search->matching, search->stream, err));
    SIFTCU_TRY_CUDA(cudaStreamSynchronize(search->stream), "match");
    return SIFTCU_OK;
}

size_t siftcu_gpu_search_bytes(const siftcu_search *base)
{
    return ((const gpu_search *)base)->arena.bytes;
}

void siftcu_gpu_queue_search(siftcu_gpu_queue *queue, const siftcu_search *base, const siftcu_match_job *job)
{
    siftcu_gpu_matching matching = ((const gpu_search *)base)->matching;
    matching.queries.descriptors = job->queries;
    matching.queries.device_count = job->query_count;
    matching.candidates.descriptors = job->candidates;
    matching.candidates.device_count = job->candidate_count;
    matching.queries.count = matching.candidates.count = job->capacity;
    matching.matches = job->matches;
    siftcu_gpu_match(queue, &matching);
}
