/* Choosing a back end, and the calls that pass straight through to it. */
#include "core/backend.h"
#include "core/pool.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_THREADS = 1024 }; /* more than any machine has cores, so a larger number is a mistake */

const char *siftcu_version(void)
{
    return SIFTCU_VERSION;
}

const char *siftcu_stage_name(siftcu_stage stage)
{
    static const char *const names[SIFTCU_STAGE_COUNT] = {"grey", "detect", "select", "orient", "describe", "track"};
    return (unsigned)stage < SIFTCU_STAGE_COUNT ? names[stage] : NULL;
}

static siftcu_status check_params(const siftcu_context_params *params, siftcu_error *err)
{
    if ((unsigned)params->backend > SIFTCU_BACKEND_CPU)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "%d is not a back end", (int)params->backend);
    if (params->device < 0)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "device must be 0 or more, not %d", params->device);
    if (params->threads < 0 || params->threads > MAX_THREADS)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "threads must be 0 to %d, not %d", MAX_THREADS, params->threads);
    return SIFTCU_OK;
}

static siftcu_status open_backend(siftcu_context **out, const siftcu_backend_ops *ops,
                                  const siftcu_context_params *params, siftcu_error *err)
{
    siftcu_context *context;
    SIFTCU_TRY(siftcu_calloc(&context, 1, sizeof *context, err));
    context->ops = ops;
    const siftcu_status status = ops->open(context, params, err);
    if (status == SIFTCU_OK)
        *out = context;
    else
        siftcu_context_destroy(context);
    return status;
}

#if HAVE_CUDA
static siftcu_status open_cuda(siftcu_context **out, const siftcu_context_params *params, siftcu_error *err)
{
    return open_backend(out, &siftcu_cuda_backend, params, err);
}
#else
siftcu_status siftcu_count_cuda_devices(int *count, siftcu_error *err)
{
    SIFTCU_REQUIRE(count, err);
    *count = 0;
    return SIFTCU_FAIL(err, SIFTCU_ERROR_NO_DEVICE, "siftcu was built without the CUDA Toolkit");
}

static siftcu_status open_cuda(siftcu_context **out, const siftcu_context_params *params, siftcu_error *err)
{
    (void)out, (void)params;
    return siftcu_count_cuda_devices(&(int){0}, err);
}
#endif

siftcu_status siftcu_context_create(siftcu_context **out, const siftcu_context_params *given, siftcu_error *err)
{
    SIFTCU_REQUIRE(out, err);
    *out = NULL;
    siftcu_context_params params = SIFTCU_CONTEXT_DEFAULTS;
    SIFTCU_TRY(siftcu_adopt(&params, given, "siftcu_context_params", err));
    SIFTCU_TRY(check_params(&params, err));
    if (params.backend == SIFTCU_BACKEND_CUDA)
        return open_cuda(out, &params, err);

    siftcu_error reason = {""};
    if (params.backend == SIFTCU_BACKEND_AUTO && open_cuda(out, &params, &reason) == SIFTCU_OK)
        return SIFTCU_OK;
    SIFTCU_TRY(open_backend(out, &siftcu_cpu_backend, &params, err));
    snprintf((*out)->info.reason_for_cpu, sizeof(*out)->info.reason_for_cpu, "%s", reason.message);
    return SIFTCU_OK;
}

void siftcu_context_destroy(siftcu_context *context)
{
    if (!context)
        return;
    context->ops->close(context);
    free(context);
}

const siftcu_context_info *siftcu_context_describe(const siftcu_context *context)
{
    return context ? &context->info : NULL;
}

siftcu_status siftcu_alloc(siftcu_context *context, siftcu_memory memory, size_t bytes, void **out, siftcu_error *err)
{
    SIFTCU_REQUIRE(out, err);
    *out = NULL;
    SIFTCU_REQUIRE(context, err);
    SIFTCU_TRY(siftcu_check_memory(memory, err));
    return context->ops->alloc(context, memory, bytes ? bytes : 1, out, err);
}

void siftcu_free(siftcu_context *context, siftcu_memory memory, void *pointer)
{
    if (context && pointer)
        context->ops->free(context, memory, pointer);
}

siftcu_status siftcu_copy(siftcu_context *context, void *to, const void *from, size_t bytes, siftcu_error *err)
{
    SIFTCU_REQUIRE(context, err);
    if (!bytes)
        return SIFTCU_OK;
    SIFTCU_REQUIRE(to, err);
    SIFTCU_REQUIRE(from, err);
    return context->ops->copy(context, to, from, bytes, err);
}

siftcu_status siftcu_copy_rows(siftcu_context *context, void *to, const void *from, size_t stride, size_t bytes,
                               size_t rows, siftcu_error *err)
{
    if (stride == bytes || rows <= 1 || !bytes)
        return siftcu_copy(context, to, from, bytes * rows, err);
    SIFTCU_REQUIRE(context, err);
    SIFTCU_REQUIRE(to, err);
    SIFTCU_REQUIRE(from, err);
    if (stride < bytes)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "rows of %zu bytes cannot lie %zu apart", bytes, stride);
    return context->ops->copy_rows(context, to, from, stride, bytes, rows, err);
}

siftcu_status siftcu_wait_for_stream(siftcu_context *context, void *stream, siftcu_error *err)
{
    SIFTCU_REQUIRE(context, err);
    if (!context->ops->wait_for_stream)
        return SIFTCU_OK;
    return context->ops->wait_for_stream(context, stream, err);
}

siftcu_status siftcu_wait_for_device(siftcu_context *context, siftcu_error *err)
{
    SIFTCU_REQUIRE(context, err);
    if (!context->ops->wait_for_device)
        return SIFTCU_OK;
    return context->ops->wait_for_device(context, err);
}

siftcu_status siftcu_allocate_arena(siftcu_context *context, siftcu_arena *arena, siftcu_error *err)
{
    void *memory;
    SIFTCU_TRY(siftcu_alloc(context, SIFTCU_MEMORY_DEVICE, arena->bytes, &memory, err));
    const siftcu_status status = context->ops->clear(context, memory, arena->bytes, err);
    if (status == SIFTCU_OK)
        *arena = (siftcu_arena){memory, 0};
    else
        siftcu_free(context, SIFTCU_MEMORY_DEVICE, memory);
    return status;
}

int siftcu_count_threads(const siftcu_context *context)
{
    return context->info.threads ? context->info.threads : siftcu_count_cores();
}
