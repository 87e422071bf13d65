#include "tests/support/vlfeat.h"

#include "core/sift/descriptor.h"
#include "tests/support/scratch.h"

#include <vl/sift.h>

enum { PIXELS_PER_FEATURE = 4 }; /* fewer than any picture has */

typedef struct found_features {
    int count;
    siftcu_keypoint *keypoints;
    uint8_t *descriptors;
} found_features;

/* VLFeat's directions run the other way round from Lowe's. */
static void store_descriptor(uint8_t *bytes, const float *unit)
{
    enum { DIRECTIONS = SIFTCU_DESCRIPTOR_DIRECTIONS };
    for (int i = 0; i < SIFTCU_DESCRIPTOR_BYTES; i++) {
        const int k = i % DIRECTIONS;
        bytes[i - k + (DIRECTIONS - k) % DIRECTIONS] = (uint8_t)lrintf(fminf(512.0f * unit[i], UINT8_MAX));
    }
}

static void describe_octave(found_features *found, VlSiftFilt *filter)
{
    for (int i = 0; i < vl_sift_get_nkeypoints(filter); i++) {
        const VlSiftKeypoint *point = vl_sift_get_keypoints(filter) + i;
        double angles[4];
        const int count = vl_sift_calc_keypoint_orientations(filter, angles, point);
        for (int a = 0; a < count; a++) {
            float unit[SIFTCU_DESCRIPTOR_BYTES] = {0};
            vl_sift_calc_keypoint_descriptor(filter, unit, point, angles[a]);
            store_descriptor(found->descriptors + (size_t)found->count * SIFTCU_DESCRIPTOR_BYTES, unit);
            const float angle = (float)remainder(angles[a], 2.0 * M_PI);
            found->keypoints[found->count++] = (siftcu_keypoint){point->x, point->y, point->sigma, angle, 0.0f};
        }
    }
}

/* VLFeat is serial, so processor time is its time. */
static void end_stage(float *stage_ms)
{
    *stage_ms += (float)(1e3 * vl_toc());
    vl_tic();
}

siftcu_features vlfeat_extract(picture source, float contrast)
{
    const size_t pixels = (size_t)source.width * source.height, capacity = pixels / PIXELS_PER_FEATURE;
    float *grey = scratch_alloc(pixels, sizeof *grey), *stage_ms = scratch_alloc(PAPER_STAGES, sizeof *stage_ms);
    for (size_t i = 0; i < pixels; i++)
        grey[i] = (float)source.pixels[i] / UINT8_MAX;
    found_features found = {0, scratch_alloc(capacity, sizeof(siftcu_keypoint)),
                            scratch_alloc(capacity, SIFTCU_DESCRIPTOR_BYTES)};

    VlSiftFilt *filter = vl_sift_new(source.width, source.height, -1, SIFTCU_LEVELS, -1);
    vl_sift_set_peak_thresh(filter, contrast);
    vl_tic();
    for (int ended = vl_sift_process_first_octave(filter, grey); !ended; ended = vl_sift_process_next_octave(filter)) {
        end_stage(&stage_ms[PAPER_SCALE_SPACE]);
        vl_sift_detect(filter);
        end_stage(&stage_ms[PAPER_KEYPOINTS]);
        describe_octave(&found, filter);
        end_stage(&stage_ms[PAPER_DESCRIPTORS]);
    }
    vl_sift_delete(filter);
    return (siftcu_features){
        sizeof(siftcu_features), SIFTCU_MEMORY_HOST, found.count, found.keypoints, found.descriptors, stage_ms,
    };
}

siftcu_extractor_params params_like_vlfeat(float contrast)
{
    siftcu_extractor_params params = SIFTCU_EXTRACTOR_DEFAULTS;
    params.max_features = 0;
    params.upscale = SIFTCU_UPSCALE_ON;
    params.descriptor = SIFTCU_DESCRIPTOR_CLASSIC;
    params.contrast = contrast;
    return params;
}
