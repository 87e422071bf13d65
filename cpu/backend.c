/* The CPU back end's table. A context's state is its pool of threads. */
#include "core/pool.h"
#include "cpu/fit.h"
#include "cpu/memory.h"
#include "cpu/search.h"
#include "cpu/slot.h"
#include "cpu/steps.h"
#include "cpu/warp.h"

#include <stdio.h>
#include <stdlib.h>

/* Not every kind of processor tells the kernel its name. */
static void name_processor(siftcu_context_info *info)
{
    snprintf(info->name, sizeof info->name, "CPU");
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    char line[sizeof info->name];
    while (fgets(line, sizeof line, file) && sscanf(line, "model name : %255[^\n]", info->name) != 1)
        continue;
    fclose(file);
}

static siftcu_status open_cpu(siftcu_context *context, const siftcu_context_params *params, siftcu_error *err)
{
    const int threads = params->threads ? params->threads : siftcu_count_cores();
    context->info = (siftcu_context_info){.backend = SIFTCU_BACKEND_CPU, .device = -1, .threads = threads};
    name_processor(&context->info);
    siftcu_pool *pool = NULL;
    const siftcu_status status = siftcu_pool_create(&pool, threads, err);
    context->state = pool;
    return status;
}

static void close_cpu(siftcu_context *context)
{
    siftcu_pool_destroy(context->state);
}

static siftcu_status alloc_memory(siftcu_context *context, siftcu_memory memory, size_t bytes, void **out,
                                  siftcu_error *err)
{
    (void)context, (void)memory;
    return siftcu_cpu_reserve(out, bytes, NULL, err);
}

static void free_memory(siftcu_context *context, siftcu_memory memory, void *pointer)
{
    (void)context, (void)memory;
    free(pointer);
}

static siftcu_status clear_memory(siftcu_context *context, void *memory, size_t bytes, siftcu_error *err)
{
    (void)context, (void)err;
    memset(memory, 0, bytes);
    return SIFTCU_OK;
}

static siftcu_status copy_memory(siftcu_context *context, void *to, const void *from, size_t bytes, siftcu_error *err)
{
    (void)context, (void)err;
    memcpy(to, from, bytes);
    return SIFTCU_OK;
}

static siftcu_status copy_rows(siftcu_context *context, void *to, const void *from, size_t stride, size_t bytes,
                               size_t rows, siftcu_error *err)
{
    (void)context, (void)err;
    for (size_t row = 0; row < rows; row++)
        memcpy((char *)to + row * bytes, (const char *)from + row * stride, bytes);
    return SIFTCU_OK;
}

static siftcu_status create_event(siftcu_event **out, siftcu_context *context, siftcu_error *err)
{
    (void)context, (void)err;
    *out = NULL;
    return SIFTCU_OK;
}

const siftcu_backend_ops siftcu_cpu_backend = {
    .open = open_cpu,
    .close = close_cpu,
    .alloc = alloc_memory,
    .free = free_memory,
    .clear = clear_memory,
    .copy = copy_memory,
    .copy_rows = copy_rows,
    .slot_create = siftcu_cpu_slot_create,
    .slot_connect = siftcu_cpu_slot_connect,
    .slot_destroy = siftcu_cpu_slot_destroy,
    .slot_submit = siftcu_cpu_slot_submit,
    .slot_wait = siftcu_cpu_slot_wait,
    .slot_read_level = siftcu_cpu_slot_read_level,
    .event_create = create_event,
    .fit = siftcu_cpu_fit,
    .search_create = siftcu_cpu_search_create,
    .search_destroy = siftcu_cpu_search_destroy,
    .search_device_bytes = siftcu_cpu_search_bytes,
    .search_run = siftcu_cpu_search_run,
    .warp_submit = siftcu_cpu_warp,
};
