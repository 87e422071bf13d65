/* One frame's way through the stages: the slot_ entries of the back-end table. */
#ifndef SIFTCU_CPU_SLOT_H
#define SIFTCU_CPU_SLOT_H

#include "core/backend.h"

siftcu_status siftcu_cpu_slot_create(siftcu_slot **out, siftcu_context *context, const siftcu_plan *plan,
                                     siftcu_error *err);
siftcu_status siftcu_cpu_slot_connect(siftcu_slot *base, siftcu_consumer consumer, siftcu_error *err);
void siftcu_cpu_slot_destroy(siftcu_slot *base);
siftcu_status siftcu_cpu_slot_submit(siftcu_slot *base, const siftcu_image *image, siftcu_destination features,
                                     siftcu_stage_arguments arguments, siftcu_error *err);
siftcu_status siftcu_cpu_slot_wait(siftcu_slot *base, siftcu_error *err);
siftcu_status siftcu_cpu_slot_read_level(siftcu_slot *base, int level, float *pixels, siftcu_error *err);

#endif
