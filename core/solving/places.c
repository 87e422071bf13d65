/* Recognising places: each of a view's coarsest features votes for the view that has its nearest descriptor. Coarse
 * features are the likeliest to be found again from elsewhere (Wu 2013). */
#include "core/arguments.h"
#include "core/geometry/median.h"
#include "core/heap.h"
#include "core/maths.h"

#include <stdlib.h>
#include <string.h>

#define MAX_DISTANCE 230 /* past which a nearest descriptor is most often of something else */
#define THINNING 0.8     /* of the quota, whenever the index is full */
#define GOLDEN_SECTION 0.6180339887498949

typedef uint8_t descriptor[SIFTCU_DESCRIPTOR_BYTES];

struct siftcu_places {
    siftcu_context *context;
    siftcu_matcher *matcher;
    int max_voters, capacity;
    descriptor *voters; /* of the view in hand, the coarsest first */
    int views, allocated_views;
    int *starts;      /* where each view's descriptors begin, and where the last one's end */
    double quota;     /* how many a view keeps, on average */
    descriptor *held; /* in device memory */
    int allocated;
};

siftcu_status siftcu_places_create(siftcu_places **out, siftcu_context *context, int voters, int capacity,
                                   siftcu_error *err)
{
    SIFTCU_REQUIRE(out, err);
    *out = NULL;
    SIFTCU_REQUIRE(context, err);
    if (voters < 1 || capacity < 1)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "voters and capacity must be at least 1, not %d and %d", voters,
                           capacity);
    siftcu_places *places;
    SIFTCU_TRY(siftcu_calloc(&places, 1, sizeof *places, err));
    *places = (siftcu_places){.context = context, .max_voters = voters, .capacity = capacity, .quota = voters};
    /* No ratio test, which a place that is seen several times would fail. */
    siftcu_matcher_params params = SIFTCU_MATCHER_DEFAULTS;
    params.ratio = 1;
    params.mutual = false;
    siftcu_status status = siftcu_matcher_create(&places->matcher, context, &params, err);
    if (status == SIFTCU_OK)
        status = siftcu_calloc(&places->voters, voters, sizeof *places->voters, err);
    if (status == SIFTCU_OK)
        status = siftcu_calloc(&places->starts, 1, sizeof *places->starts, err);
    if (status == SIFTCU_OK)
        *out = places;
    else
        siftcu_places_destroy(places);
    return status;
}

void siftcu_places_destroy(siftcu_places *places)
{
    if (!places)
        return;
    siftcu_matcher_destroy(places->matcher);
    siftcu_free(places->context, SIFTCU_MEMORY_DEVICE, places->held);
    free(places->voters);
    free(places->starts);
    free(places);
}

typedef struct ranked_feature {
    float scale;
    int index;
} ranked_feature;

static int compare_coarsest_first(const void *first, const void *second)
{
    const ranked_feature *a = first, *b = second;
    return a->scale == b->scale ? a->index - b->index : a->scale < b->scale ? 1 : -1;
}

/* The scale that `wanted` of the features reach. The rest need no sorting. */
static siftcu_status find_least_scale(const siftcu_features *features, int wanted, double *least, siftcu_error *err)
{
    double *scales;
    SIFTCU_TRY(siftcu_calloc(&scales, (size_t)features->count + 1, sizeof *scales, err));
    for (int i = 0; i < features->count; i++)
        scales[i] = features->keypoints[i].scale;
    *least = features->count > wanted ? siftcu_select(scales, features->count, features->count - wanted) : -INFINITY;
    free(scales);
    return SIFTCU_OK;
}

static siftcu_status choose_voters(siftcu_places *places, const siftcu_features *given, int *count, siftcu_error *err)
{
    siftcu_features features;
    SIFTCU_TRY(siftcu_adopt_keypoints(&features, given, err));
    if (features.memory != SIFTCU_MEMORY_HOST || (features.count && !features.descriptors))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the features must have descriptors, in host memory");
    double least;
    SIFTCU_TRY(find_least_scale(&features, places->max_voters, &least, err));
    ranked_feature *order;
    SIFTCU_TRY(siftcu_calloc(&order, (size_t)features.count + 1, sizeof *order, err));
    int coarse = 0;
    for (int i = 0; i < features.count; i++)
        if (features.keypoints[i].scale >= least)
            order[coarse++] = (ranked_feature){features.keypoints[i].scale, i};
    qsort(order, coarse, sizeof *order, compare_coarsest_first);
    *count = siftcu_min(coarse, places->max_voters);
    for (int i = 0; i < *count; i++)
        memcpy(places->voters[i], features.descriptors + order[i].index * sizeof(descriptor), sizeof(descriptor));
    free(order);
    return SIFTCU_OK;
}

/* How many of its descriptors a view keeps. Each rounds the quota in its own way, so that even one below 1 is spread
 * evenly. */
static int share_of(int view, int count, double quota)
{
    return siftcu_min(count, (int)(quota + fmod((view + 1) * GOLDEN_SECTION, 1)));
}

static int thinned_count(const siftcu_places *places, int view, double quota)
{
    return share_of(view, places->starts[view + 1] - places->starts[view], quota);
}

/* Moves what each view keeps under a quota to a new buffer. A failure changes nothing. */
static siftcu_status repack(siftcu_places *places, double quota, int allocated, siftcu_error *err)
{
    void *memory;
    SIFTCU_TRY(siftcu_alloc(places->context, SIFTCU_MEMORY_DEVICE, allocated * sizeof(descriptor), &memory, err));
    descriptor *next = memory;
    siftcu_status status = SIFTCU_OK;
    for (int view = 0; view < places->views && status == SIFTCU_OK; view++) {
        const int count = thinned_count(places, view, quota);
        if (count > 0)
            status = siftcu_copy(places->context, next, places->held + places->starts[view], count * sizeof *next, err);
        next += count;
    }
    siftcu_free(places->context, SIFTCU_MEMORY_DEVICE, status == SIFTCU_OK ? places->held : memory);
    SIFTCU_TRY(status);
    int start = 0;
    for (int view = 0; view < places->views; view++) {
        const int count = thinned_count(places, view, quota);
        places->starts[view] = start;
        start += count;
    }
    places->starts[places->views] = start;
    places->held = memory;
    places->allocated = allocated;
    places->quota = quota;
    return SIFTCU_OK;
}

/* Grows the buffer, or thins the views, until the share of a next view with so many voters fits. */
static siftcu_status reserve_descriptors(siftcu_places *places, int voters, siftcu_error *err)
{
    double quota = places->quota;
    int64_t needed = (int64_t)places->starts[places->views] + share_of(places->views, voters, quota);
    if (needed <= places->allocated)
        return SIFTCU_OK;
    while (needed > places->capacity) {
        quota *= THINNING;
        needed = share_of(places->views, voters, quota);
        for (int view = 0; view < places->views; view++)
            needed += thinned_count(places, view, quota);
    }
    return repack(places, quota, (int)fmin(2.0 * (double)needed + 1, places->capacity), err);
}

static siftcu_status reserve_view(siftcu_places *places, siftcu_error *err)
{
    if (places->views < places->allocated_views)
        return SIFTCU_OK;
    const int allocated = 2 * places->views + 1;
    int *starts;
    SIFTCU_TRY(siftcu_calloc(&starts, allocated + 1, sizeof *starts, err));
    memcpy(starts, places->starts, (places->views + 1) * sizeof *starts);
    free(places->starts);
    places->starts = starts;
    places->allocated_views = allocated;
    return SIFTCU_OK;
}

siftcu_status siftcu_places_add(siftcu_places *places, const siftcu_features *features, siftcu_error *err)
{
    SIFTCU_REQUIRE(places, err);
    int voters;
    SIFTCU_TRY(choose_voters(places, features, &voters, err));
    SIFTCU_TRY(reserve_view(places, err));
    SIFTCU_TRY(reserve_descriptors(places, voters, err));
    const int start = places->starts[places->views], count = share_of(places->views, voters, places->quota);
    if (count > 0)
        SIFTCU_TRY(siftcu_copy(places->context, places->held + start, places->voters, count * sizeof(descriptor), err));
    places->starts[++places->views] = start + count;
    return SIFTCU_OK;
}

static int view_of(const siftcu_places *places, int index)
{
    int first = 0, end = places->views;
    while (end - first > 1) {
        const int middle = (first + end) / 2;
        if (places->starts[middle] <= index)
            first = middle;
        else
            end = middle;
    }
    return first;
}

siftcu_status siftcu_places_vote(siftcu_places *places, const siftcu_features *features, int views, int *votes,
                                 siftcu_error *err)
{
    SIFTCU_REQUIRE(places, err);
    if (views < 0 || views > places->views)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "there are %d views to vote for, not %d", places->views, views);
    if (views == 0)
        return SIFTCU_OK;
    SIFTCU_REQUIRE(votes, err);
    siftcu_features voters = {sizeof voters, SIFTCU_MEMORY_HOST, .descriptors = (const uint8_t *)places->voters};
    const siftcu_features candidates = {sizeof candidates, SIFTCU_MEMORY_DEVICE, places->starts[views],
                                        .descriptors = (const uint8_t *)places->held};
    const siftcu_match *nearest;
    SIFTCU_TRY(choose_voters(places, features, &voters.count, err));
    SIFTCU_TRY(siftcu_match_features(places->matcher, &voters, &candidates, &nearest, err));
    memset(votes, 0, views * sizeof *votes);
    for (int i = 0; i < voters.count; i++)
        if (nearest[i].index >= 0 && nearest[i].distance < MAX_DISTANCE)
            votes[view_of(places, nearest[i].index)]++;
    return SIFTCU_OK;
}
