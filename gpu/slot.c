/* A slot makes a graph of a frame's kernels once. For each image it points the first kernel at the pixels and
 * launches the graph. */
#include "gpu/slot.h"

#include "gpu/frame.h"
#include "gpu/graph.h"
#include "gpu/stage_queue.h"

#include <stdlib.h>

typedef struct gpu_slot {
    siftcu_slot base;
    const siftcu_gpu *gpu;
    const siftcu_plan *plan;
    siftcu_consumer consumer;

    siftcu_arena arena;
    siftcu_gpu_frame frame;
    siftcu_gpu_source source;
    uint8_t *uploaded_pixels, *uploaded_mask;

    cudaStream_t stream;
    siftcu_gpu_graph graph;
    cudaEvent_t done;
    siftcu_gpu_timer timer;
} gpu_slot;

enum { UPLOAD_ALIGNMENT = 256 }; /* bytes: copies row by row are slow unless the rows are aligned */

static size_t upload_pitch(int width, siftcu_format format)
{
    return (size_t)siftcu_divide_up(width * siftcu_pixel_bytes(format), UPLOAD_ALIGNMENT) * UPLOAD_ALIGNMENT;
}

static void carve(gpu_slot *slot)
{
    const siftcu_plan *plan = slot->plan;
    siftcu_arena *device = &slot->arena;
    siftcu_gpu_carve_frame(&slot->frame, plan, device);
    slot->uploaded_pixels = siftcu_carve(device, plan->height, upload_pitch(plan->width, plan->format));
    slot->uploaded_mask = siftcu_carve(device, plan->height, upload_pitch(plan->width, SIFTCU_FORMAT_GREY8));
    slot->base.device_bytes = device->bytes;
}

static void queue_first_kernel(gpu_slot *slot, siftcu_gpu_queue *queue)
{
    const siftcu_gpu_frame *frame = &slot->frame;
    int *counters = (int *)frame->counters;
    slot->source = (siftcu_gpu_source){
        .width = slot->plan->width,
        .height = slot->plan->height,
        .first_octave = frame->octaves[0],
        .device_request = frame->request,
        .counters = counters,
        .counter_count = (int)(frame->group_sizes + frame->group_count - counters),
    };
    siftcu_gpu_grey(queue, &slot->source, slot->plan->format, slot->plan->doubled);
}

static void queue_frame(siftcu_gpu_queue *queue, void *owner)
{
    gpu_slot *slot = owner;
    static void (*const stages[])(siftcu_gpu_queue *, const siftcu_gpu_frame *) = {
        [SIFTCU_STAGE_GREY] = siftcu_gpu_halve,        [SIFTCU_STAGE_DETECT] = siftcu_gpu_detect,
        [SIFTCU_STAGE_SELECT] = siftcu_gpu_select,     [SIFTCU_STAGE_ORIENT] = siftcu_gpu_orient,
        [SIFTCU_STAGE_DESCRIBE] = siftcu_gpu_describe,
    };
    if (slot->timer.events[0])
        siftcu_gpu_take_turn(queue);
    siftcu_gpu_start_timer(queue, &slot->timer);
    queue_first_kernel(slot, queue);
    for (siftcu_stage stage = SIFTCU_STAGE_GREY; stage <= SIFTCU_STAGE_DESCRIBE; stage++) {
        stages[stage](queue, &slot->frame);
        siftcu_gpu_end_stage(queue, &slot->timer, stage);
    }
    siftcu_gpu_queue_consumer(queue, slot->consumer, &slot->frame, &slot->timer);
}

siftcu_status siftcu_gpu_slot_create(siftcu_slot **out, siftcu_context *context, const siftcu_plan *plan,
                                     siftcu_error *err)
{
    gpu_slot *slot;
    SIFTCU_TRY(siftcu_calloc(&slot, 1, sizeof *slot, err));
    *out = &slot->base;
    slot->gpu = context->state;
    slot->plan = plan;
    SIFTCU_TRY(siftcu_gpu_enter(slot->gpu, err));
    carve(slot);
    SIFTCU_TRY(siftcu_allocate_arena(context, &slot->arena, err));
    carve(slot);
    SIFTCU_TRY(siftcu_gpu_frame_init(&slot->frame, plan, err));
    slot->base.frame = (siftcu_frame){
        .levels = slot->frame.tables->textures,
        .feature_count = &slot->frame.counters->features,
        .mask = &slot->frame.request->mask,
        .arguments = &slot->frame.request->arguments,
    };

    SIFTCU_TRY_CUDA(cudaStreamCreateWithFlags(&slot->stream, cudaStreamNonBlocking), "create a stream");
    SIFTCU_TRY_CUDA(cudaEventCreateWithFlags(&slot->done, cudaEventDisableTiming), "create an event");
    if (plan->params.time_stages)
        SIFTCU_TRY(siftcu_gpu_timer_init(&slot->timer, err));
    return SIFTCU_OK;
}

siftcu_status siftcu_gpu_slot_connect(siftcu_slot *base, siftcu_consumer consumer, siftcu_error *err)
{
    gpu_slot *slot = (gpu_slot *)base;
    slot->consumer = consumer;
    SIFTCU_TRY(siftcu_gpu_enter(slot->gpu, err));
    return siftcu_gpu_graph_init(&slot->graph, slot->gpu, queue_frame, slot, 1, err);
}

void siftcu_gpu_slot_destroy(siftcu_slot *base)
{
    gpu_slot *slot = (gpu_slot *)base;
    (void)siftcu_gpu_enter(slot->gpu, NULL);
    if (slot->done) {
        (void)cudaEventSynchronize(slot->done);
        (void)cudaEventDestroy(slot->done);
    }
    siftcu_gpu_graph_uninit(&slot->graph);
    siftcu_gpu_timer_uninit(&slot->timer);
    if (slot->stream)
        (void)cudaStreamDestroy(slot->stream);
    siftcu_gpu_frame_uninit(&slot->frame);
    siftcu_gpu_free(SIFTCU_MEMORY_DEVICE, slot->arena.memory);
    free(slot);
}

/* Points `image` at its pixels on the device. A copy takes only positive strides, so bottom-up stays bottom-up. */
static siftcu_status bring_to_device(const gpu_slot *slot, siftcu_image *image, uint8_t *buffer, cudaStream_t stream,
                                     siftcu_error *err)
{
    if (image->memory == SIFTCU_MEMORY_DEVICE)
        return siftcu_gpu_check_pointer(slot->gpu, image->pixels, "the pixels", err);
    const size_t row = (size_t)image->width * siftcu_pixel_bytes(image->format), stride = labs(image->stride);
    const size_t aligned = upload_pitch(image->width, image->format), pitch = stride < aligned ? stride : aligned;
    const ptrdiff_t lowest_row = image->stride < 0 ? image->height - 1 : 0;
    const uint8_t *lowest = (const uint8_t *)image->pixels + lowest_row * image->stride;
    if (pitch == stride) {
        const size_t bytes = (image->height - 1) * stride + row;
        SIFTCU_TRY_CUDA(cudaMemcpyAsync(buffer, lowest, bytes, cudaMemcpyHostToDevice, stream), "upload the image");
    } else {
        SIFTCU_TRY_CUDA(
            cudaMemcpy2DAsync(buffer, pitch, lowest, stride, row, image->height, cudaMemcpyHostToDevice, stream),
            "upload the image");
    }
    image->pixels = buffer + lowest_row * pitch;
    image->stride = image->stride < 0 ? -(ptrdiff_t)pitch : (ptrdiff_t)pitch;
    return SIFTCU_OK;
}

static siftcu_status set_range(gpu_slot *slot, const siftcu_image *on_device, cudaStream_t stream, siftcu_error *err)
{
    slot->source.scaling = siftcu_scaling_of((siftcu_range){on_device->black, on_device->white});
    slot->source.stretched = siftcu_needs_stretch(on_device) ? slot->frame.stretched : NULL;
    if (!slot->source.stretched)
        return SIFTCU_OK;
    siftcu_gpu_queue queue = {.gpu = slot->gpu, .stream = stream};
    siftcu_gpu_stretch(&queue, on_device, slot->frame.stretched);
    SIFTCU_TRY_CUDA(queue.error, "find the image's range");
    return SIFTCU_OK;
}

static siftcu_status set_source(gpu_slot *slot, siftcu_image image, cudaStream_t stream, siftcu_error *err)
{
    siftcu_image mask = image.mask ? *image.mask : (siftcu_image){0};
    SIFTCU_TRY(bring_to_device(slot, &image, slot->uploaded_pixels, stream, err));
    if (image.mask)
        SIFTCU_TRY(bring_to_device(slot, &mask, slot->uploaded_mask, stream, err));
    slot->source.pixels = image.pixels;
    slot->source.stride = image.stride;
    slot->source.request.mask = (siftcu_mask){mask.pixels, mask.stride};
    return set_range(slot, &image, stream, err);
}

siftcu_status siftcu_gpu_slot_submit(siftcu_slot *base, const siftcu_image *image, siftcu_destination features,
                                     siftcu_stage_arguments arguments, siftcu_error *err)
{
    gpu_slot *slot = (gpu_slot *)base;
    cudaStream_t stream = image->stream ? image->stream : slot->stream;
    SIFTCU_TRY(siftcu_gpu_enter(slot->gpu, err));
    SIFTCU_TRY(set_source(slot, *image, stream, err));
    slot->source.request.features = features;
    slot->source.request.arguments = arguments;
    SIFTCU_TRY(siftcu_gpu_graph_launch(&slot->graph, &slot->source, stream, err));
    SIFTCU_TRY_CUDA(cudaEventRecord(slot->done, stream), "mark a frame's end");
    return SIFTCU_OK;
}

siftcu_status siftcu_gpu_slot_wait(siftcu_slot *base, siftcu_error *err)
{
    gpu_slot *slot = (gpu_slot *)base;
    SIFTCU_TRY_CUDA(cudaEventSynchronize(slot->done), "finish a frame");
    base->count = slot->frame.summary->count;
    return siftcu_gpu_read_timer(&slot->timer, base->stage_ms, err);
}

siftcu_status siftcu_gpu_slot_read_level(siftcu_slot *base, int level, float *pixels, siftcu_error *err)
{
    gpu_slot *slot = (gpu_slot *)base;
    SIFTCU_TRY(siftcu_gpu_enter(slot->gpu, err));
    return siftcu_gpu_frame_read_level(&slot->frame, level, pixels, err);
}
