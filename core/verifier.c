#include "core/verifier.h"

#include "core/maths.h"

#include <stdlib.h>

/* These two are COLMAP's. The distance is its 0.7 radians, between descriptors of length 512. */
#define MAX_DISTANCE 351
#define MIN_INLIER_SHARE 0.25

/* An inlier's largest error is a share of the longer side, since it must allow for the lens's distortion, but no less
 * than the noise in a coarse feature's position. */
#define THRESHOLD_SHARE 0.001f
#define MIN_THRESHOLD 1.5f

siftcu_status siftcu_verifier_init(siftcu_verifier *verifier, siftcu_context *context,
                                   const siftcu_gallery_params *params, siftcu_error *err)
{
    siftcu_matcher_params matching = SIFTCU_MATCHER_DEFAULTS;
    matching.ratio = params->ratio;
    verifier->threshold = params->threshold;
    SIFTCU_TRY(siftcu_matcher_create(&verifier->matcher, context, &matching, err));
    return siftcu_fitter_create(&verifier->fitter, context, NULL, err);
}

void siftcu_verifier_uninit(siftcu_verifier *verifier)
{
    siftcu_matcher_destroy(verifier->matcher);
    siftcu_fitter_destroy(verifier->fitter);
    free(verifier->matches.memory);
}

static siftcu_status match(siftcu_verifier *verifier, const siftcu_features *queries, const siftcu_features *candidates,
                           siftcu_error *err)
{
    const siftcu_match *found;
    SIFTCU_TRY(siftcu_reserve(&verifier->matches, queries->count * sizeof *found, err));
    SIFTCU_TRY(siftcu_match_features(verifier->matcher, queries, candidates, &found, err));
    siftcu_match *matches = verifier->matches.memory;
    for (int i = 0; i < queries->count; i++)
        matches[i] = found[i].distance <= MAX_DISTANCE ? found[i] : (siftcu_match){.index = -1};
    return SIFTCU_OK;
}

static bool is_verified(const siftcu_fit *fit)
{
    return fit->found && fit->inliers >= MIN_INLIER_SHARE * fit->pairs;
}

static float threshold_for(siftcu_size first, siftcu_size second)
{
    const int side = siftcu_max(siftcu_max(first.width, first.height), siftcu_max(second.width, second.height));
    return fmaxf(MIN_THRESHOLD, THRESHOLD_SHARE * (float)side);
}

/* A watermark can outvote the scene, so each time that one is found, the rest is fitted again. */
static siftcu_status fit_scene(siftcu_verifier *verifier, const siftcu_held_view *first, const siftcu_held_view *second,
                               const siftcu_fitted **fitted, siftcu_error *err)
{
    siftcu_fit_params params = SIFTCU_FIT_DEFAULTS;
    params.model = SIFTCU_MODEL_FUNDAMENTAL;
    params.simplest = true;
    params.threshold = verifier->threshold > 0 ? verifier->threshold : threshold_for(first->picture, second->picture);
    siftcu_watermark_params watermark = SIFTCU_WATERMARK_DEFAULTS;
    watermark.first_width = first->picture.width;
    watermark.first_height = first->picture.height;
    watermark.second_width = second->picture.width;
    watermark.second_height = second->picture.height;
    watermark.tolerance = params.threshold;

    siftcu_match *matches = verifier->matches.memory;
    *fitted = NULL;
    do {
        int dropped;
        SIFTCU_TRY(
            siftcu_drop_watermark(&watermark, &first->on_host, &second->on_host, matches, *fitted, &dropped, err));
        if (*fitted && !dropped)
            break;
        SIFTCU_TRY(siftcu_fitter_fit_matches(verifier->fitter, &params, &first->on_device, &second->on_device, matches,
                                             SIFTCU_MEMORY_HOST, fitted, err));
    } while (is_verified(&(*fitted)->fit));
    return SIFTCU_OK;
}

static siftcu_status keep_verdict(siftcu_verdict *verdict, const siftcu_fitted *fitted, const siftcu_match *matches,
                                  siftcu_error *err)
{
    const int count = fitted->fit.pairs;
    const size_t match_bytes = sizeof(siftcu_pair) + 2 * sizeof(int32_t) + sizeof(bool);
    SIFTCU_TRY(siftcu_reserve(&verdict->arrays, count * match_bytes, err));
    siftcu_pair *pairs = verdict->arrays.memory;
    int32_t *queries = (int32_t *)(pairs + count), *candidates = queries + count;
    bool *inliers = (bool *)(candidates + count);
    const bool verified = is_verified(&fitted->fit);
    for (int i = 0; i < count; i++) {
        pairs[i] = fitted->pairs[i];
        queries[i] = fitted->queries[i];
        candidates[i] = matches[fitted->queries[i]].index;
        inliers[i] = verified && fitted->inliers[i];
    }
    verdict->fitted = (siftcu_fitted){.model = fitted->model,
                                      .fit = verified ? fitted->fit : (siftcu_fit){.pairs = count},
                                      .memory = SIFTCU_MEMORY_HOST,
                                      .inliers = inliers,
                                      .queries = queries,
                                      .pairs = pairs};
    verdict->candidates = candidates;
    return SIFTCU_OK;
}

siftcu_status siftcu_verify_pair(siftcu_verifier *verifier, const siftcu_held_view *first,
                                 const siftcu_held_view *second, siftcu_verdict *verdict, siftcu_error *err)
{
    const siftcu_fitted *fitted;
    SIFTCU_TRY(match(verifier, &first->on_device, &second->on_device, err));
    SIFTCU_TRY(fit_scene(verifier, first, second, &fitted, err));
    return keep_verdict(verdict, fitted, verifier->matches.memory, err);
}
