#include "gpu/toolkit/names.h"
#include "tests/faults/injector.h"

#include <cuda_runtime_api.h>

/* For a function that leaves a handle in *out, and one that takes it back. */
#define CREATES(name, parameters, arguments)                                                                           \
    __typeof__(name) __wrap_##name;                                                                                    \
    cudaError_t __wrap_##name parameters                                                                               \
    {                                                                                                                  \
        const cudaError_t result = allocation_fails(#name) ? cudaErrorMemoryAllocation : name arguments;               \
        ledger_open(result == cudaSuccess ? (uintptr_t)*out : 0);                                                      \
        return result;                                                                                                 \
    }
#define DESTROYS(name, type)                                                                                           \
    WRAPPER(cudaError_t, name, type handle)                                                                            \
    {                                                                                                                  \
        ledger_close((uintptr_t)handle);                                                                               \
        return name(handle);                                                                                           \
    }

/* A node is freed with its graph, so the ledger has no entry for it. */
#define ADDS_NODE(name, type)                                                                                          \
    FALLIBLE(cudaError_t, name,                                                                                        \
             (cudaGraphNode_t * out, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count, type content),     \
             cudaErrorMemoryAllocation, name(out, graph, after, count, content))

static size_t tallied(size_t bytes)
{
    buffer_bytes += bytes;
    return bytes;
}

// clang-format off
CREATES(cudaMalloc, (void **out, size_t bytes), (out, tallied(bytes)))
CREATES(cudaMallocAsync, (void **out, size_t bytes, cudaStream_t stream), (out, bytes, stream))
CREATES(cudaHostAlloc, (void **out, size_t bytes, unsigned flags), (out, bytes, flags))
CREATES(cudaStreamCreateWithFlags, (cudaStream_t *out, unsigned flags), (out, flags))
CREATES(cudaEventCreate, (cudaEvent_t *out), (out))
CREATES(cudaEventCreateWithFlags, (cudaEvent_t *out, unsigned flags), (out, flags))
CREATES(cudaGraphCreate, (cudaGraph_t *out, unsigned flags), (out, flags))
CREATES(cudaGraphInstantiate, (cudaGraphExec_t *out, cudaGraph_t graph, unsigned long long flags), (out, graph, flags))
CREATES(cudaCreateTextureObject,
        (cudaTextureObject_t *out, const struct cudaResourceDesc *resource, const struct cudaTextureDesc *sampling,
         const struct cudaResourceViewDesc *view),
        (out, resource, sampling, view))

ADDS_NODE(cudaGraphAddKernelNode, const struct cudaKernelNodeParams *)
ADDS_NODE(cudaGraphAddEventRecordNode, cudaEvent_t)
ADDS_NODE(cudaGraphAddEventWaitNode, cudaEvent_t)
FALLIBLE(cudaError_t, cudaGraphAddDependencies,
         (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
          size_t count),
         cudaErrorMemoryAllocation, cudaGraphAddDependencies(graph, from, to, edges, count))

DESTROYS(cudaFree, void *)
DESTROYS(cudaFreeHost, void *)
DESTROYS(cudaStreamDestroy, cudaStream_t)
DESTROYS(cudaEventDestroy, cudaEvent_t)
DESTROYS(cudaGraphDestroy, cudaGraph_t)
DESTROYS(cudaGraphExecDestroy, cudaGraphExec_t)
DESTROYS(cudaDestroyTextureObject, cudaTextureObject_t)
// clang-format on

WRAPPER(cudaError_t, cudaFreeAsync, void *memory, cudaStream_t stream)
{
    ledger_close((uintptr_t)memory);
    return cudaFreeAsync(memory, stream);
}

/* The block has an entry of its own in the ledger, so its pinning takes the next address. */
WRAPPER(cudaError_t, cudaHostRegister, void *memory, size_t bytes, unsigned flags)
{
    const cudaError_t result =
        allocation_fails("cudaHostRegister") ? cudaErrorMemoryAllocation : cudaHostRegister(memory, bytes, flags);
    ledger_open(result == cudaSuccess ? (uintptr_t)memory + 1 : 0);
    return result;
}

WRAPPER(cudaError_t, cudaHostUnregister, void *memory)
{
    ledger_close((uintptr_t)memory + 1);
    return cudaHostUnregister(memory);
}
