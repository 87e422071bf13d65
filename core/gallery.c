/* Keeps views' features on the device, and shares their pairs out among threads. A pair is mostly waiting: for a
 * search, for two fits and for their copies. So each thread has a verifier and streams of its own, and their waits
 * overlap. */
#include "core/backend.h"
#include "core/geometry/host_input.h"
#include "core/pool.h"
#include "core/verifier.h"

#include <stdlib.h>

enum { MAX_THREADS = 16 };

typedef struct stored_view {
    siftcu_size picture;
    int count;
    siftcu_buffer keypoints;
    uint8_t *on_device; /* the descriptors, and then the keypoints again */
    int device_capacity;
} stored_view;

struct siftcu_gallery {
    siftcu_context *context;
    siftcu_pool *pool;
    siftcu_verifier verifiers[MAX_THREADS];
    int view_count, verdict_count;
    siftcu_buffer views, verdicts, results;
};

static siftcu_status start_verifiers(siftcu_gallery *gallery, const siftcu_gallery_params *params, siftcu_error *err)
{
    const int count = siftcu_min(siftcu_count_threads(gallery->context), MAX_THREADS);
    for (int i = 0; i < count; i++)
        SIFTCU_TRY(siftcu_verifier_init(&gallery->verifiers[i], gallery->context, params, err));
    return siftcu_pool_create(&gallery->pool, count, err);
}

siftcu_status siftcu_gallery_create(siftcu_gallery **out, siftcu_context *context, const siftcu_gallery_params *given,
                                    siftcu_error *err)
{
    SIFTCU_REQUIRE(out, err);
    *out = NULL;
    SIFTCU_REQUIRE(context, err);
    siftcu_gallery_params params = SIFTCU_GALLERY_DEFAULTS;
    SIFTCU_TRY(siftcu_adopt(&params, given, "siftcu_gallery_params", err));
    if (!(params.threshold >= 0 && params.threshold <= SIFTCU_MAX_SIDE))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "threshold must be 0 to %d, not %g", SIFTCU_MAX_SIDE,
                           params.threshold);
    siftcu_gallery *gallery;
    SIFTCU_TRY(siftcu_calloc(&gallery, 1, sizeof *gallery, err));
    gallery->context = context;
    const siftcu_status status = start_verifiers(gallery, &params, err);
    if (status == SIFTCU_OK)
        *out = gallery;
    else
        siftcu_gallery_destroy(gallery);
    return status;
}

static stored_view *view_of(const siftcu_gallery *gallery, int number)
{
    return (stored_view *)gallery->views.memory + number;
}

static siftcu_verdict *verdict_of(const siftcu_gallery *gallery, int pair)
{
    return (siftcu_verdict *)gallery->verdicts.memory + pair;
}

static void release_view(const siftcu_gallery *gallery, const stored_view *view)
{
    siftcu_free(gallery->context, SIFTCU_MEMORY_DEVICE, view->on_device);
    free(view->keypoints.memory);
}

void siftcu_gallery_destroy(siftcu_gallery *gallery)
{
    if (!gallery)
        return;
    siftcu_pool_destroy(gallery->pool);
    for (int i = 0; i < MAX_THREADS; i++)
        siftcu_verifier_uninit(&gallery->verifiers[i]);
    for (int i = 0; i < gallery->view_count; i++)
        release_view(gallery, view_of(gallery, i));
    for (int i = 0; i < gallery->verdict_count; i++)
        free(verdict_of(gallery, i)->arrays.memory);
    free(gallery->views.memory);
    free(gallery->verdicts.memory);
    free(gallery->results.memory);
    free(gallery);
}

/* ---- Views ---- */

static siftcu_keypoint *device_keypoints(const stored_view *view)
{
    return (siftcu_keypoint *)(view->on_device + (size_t)view->device_capacity * SIFTCU_DESCRIPTOR_BYTES);
}

static siftcu_status make_room(siftcu_context *context, stored_view *view, int count, siftcu_error *err)
{
    const size_t room = siftcu_max(count, 1);
    SIFTCU_TRY(siftcu_extend_exactly(&view->keypoints, room * sizeof(siftcu_keypoint), err));
    if (room <= (size_t)view->device_capacity)
        return SIFTCU_OK;
    void *memory;
    SIFTCU_TRY(siftcu_alloc(context, SIFTCU_MEMORY_DEVICE, room * (SIFTCU_DESCRIPTOR_BYTES + sizeof(siftcu_keypoint)),
                            &memory, err));
    siftcu_free(context, SIFTCU_MEMORY_DEVICE, view->on_device);
    view->on_device = memory;
    view->device_capacity = (int)room;
    return SIFTCU_OK;
}

static siftcu_status store_view(siftcu_context *context, stored_view *view, const siftcu_features *features,
                                siftcu_error *err)
{
    const size_t count = features->count, keypoint_bytes = count * sizeof(siftcu_keypoint);
    view->count = 0;
    SIFTCU_TRY(make_room(context, view, features->count, err));
    const siftcu_keypoint *keypoints = view->keypoints.memory;
    SIFTCU_TRY(siftcu_copy(context, view->keypoints.memory, features->keypoints, keypoint_bytes, err));
    for (int i = 0; i < features->count; i++)
        if (!isfinite(keypoints[i].x + keypoints[i].y + keypoints[i].scale))
            return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "keypoint %d is not finite", i);
    SIFTCU_TRY(siftcu_copy(context, device_keypoints(view), features->keypoints, keypoint_bytes, err));
    SIFTCU_TRY(siftcu_copy(context, view->on_device, features->descriptors, count * SIFTCU_DESCRIPTOR_BYTES, err));
    view->count = features->count;
    return SIFTCU_OK;
}

static siftcu_status check_number(int number, int end, siftcu_error *err)
{
    if (number < 0 || number >= end)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "there is no view %d", number);
    return SIFTCU_OK;
}

siftcu_status siftcu_gallery_set(siftcu_gallery *gallery, int number, const siftcu_features *given, siftcu_size picture,
                                 siftcu_error *err)
{
    SIFTCU_REQUIRE(gallery, err);
    siftcu_features features;
    SIFTCU_TRY(check_number(number, gallery->view_count + 1, err));
    SIFTCU_TRY(siftcu_adopt_keypoints(&features, given, err));
    SIFTCU_TRY(siftcu_adopt_descriptors(&features, given, err));
    SIFTCU_TRY(siftcu_check_picture_size(picture, err));
    const bool is_new = number == gallery->view_count;
    SIFTCU_TRY(siftcu_extend(&gallery->views, (number + 1L) * sizeof(stored_view), err));
    stored_view *view = view_of(gallery, number);
    if (is_new)
        *view = (stored_view){0};
    view->picture = picture;
    const siftcu_status status = store_view(gallery->context, view, &features, err);
    if (is_new && status != SIFTCU_OK)
        release_view(gallery, view);
    gallery->view_count += is_new && status == SIFTCU_OK;
    return status;
}

/* ---- Pairs ---- */

typedef struct pair_job {
    siftcu_gallery *gallery;
    const siftcu_view_pair *pairs;
} pair_job;

static siftcu_held_view best_of(const stored_view *view, int max_features)
{
    const int count = max_features ? siftcu_min(view->count, max_features) : view->count;
    return (siftcu_held_view){
        view->picture,
        {sizeof(siftcu_features), SIFTCU_MEMORY_DEVICE, count, device_keypoints(view), view->on_device, NULL},
        {sizeof(siftcu_features), SIFTCU_MEMORY_HOST, count, view->keypoints.memory, NULL, NULL},
    };
}

static siftcu_status verify_pair(const void *argument, int index, int thread, siftcu_error *err)
{
    const pair_job *job = argument;
    siftcu_gallery *gallery = job->gallery;
    const siftcu_view_pair pair = job->pairs[index];
    const siftcu_held_view first = best_of(view_of(gallery, pair.first), pair.max_features),
                           second = best_of(view_of(gallery, pair.second), pair.max_features);
    return siftcu_verify_pair(&gallery->verifiers[thread], &first, &second, verdict_of(gallery, index), err);
}

static siftcu_status check_pairs(const siftcu_gallery *gallery, const siftcu_view_pair *pairs, int count,
                                 siftcu_error *err)
{
    if (count < 0 || (count && !pairs))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "there are not %d pairs", count);
    for (int i = 0; i < count; i++) {
        SIFTCU_TRY(check_number(pairs[i].first, gallery->view_count, err));
        SIFTCU_TRY(check_number(pairs[i].second, gallery->view_count, err));
        if (pairs[i].max_features < 0)
            return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "max_features cannot be %d", pairs[i].max_features);
    }
    return SIFTCU_OK;
}

siftcu_status siftcu_gallery_match(siftcu_gallery *gallery, const siftcu_view_pair *pairs, int count,
                                   const siftcu_matched_pair **matched, siftcu_error *err)
{
    SIFTCU_REQUIRE(matched, err);
    *matched = NULL;
    SIFTCU_REQUIRE(gallery, err);
    SIFTCU_TRY(check_pairs(gallery, pairs, count, err));
    SIFTCU_TRY(siftcu_reserve(&gallery->results, count * sizeof **matched, err));
    SIFTCU_TRY(siftcu_extend(&gallery->verdicts, count * sizeof(siftcu_verdict), err));
    while (gallery->verdict_count < count)
        *verdict_of(gallery, gallery->verdict_count++) = (siftcu_verdict){0};
    SIFTCU_TRY(siftcu_pool_try(gallery->pool, verify_pair, &(pair_job){gallery, pairs}, count, err));
    siftcu_matched_pair *results = gallery->results.memory;
    for (int i = 0; i < count; i++)
        results[i] = (siftcu_matched_pair){&verdict_of(gallery, i)->fitted, verdict_of(gallery, i)->candidates};
    *matched = results;
    return SIFTCU_OK;
}
