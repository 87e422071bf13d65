#include "cpu/slot.h"

#include "cpu/memory.h"
#include "cpu/stages.h"
#include "cpu/steps.h"

#include <stdlib.h>
#include <time.h>

typedef struct cpu_slot {
    siftcu_slot base;
    siftcu_pool *pool;
    siftcu_chain *chain;
    siftcu_pyramid pyramid;
    siftcu_shortlist shortlist;
    siftcu_angles *angles;
    double stage_start_ms;
    /* Only with a chain. */
    siftcu_delivery features;
    siftcu_track_point *points;
    siftcu_keypoint *point_keypoints;
} cpu_slot;

static siftcu_status reserve_points(cpu_slot *slot, siftcu_error *err)
{
    size_t *tally = &slot->base.device_bytes;
    const size_t features = slot->pyramid.plan->capacity, budget = slot->chain->tracking.budget;
    SIFTCU_TRY(siftcu_cpu_reserve(&slot->features.records, features * sizeof(siftcu_keypoint), tally, err));
    SIFTCU_TRY(siftcu_cpu_reserve(&slot->features.descriptors, features * SIFTCU_DESCRIPTOR_BYTES, tally, err));
    SIFTCU_TRY(siftcu_cpu_reserve(&slot->points, budget * sizeof *slot->points, tally, err));
    return siftcu_cpu_reserve(&slot->point_keypoints, budget * sizeof *slot->point_keypoints, tally, err);
}

siftcu_status siftcu_cpu_slot_create(siftcu_slot **out, siftcu_context *context, const siftcu_plan *plan,
                                     siftcu_chain *chain, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_calloc(out, 1, sizeof(cpu_slot), err));
    cpu_slot *slot = (cpu_slot *)*out;
    slot->pool = context->state;
    slot->chain = chain;
    size_t *tally = &slot->base.device_bytes;
    SIFTCU_TRY(siftcu_pyramid_init(&slot->pyramid, plan, siftcu_pool_size(slot->pool), tally, err));
    SIFTCU_TRY(siftcu_shortlist_init(&slot->shortlist, plan->capacity, tally, err));
    SIFTCU_TRY(siftcu_cpu_reserve(&slot->angles, plan->capacity * sizeof *slot->angles, tally, err));
    return chain ? reserve_points(slot, err) : SIFTCU_OK;
}

void siftcu_cpu_slot_destroy(siftcu_slot *base)
{
    cpu_slot *slot = (cpu_slot *)base;
    siftcu_pyramid_uninit(&slot->pyramid);
    siftcu_shortlist_uninit(&slot->shortlist);
    free(slot->angles);
    free(slot->features.records);
    free(slot->features.descriptors);
    free(slot->points);
    free(slot->point_keypoints);
    free(slot);
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static void end_stage(cpu_slot *slot, siftcu_stage stage)
{
    if (!slot->pyramid.plan->params.time_stages)
        return;
    const double now = now_ms();
    slot->base.stage_ms[stage] = (float)(now - slot->stage_start_ms);
    slot->stage_start_ms = now;
}

static siftcu_status track(cpu_slot *slot, const siftcu_mask *mask, siftcu_delivery delivery, siftcu_error *err)
{
    int count;
    const siftcu_tracking_job turn = {
        .tracking = slot->chain->tracking,
        .frame.feature_count = &slot->base.count,
        .frame.features = slot->features.records,
        .frame.descriptors = slot->features.descriptors,
        .frame.mask = mask,
        .frame.levels = &slot->pyramid,
        .point_count = &count,
        .points = slot->points,
        .point_keypoints = slot->point_keypoints,
        .delivery = &delivery,
        .report = &slot->base.tracked,
    };
    SIFTCU_TRY(siftcu_cpu_take_turn(slot->chain, &turn, err));
    if (delivery.descriptors)
        siftcu_cpu_describe(slot->pool, &slot->pyramid, slot->point_keypoints, count, delivery.descriptors);
    end_stage(slot, SIFTCU_STAGE_TRACK);
    return SIFTCU_OK;
}

siftcu_status siftcu_cpu_slot_submit(siftcu_slot *base, const siftcu_image *image, siftcu_delivery delivery,
                                     siftcu_error *err)
{
    cpu_slot *slot = (cpu_slot *)base;
    const siftcu_mask mask = image->mask ? (siftcu_mask){image->mask->pixels, image->mask->stride} : (siftcu_mask){0};
    const siftcu_delivery features = slot->chain ? slot->features : delivery;
    slot->stage_start_ms = now_ms();
    siftcu_cpu_grey(slot->pool, &slot->pyramid, image);
    end_stage(slot, SIFTCU_STAGE_GREY);
    siftcu_cpu_blur(slot->pool, &slot->pyramid);
    siftcu_cpu_detect(slot->pool, &slot->pyramid, mask, &slot->shortlist);
    end_stage(slot, SIFTCU_STAGE_DETECT);
    siftcu_shortlist_sort(&slot->shortlist);
    end_stage(slot, SIFTCU_STAGE_SELECT);
    base->count = siftcu_cpu_orient(slot->pool, &slot->pyramid, &slot->shortlist, slot->angles, features.records);
    end_stage(slot, SIFTCU_STAGE_ORIENT);
    siftcu_cpu_describe(slot->pool, &slot->pyramid, features.records, base->count, features.descriptors);
    end_stage(slot, SIFTCU_STAGE_DESCRIBE);
    return slot->chain ? track(slot, &mask, delivery, err) : SIFTCU_OK;
}

/* The submit has done the work. */
siftcu_status siftcu_cpu_slot_wait(siftcu_slot *slot, siftcu_error *err)
{
    (void)slot, (void)err;
    return SIFTCU_OK;
}

siftcu_status siftcu_cpu_slot_read_level(siftcu_slot *slot, int level, float *pixels, siftcu_error *err)
{
    (void)err;
    const siftcu_plane plane = siftcu_pyramid_level(&((cpu_slot *)slot)->pyramid, level);
    for (int y = 0; y < plane.height; y++)
        memcpy(pixels + (size_t)y * plane.width, siftcu_plane_row(plane, y), plane.width * sizeof *pixels);
    return SIFTCU_OK;
}
