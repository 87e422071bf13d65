#include "cpu/slot.h"

#include "cpu/memory.h"
#include "cpu/stage_queue.h"
#include "cpu/stages.h"

#include <stdlib.h>

typedef struct cpu_slot {
    siftcu_slot base;
    siftcu_pool *pool;
    siftcu_pyramid pyramid;
    siftcu_shortlist shortlist;
    siftcu_angles *angles;
    siftcu_cpu_timer timer;
    siftcu_consumer consumer;
    /* Of the image at hand. */
    siftcu_mask mask;
    siftcu_stage_arguments arguments;
} cpu_slot;

siftcu_status siftcu_cpu_slot_create(siftcu_slot **out, siftcu_context *context, const siftcu_plan *plan,
                                     siftcu_error *err)
{
    SIFTCU_TRY(siftcu_calloc(out, 1, sizeof(cpu_slot), err));
    cpu_slot *slot = (cpu_slot *)*out;
    slot->pool = context->state;
    slot->timer.stage_ms = plan->params.time_stages ? slot->base.stage_ms : NULL;
    slot->base.frame = (siftcu_frame){
        .levels = &slot->pyramid,
        .feature_count = &slot->base.count,
        .mask = &slot->mask,
        .arguments = &slot->arguments,
    };
    size_t *tally = &slot->base.device_bytes;
    SIFTCU_TRY(siftcu_pyramid_init(&slot->pyramid, plan, siftcu_pool_size(slot->pool), tally, err));
    SIFTCU_TRY(siftcu_shortlist_init(&slot->shortlist, plan->capacity, tally, err));
    return siftcu_cpu_reserve(&slot->angles, plan->capacity * sizeof *slot->angles, tally, err);
}

siftcu_status siftcu_cpu_slot_connect(siftcu_slot *base, siftcu_consumer consumer, siftcu_error *err)
{
    (void)err;
    ((cpu_slot *)base)->consumer = consumer;
    return SIFTCU_OK;
}

void siftcu_cpu_slot_destroy(siftcu_slot *base)
{
    cpu_slot *slot = (cpu_slot *)base;
    siftcu_pyramid_uninit(&slot->pyramid);
    siftcu_shortlist_uninit(&slot->shortlist);
    free(slot->angles);
    free(slot);
}

siftcu_status siftcu_cpu_slot_submit(siftcu_slot *base, const siftcu_image *image, siftcu_destination features,
                                     siftcu_stage_arguments arguments, siftcu_error *err)
{
    (void)err;
    cpu_slot *slot = (cpu_slot *)base;
    slot->mask = image->mask ? (siftcu_mask){image->mask->pixels, image->mask->stride} : (siftcu_mask){0};
    slot->arguments = arguments;
    siftcu_cpu_start_timer(&slot->timer);
    siftcu_cpu_grey(slot->pool, &slot->pyramid, image);
    siftcu_cpu_end_stage(&slot->timer, SIFTCU_STAGE_GREY);
    siftcu_cpu_detect(slot->pool, &slot->pyramid, slot->mask, &slot->shortlist);
    siftcu_cpu_end_stage(&slot->timer, SIFTCU_STAGE_DETECT);
    siftcu_shortlist_sort(&slot->shortlist);
    siftcu_cpu_end_stage(&slot->timer, SIFTCU_STAGE_SELECT);
    base->count = siftcu_cpu_orient(slot->pool, &slot->pyramid, &slot->shortlist, slot->angles, features.records);
    siftcu_cpu_end_stage(&slot->timer, SIFTCU_STAGE_ORIENT);
    siftcu_cpu_describe(slot->pool, &slot->pyramid, features.records,
                        siftcu_min(base->count, slot->pyramid.plan->described), features.descriptors);
    siftcu_cpu_end_stage(&slot->timer, SIFTCU_STAGE_DESCRIBE);
    siftcu_cpu_run_consumer(slot->consumer, slot->pool, &slot->pyramid, &slot->timer);
    return SIFTCU_OK;
}

/* The submit has done the work. */
siftcu_status siftcu_cpu_slot_wait(siftcu_slot *base, siftcu_error *err)
{
    (void)base, (void)err;
    return SIFTCU_OK;
}

siftcu_status siftcu_cpu_slot_read_level(siftcu_slot *base, int level, float *pixels, siftcu_error *err)
{
    (void)err;
    const siftcu_plane plane = siftcu_pyramid_level(&((cpu_slot *)base)->pyramid, level);
    for (int y = 0; y < plane.height; y++)
        memcpy(pixels + (size_t)y * plane.width, siftcu_plane_row(plane, y), plane.width * sizeof *pixels);
    return SIFTCU_OK;
}
