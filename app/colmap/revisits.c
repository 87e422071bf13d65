#include "app/colmap/revisits.h"

#include "app/report.h"

#include <stdlib.h>
#include <string.h>

/* Coarse features are the likeliest to be found again from another place (Wu 2013). */
#define VOTERS 512
#define MAX_DISTANCE 230

static int compare_scales(const void *first, const void *second, void *points)
{
    const int a = *(const int *)first, b = *(const int *)second;
    const float a_scale = ((const view_point *)points)[a].scale, b_scale = ((const view_point *)points)[b].scale;
    return a_scale == b_scale ? a - b : a_scale < b_scale ? 1 : -1;
}

static uint8_t *descriptors_of(const revisit_index *index, int number)
{
    return (uint8_t *)index->descriptors + (size_t)index->starts[number] * SIFTCU_DESCRIPTOR_BYTES;
}

static bool add_view(revisit_index *index, int number, const view *shot, int most)
{
    int *order = calloc(shot->count + 1, sizeof *order);
    if (!order)
        return report_error("out of memory");
    for (int i = 0; i < shot->count; i++)
        order[i] = i;
    qsort_r(order, shot->count, sizeof *order, compare_scales, shot->points);

    uint8_t coarsest[VOTERS][SIFTCU_DESCRIPTOR_BYTES];
    const int count = shot->count < most ? shot->count : most;
    for (int i = 0; i < count; i++) {
        memcpy(coarsest[i], shot->descriptors + order[i] * sizeof *coarsest, sizeof *coarsest);
        index->owners[index->starts[number] + i] = number;
    }
    free(order);
    index->starts[number + 1] = index->starts[number] + count;
    siftcu_error err;
    return siftcu_copy(index->context, descriptors_of(index, number), coarsest, count * sizeof *coarsest, &err) ==
               SIFTCU_OK ||
           report_error("%s", err.message);
}

bool revisit_index_build(revisit_index *index, siftcu_context *context, const view_list *list)
{
    const int each = list->count > SIFTCU_MAX_FEATURES / VOTERS ? SIFTCU_MAX_FEATURES / list->count : VOTERS;
    const size_t room = (size_t)each * list->count;
    *index = (revisit_index){
        .context = context,
        .starts = calloc(list->count + 1, sizeof *index->starts),
        .owners = calloc(room, sizeof *index->owners),
    };
    /* No ratio test, which a place that is seen several times would fail. */
    siftcu_matcher_params params = SIFTCU_MATCHER_DEFAULTS;
    params.ratio = 1;
    params.mutual = false;
    siftcu_error err = {"out of memory"};
    if (!index->starts || !index->owners ||
        siftcu_matcher_create(&index->matcher, context, &params, &err) != SIFTCU_OK ||
        siftcu_alloc(context, SIFTCU_MEMORY_DEVICE, room * SIFTCU_DESCRIPTOR_BYTES, &index->descriptors, &err) !=
            SIFTCU_OK)
        return report_error("%s", err.message);
    for (int i = 0; i < list->count; i++)
        if (!add_view(index, i, &list->views[i], each))
            return false;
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

static siftcu_features features_of(const revisit_index *index, int first, int end)
{
    siftcu_features features = SIFTCU_FEATURES_DEFAULTS;
    features.memory = SIFTCU_MEMORY_DEVICE;
    features.count = index->starts[end] - index->starts[first];
    features.descriptors = descriptors_of(index, first);
    return features;
}

bool revisit_index_vote(revisit_index *index, int voter, int candidates, int *votes)
{
    const siftcu_features own = features_of(index, voter, voter + 1), others = features_of(index, 0, candidates);
    const siftcu_match *nearest = NULL;
    siftcu_error err;
    if (siftcu_match_features(index->matcher, &own, &others, &nearest, &err) != SIFTCU_OK)
        return report_error("%s", err.message);
    for (int i = 0; i < own.count; i++)
        if (nearest[i].index >= 0 && nearest[i].distance < MAX_DISTANCE)
            votes[index->owners[nearest[i].index]]++;
    return true;
}
