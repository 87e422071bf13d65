#include "gpu/frame.h"

#include <stdlib.h>

enum { PITCH_PIXELS = 64, PLANE_ROWS = 4 }; /* which together align a plane for a texture */

static void carve_octaves(siftcu_gpu_frame *frame, const siftcu_plan *plan, siftcu_arena *device)
{
    for (int i = 0; i < plan->octave_count; i++) {
        siftcu_gpu_octave *octave = &frame->octaves[i];
        const siftcu_octave shape = octave->shape = plan->octaves[i];
        octave->pitch = siftcu_divide_up(shape.width, PITCH_PIXELS) * PITCH_PIXELS;
        octave->plane = (size_t)octave->pitch * siftcu_divide_up(shape.height, PLANE_ROWS) * PLANE_ROWS;
        octave->base = siftcu_carve(device, octave->plane, sizeof *octave->base);
        octave->levels = siftcu_carve(device, SIFTCU_LEVELS * octave->plane, sizeof *octave->levels);
        octave->tile_columns = siftcu_divide_up(shape.width, SIFTCU_GPU_TILE_WIDTH);
        octave->first_tile = frame->tile_count;
        frame->tile_count += octave->tile_columns * siftcu_divide_up(shape.height, SIFTCU_GPU_TILE_HEIGHT);
    }
}

static void carve_ranking(siftcu_gpu_frame *frame, siftcu_arena *device)
{
    const size_t candidates = (size_t)frame->tile_count * SIFTCU_GPU_TILE_CANDIDATES;
    frame->candidates = siftcu_carve(device, candidates, sizeof *frame->candidates);
    frame->sorted_keys = frame->candidate_keys = siftcu_carve(device, candidates, sizeof *frame->candidate_keys);
    frame->shortlist_keys = siftcu_carve(device, candidates, sizeof *frame->shortlist_keys);
    frame->shortlist_candidates = siftcu_carve(device, candidates, sizeof *frame->shortlist_candidates);
    frame->bucket_starts = siftcu_carve(device, SIFTCU_GPU_BUCKETS + 1, sizeof *frame->bucket_starts);
    frame->oriented = siftcu_carve(device, frame->capacity, sizeof *frame->oriented);
    frame->orientation_counts = siftcu_carve(device, frame->group_count, SIFTCU_GPU_GROUP);
    frame->counters = siftcu_carve(device, 1, sizeof *frame->counters);
    frame->group_sizes = siftcu_carve(device, frame->group_count, sizeof *frame->group_sizes);
}

void siftcu_gpu_carve_frame(siftcu_gpu_frame *frame, const siftcu_plan *plan, siftcu_arena *device)
{
    *frame = (siftcu_gpu_frame){
        .octave_count = plan->octave_count,
        .capacity = plan->capacity,
        .described = plan->described,
        .max_orientations = plan->params.max_orientations,
        .thresholds = plan->thresholds,
        .descriptor_kind = plan->descriptor.kind,
        .descriptor_spacing = plan->descriptor.spacing,
        .group_count = siftcu_divide_up(plan->capacity, SIFTCU_GPU_GROUP),
    };
    /* Halving reads, and ignores, two pixels beyond either end of a base, so the bases go between other buffers. */
    frame->tables = siftcu_carve(device, 1, sizeof *frame->tables);
    carve_octaves(frame, plan, device);
    carve_ranking(frame, device);
    frame->request = siftcu_carve(device, 1, sizeof *frame->request);
    frame->stretched = siftcu_carve(device, 1, sizeof *frame->stretched);
}

static siftcu_status create_texture(siftcu_gpu_frame *frame, int level, siftcu_error *err)
{
    const siftcu_gpu_octave *octave = &frame->octaves[level / SIFTCU_LEVELS];
    const struct cudaResourceDesc plane = {
        .resType = cudaResourceTypePitch2D,
        .res.pitch2D = {.devPtr = octave->levels + level % SIFTCU_LEVELS * octave->plane,
                        .desc = {.x = 16, .f = cudaChannelFormatKindFloat},
                        .width = octave->shape.width,
                        .height = octave->shape.height,
                        .pitchInBytes = octave->pitch * sizeof *octave->levels},
    };
    const struct cudaTextureDesc sampling = {
        .addressMode = {cudaAddressModeClamp, cudaAddressModeClamp},
        .filterMode = cudaFilterModeLinear,
    };
    SIFTCU_TRY_CUDA(cudaCreateTextureObject(&frame->textures[level], &plane, &sampling, NULL), "create a texture");
    return SIFTCU_OK;
}

siftcu_status siftcu_gpu_frame_init(siftcu_gpu_frame *frame, const siftcu_plan *plan, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_gpu_alloc(SIFTCU_MEMORY_HOST, sizeof *frame->summary, (void **)&frame->summary, err));
    *frame->summary = (siftcu_gpu_summary){0};
    for (int level = 0; level < frame->octave_count * SIFTCU_LEVELS; level++)
        SIFTCU_TRY(create_texture(frame, level, err));

    siftcu_gpu_tables *tables;
    SIFTCU_TRY(siftcu_calloc(&tables, 1, sizeof *tables, err));
    siftcu_gpu_fill_tables(tables, plan);
    memcpy(tables->textures, frame->textures, sizeof tables->textures);
    const siftcu_status status = siftcu_gpu_copy(frame->tables, tables, sizeof *tables, err);
    free(tables);
    return status;
}

void siftcu_gpu_frame_uninit(siftcu_gpu_frame *frame)
{
    for (int level = 0; level < frame->octave_count * SIFTCU_LEVELS; level++)
        if (frame->textures[level])
            (void)cudaDestroyTextureObject(frame->textures[level]);
    siftcu_gpu_free(SIFTCU_MEMORY_HOST, frame->summary);
}

static siftcu_status download_level(const siftcu_gpu_frame *frame, int level, uint16_t *packed, siftcu_error *err)
{
    const siftcu_gpu_octave *octave = &frame->octaves[level / SIFTCU_LEVELS];
    const size_t row = octave->shape.width * sizeof *packed;
    SIFTCU_TRY_CUDA(cudaMemcpy2D(packed, row, octave->levels + level % SIFTCU_LEVELS * octave->plane,
                                 octave->pitch * sizeof *packed, row, octave->shape.height, cudaMemcpyDeviceToHost),
                    "download a level");
    return SIFTCU_OK;
}

siftcu_status siftcu_gpu_frame_read_level(const siftcu_gpu_frame *frame, int level, float *pixels, siftcu_error *err)
{
    const siftcu_octave shape = frame->octaves[level / SIFTCU_LEVELS].shape;
    const size_t count = (size_t)shape.width * shape.height;
    uint16_t *packed;
    SIFTCU_TRY(siftcu_calloc(&packed, count, sizeof *packed, err));
    const siftcu_status status = download_level(frame, level, packed, err);
    siftcu_gpu_widen(pixels, packed, count);
    free(packed);
    return status;
}
