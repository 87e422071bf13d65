/* Matching each frame to the last: the chain_ entries of the back-end table. */
#ifndef SIFTCU_CPU_CHAIN_H
#define SIFTCU_CPU_CHAIN_H

#include "core/backend.h"

siftcu_status siftcu_cpu_chain_create(siftcu_chain **out, siftcu_context *context, int capacity, float ratio,
                                      siftcu_error *err);
void siftcu_cpu_chain_destroy(siftcu_chain *chain);
siftcu_status siftcu_cpu_chain_restart(siftcu_chain *chain, int64_t next_track, siftcu_error *err);

/* Gives a point for each of the slot's features, and sets slot->matched. */
siftcu_status siftcu_cpu_chain_add(siftcu_chain *chain, siftcu_slot *slot, siftcu_track_point *points,
                                   siftcu_error *err);

#endif
