/* A buffer on the host is plain memory, pinned only while its object may deliver there. So a result that is kept for
 * long ties up neither pinned memory nor a context. */
#include "core/results.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* A buffer with more unused bytes than this, as when all features are asked for, is not worth keeping. */
enum { MOST_SPARE_BYTES = 4 << 20 };

typedef struct siftcu_result_buffer {
    siftcu_kept kept;
    atomic_int references;
    siftcu_context *context;
    siftcu_destination arrays;      /* as the caller sees them */
    siftcu_destination destination; /* and as the back end does */
} siftcu_result_buffer;

static const size_t record_bytes[] = {
    [SIFTCU_KEYPOINTS] = sizeof(siftcu_keypoint),
    [SIFTCU_MATCHES] = sizeof(siftcu_match),
    [SIFTCU_POINTS] = sizeof(siftcu_track_point),
};

static const float untimed[SIFTCU_STAGE_COUNT];

static siftcu_destination carve(siftcu_arena *arena, siftcu_results_shape shape)
{
    siftcu_destination arrays = {.records = siftcu_carve(arena, shape.capacity, record_bytes[shape.record])};
    if (shape.described)
        arrays.descriptors = siftcu_carve(arena, shape.capacity, SIFTCU_DESCRIPTOR_BYTES);
    if (shape.record == SIFTCU_POINTS)
        arrays.errors = siftcu_carve(arena, shape.capacity, sizeof *arrays.errors);
    return arrays;
}

/* In whole pages, since pinning takes no less. */
static size_t measure(siftcu_results_shape shape)
{
    siftcu_arena arena = {0};
    carve(&arena, shape);
    return (arena.bytes / getpagesize() + 1) * getpagesize();
}

static siftcu_status allocate(const siftcu_results *results, size_t bytes, void **out, siftcu_error *err)
{
    if (results->memory == SIFTCU_MEMORY_DEVICE)
        return siftcu_alloc(results->context, SIFTCU_MEMORY_DEVICE, bytes, out, err);
    return siftcu_allocate_aligned(out, getpagesize(), bytes, err);
}

static siftcu_status create_buffer(siftcu_result_buffer **out, const siftcu_results *results,
                                   siftcu_results_shape shape, siftcu_error *err)
{
    siftcu_result_buffer *buffer;
    SIFTCU_TRY(siftcu_calloc(&buffer, 1, sizeof *buffer, err));
    void *memory;
    const siftcu_status status = allocate(results, measure(shape), &memory, err);
    if (status != SIFTCU_OK) {
        free(buffer);
        return status;
    }
    buffer->references = 1;
    buffer->context = results->context;
    buffer->arrays = carve(&(siftcu_arena){memory, 0}, shape);
    buffer->kept = (siftcu_kept){
        .matches = shape.record == SIFTCU_MATCHES ? memory : NULL,
        .points = shape.record == SIFTCU_POINTS ? memory : NULL,
        .features = {.size = sizeof(siftcu_features),
                     .memory = results->memory,
                     .keypoints = shape.record == SIFTCU_KEYPOINTS ? memory : NULL,
                     .descriptors = buffer->arrays.descriptors,
                     .stage_ms = untimed},
    };
    *out = buffer;
    return SIFTCU_OK;
}

const float *siftcu_kept_errors(const siftcu_kept *kept)
{
    return kept ? ((const siftcu_result_buffer *)kept)->arrays.errors : NULL;
}

void siftcu_release(const siftcu_kept *kept)
{
    siftcu_result_buffer *buffer = (siftcu_result_buffer *)kept;
    if (!buffer || --buffer->references)
        return;
    if (kept->features.memory == SIFTCU_MEMORY_DEVICE)
        siftcu_free(buffer->context, SIFTCU_MEMORY_DEVICE, buffer->arrays.records);
    else
        free(buffer->arrays.records);
    free(buffer);
}

static bool needs_pinning(const siftcu_results *results)
{
    return results->memory == SIFTCU_MEMORY_HOST && results->context->ops->pin;
}

static siftcu_status add_buffer(siftcu_results *results, siftcu_error *err)
{
    siftcu_result_buffer *buffer;
    SIFTCU_TRY(create_buffer(&buffer, results, results->shape, err));
    siftcu_context *context = results->context;
    void *memory = buffer->arrays.records;
    siftcu_status status = SIFTCU_OK;
    if (needs_pinning(results))
        status = context->ops->pin(context, memory, measure(results->shape), &memory, err);
    if (status != SIFTCU_OK) {
        siftcu_release(&buffer->kept);
        return status;
    }
    buffer->destination = carve(&(siftcu_arena){memory, 0}, results->shape);
    results->buffers[results->buffer_count++] = buffer;
    return SIFTCU_OK;
}

void siftcu_results_uninit(siftcu_results *results)
{
    while (results->buffer_count) {
        siftcu_result_buffer *buffer = results->buffers[--results->buffer_count];
        if (needs_pinning(results))
            results->context->ops->unpin(results->context, buffer->arrays.records);
        siftcu_release(&buffer->kept);
    }
}

static bool is_kept(const siftcu_result_buffer *buffer)
{
    return buffer->references > 1;
}

siftcu_status siftcu_results_prepare(siftcu_results *results, siftcu_results_shape shape,
                                     siftcu_destination *destination, siftcu_error *err)
{
    if (shape.capacity != results->shape.capacity)
        siftcu_results_uninit(results);
    results->shape = shape;
    int index = 0;
    while (index < results->buffer_count && is_kept(results->buffers[index]))
        index++;
    if (index == results->buffer_count)
        SIFTCU_TRY(add_buffer(results, err));
    results->current = results->buffers[index];
    *destination = results->current->destination;
    return SIFTCU_OK;
}

siftcu_destination siftcu_results_arrays(const siftcu_results *results)
{
    return results->current->arrays;
}

/* One buffer always stays the object's own. */
static bool can_share_buffer(const siftcu_results *results, siftcu_results_shape used)
{
    int others_kept = 0;
    for (int i = 0; i < results->buffer_count; i++)
        others_kept += results->buffers[i] != results->current && is_kept(results->buffers[i]);
    return others_kept < SIFTCU_RESULT_BUFFERS - 1 && measure(results->shape) - measure(used) <= MOST_SPARE_BYTES;
}

static siftcu_status copy(const siftcu_results *results, void *to, const void *from, size_t bytes, siftcu_error *err)
{
    if (results->memory == SIFTCU_MEMORY_DEVICE)
        return siftcu_copy(results->context, to, from, bytes, err);
    memcpy(to, from, bytes); // NOLINT(clang-analyzer-core.NonNullParamChecker): only a buffer being measured has none
    return SIFTCU_OK;
}

static siftcu_status keep_copy(const siftcu_results *results, siftcu_results_shape used, const siftcu_kept **kept,
                               siftcu_error *err)
{
    siftcu_result_buffer *buffer;
    SIFTCU_TRY(create_buffer(&buffer, results, used, err));
    const siftcu_destination to = buffer->arrays, from = results->current->arrays;
    buffer->kept.features.count = used.capacity;
    const size_t count = used.capacity;
    siftcu_status status = copy(results, to.records, from.records, count * record_bytes[used.record], err);
    if (status == SIFTCU_OK && used.described)
        status = copy(results, to.descriptors, from.descriptors, count * SIFTCU_DESCRIPTOR_BYTES, err);
    if (status == SIFTCU_OK && used.record == SIFTCU_POINTS)
        status = copy(results, to.errors, from.errors, count * sizeof *to.errors, err);
    if (status == SIFTCU_OK)
        *kept = &buffer->kept;
    else
        siftcu_release(&buffer->kept);
    return status;
}

siftcu_status siftcu_results_keep(siftcu_results *results, int count, const siftcu_kept **kept, siftcu_error *err)
{
    const siftcu_results_shape used = {results->shape.record, count, results->shape.described};
    if (!can_share_buffer(results, used))
        return keep_copy(results, used, kept, err);
    siftcu_result_buffer *buffer = results->current;
    if (buffer->references++ == 1) /* otherwise it is set, and another thread may be reading it */
        buffer->kept.features.count = count;
    *kept = &buffer->kept;
    return SIFTCU_OK;
}

size_t siftcu_results_device_bytes(const siftcu_results *results)
{
    return results->memory == SIFTCU_MEMORY_DEVICE ? results->buffer_count * measure(results->shape) : 0;
}
