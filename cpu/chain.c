#include "cpu/chain.h"

#include "core/chain.h"
#include "cpu/memory.h"
#include "cpu/search.h"

#include <stdlib.h>

typedef struct cpu_chain {
    siftcu_chain base;
    siftcu_search *search;
    int64_t next_track;
    int last_count;
    uint8_t *last_descriptors;
    siftcu_track_point *last_points;
} cpu_chain;

siftcu_status siftcu_cpu_chain_create(siftcu_chain **out, siftcu_context *context, int capacity, float ratio,
                                      siftcu_error *err)
{
    SIFTCU_TRY(siftcu_calloc(out, 1, sizeof(cpu_chain), err));
    cpu_chain *chain = (cpu_chain *)*out;
    siftcu_matcher_params params = SIFTCU_MATCHER_DEFAULTS;
    params.ratio = ratio;
    SIFTCU_TRY(siftcu_cpu_search_create(&chain->search, context, &params, capacity, err));
    size_t *tally = &chain->base.device_bytes;
    *tally = siftcu_cpu_search_bytes(chain->search);
    SIFTCU_TRY(siftcu_cpu_reserve(&chain->last_descriptors, (size_t)capacity * SIFTCU_DESCRIPTOR_BYTES, tally, err));
    return siftcu_cpu_reserve(&chain->last_points, capacity * sizeof *chain->last_points, tally, err);
}

void siftcu_cpu_chain_destroy(siftcu_chain *base)
{
    cpu_chain *chain = (cpu_chain *)base;
    if (chain->search)
        siftcu_cpu_search_destroy(chain->search);
    free(chain->last_descriptors);
    free(chain->last_points);
    free(chain);
}

siftcu_status siftcu_cpu_chain_restart(siftcu_chain *base, int64_t next_track, siftcu_error *err)
{
    (void)err;
    cpu_chain *chain = (cpu_chain *)base;
    chain->last_count = 0;
    chain->next_track = next_track;
    return SIFTCU_OK;
}

siftcu_status siftcu_cpu_chain_add(siftcu_chain *base, siftcu_slot *slot, siftcu_track_point *points, siftcu_error *err)
{
    cpu_chain *chain = (cpu_chain *)base;
    const siftcu_features now = {.count = slot->count, .descriptors = slot->descriptors};
    const siftcu_features last = {.count = chain->last_count, .descriptors = chain->last_descriptors};
    SIFTCU_TRY(siftcu_cpu_search_run(chain->search, &now, &last, err));

    slot->matched = 0;
    for (int i = 0; i < slot->count; i++) {
        const siftcu_match match = chain->search->matches[i];
        points[i] = siftcu_chain_point(slot->keypoints[i], match, chain->last_points, chain->next_track);
        slot->matched += match.index >= 0;
        chain->next_track += match.index < 0;
    }
    chain->last_count = slot->count;
    memcpy(chain->last_descriptors, slot->descriptors, (size_t)slot->count * SIFTCU_DESCRIPTOR_BYTES);
    memcpy(chain->last_points, points, slot->count * sizeof *points);
    return SIFTCU_OK;
}
