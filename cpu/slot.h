/* One frame's way through the stages: the slot_ entries of the back-end table. */
#ifndef SIFTCU_CPU_SLOT_H
#define SIFTCU_CPU_SLOT_H

#include "core/backend.h"

siftcu_status siftcu_cpu_slot_create(siftcu_slot **out, siftcu_context *context, const siftcu_plan *plan,
                                     siftcu_chain *chain, siftcu_error *err);
void siftcu_cpu_slot_destroy(siftcu_slot *slot);
siftcu_status siftcu_cpu_slot_submit(siftcu_slot *slot, const siftcu_image *image, siftcu_delivery delivery,
                                     siftcu_error *err);
siftcu_status siftcu_cpu_slot_wait(siftcu_slot *slot, siftcu_error *err);
siftcu_status siftcu_cpu_slot_read_level(siftcu_slot *slot, int level, float *pixels, siftcu_error *err);

#endif
