/* The tracks that join a video's frames: sizing their memory for a picture, and the few changes that the host makes.
 * None of this may be called with frames in flight. */
#ifndef SIFTCU_CORE_CHAIN_H
#define SIFTCU_CORE_CHAIN_H

#include "core/backend.h"
#include "core/target.h"

/* How many features a frame should offer a tracker with this budget; 0 for all. */
int siftcu_features_for_budget(int budget);

/* `plan` is for the frames. On failure *out is NULL. */
siftcu_status siftcu_chain_create(siftcu_chain **out, siftcu_context *context, const siftcu_plan *plan,
                                  const siftcu_tracker_params *params, int budget, siftcu_error *err);
void siftcu_chain_destroy(siftcu_chain *chain);

/* Ends every track. It must come before the first frame. */
siftcu_status siftcu_chain_restart(siftcu_chain *chain, int64_t next_id, siftcu_error *err);

/* Slots built before this do not know of it. */
siftcu_status siftcu_chain_set_target(siftcu_chain *chain, const siftcu_target *target, siftcu_error *err);

#endif
