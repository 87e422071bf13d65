#include "app/commands/colmap/revisits.h"

#include "app/cli/report.h"

#include <stdlib.h>
#include <string.h>

#define INDEXED 262144   /* descriptors, of all views together, which bounds the time and memory of a search */
#define MAX_DISTANCE 230 /* past which a nearest descriptor is most often of something else */

static int compare_scales(const void *first, const void *second, void *points)
{
    const int a = *(const int *)first, b = *(const int *)second;
    const float a_scale = ((const siftcu_keypoint *)points)[a].scale,
                b_scale = ((const siftcu_keypoint *)points)[b].scale;
    return a_scale == b_scale ? a - b : a_scale < b_scale ? 1 : -1;
}

/* Coarse features are the likeliest to be found again from another place (Wu 2013). */
static bool choose_voters(revisit_index *index, const view_features *features)
{
    int *order = calloc(features->count + 1, sizeof *order);
    if (!order)
        return report_error("out of memory");
    for (int i = 0; i < features->count; i++)
        order[i] = i;
    qsort_r(order, features->count, sizeof *order, compare_scales, features->points);
    index->voter_count = features->count < REVISIT_VOTERS ? features->count : REVISIT_VOTERS;
    for (int i = 0; i < index->voter_count; i++)
        memcpy(index->voters[i], features->descriptors + order[i] * sizeof *index->voters, sizeof *index->voters);
    free(order);
    return true;
}

bool revisit_index_add(revisit_index *index, const view_features *features)
{
    if (!choose_voters(index, features))
        return false;
    const int number = index->count++, start = index->starts[number];
    const int count = index->voter_count < index->most ? index->voter_count : index->most;
    for (int i = 0; i < count; i++)
        index->owners[start + i] = number;
    index->starts[number + 1] = start + count;
    siftcu_error err;
    if (siftcu_copy(index->context, (uint8_t *)index->descriptors + start * sizeof *index->voters, index->voters,
                    count * sizeof *index->voters, &err) != SIFTCU_OK)
        return report_error("%s", err.message);
    return true;
}

bool revisit_index_init(revisit_index *index, siftcu_context *context, int views)
{
    const int most = views > INDEXED / REVISIT_VOTERS ? 1 + INDEXED / views : REVISIT_VOTERS;
    const size_t capacity = (size_t)most * views;
    *index = (revisit_index){
        .context = context,
        .most = most,
        .starts = calloc(views + 1, sizeof *index->starts),
        .owners = calloc(capacity, sizeof *index->owners),
    };
    /* No ratio test, which a place that is seen several times would fail. */
    siftcu_matcher_params params = SIFTCU_MATCHER_DEFAULTS;
    params.ratio = 1;
    params.mutual = false;
    siftcu_error err = {"out of memory"};
    if (!index->starts || !index->owners ||
        siftcu_matcher_create(&index->matcher, context, &params, &err) != SIFTCU_OK ||
        siftcu_alloc(context, SIFTCU_MEMORY_DEVICE, capacity * SIFTCU_DESCRIPTOR_BYTES, &index->descriptors, &err) !=
            SIFTCU_OK)
        return report_error("%s", err.message);
    return true;
}

void revisit_index_free(revisit_index *index)
{
    siftcu_matcher_destroy(index->matcher);
    if (index->descriptors)
        siftcu_free(index->context, SIFTCU_MEMORY_DEVICE, index->descriptors);
    free(index->starts);
    free(index->owners);
}

bool revisit_index_vote(revisit_index *index, int candidates, int *votes)
{
    siftcu_features own = SIFTCU_FEATURES_DEFAULTS, others = SIFTCU_FEATURES_DEFAULTS;
    own.count = index->voter_count;
    own.descriptors = index->voters[0];
    others.memory = SIFTCU_MEMORY_DEVICE;
    others.count = index->starts[candidates];
    others.descriptors = index->descriptors;
    const siftcu_match *nearest = NULL;
    siftcu_error err;
    if (siftcu_match_features(index->matcher, &own, &others, &nearest, &err) != SIFTCU_OK)
        return report_error("%s", err.message);
    for (int i = 0; i < own.count; i++)
        if (nearest[i].index >= 0 && nearest[i].distance < MAX_DISTANCE)
            votes[index->owners[nearest[i].index]]++;
    return true;
}
