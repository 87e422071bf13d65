#include "app/commands/colmap/verifier.h"

#include "app/cli/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* These two are COLMAP's. The distance is its 0.7 radians, between descriptors of length 512. */
#define MAX_DISTANCE 351
#define MIN_INLIER_SHARE 0.25

/* An inlier's largest error is a share of the longer side, since it must allow for the lens's distortion, but no less
 * than the noise in a coarse feature's position. */
#define THRESHOLD_SHARE 0.001f
#define MIN_THRESHOLD 1.5f

#define MIN_FEATURES 4096 /* matching fewer would save little */

bool verifier_init(pair_verifier *verifier, siftcu_context *context, const view_list *list)
{
    *verifier = (pair_verifier){.list = list};
    if (!view_features_init(&verifier->first, context, list) || !view_features_init(&verifier->second, context, list))
        return false;
    const int capacity = verifier->first.capacity;
    view_pair *pair = &verifier->pair;
    verifier->matches = calloc(capacity, sizeof *verifier->matches);
    pair->matches.points = calloc(capacity, sizeof *pair->matches.points);
    pair->inliers.points = calloc(capacity, sizeof *pair->inliers.points);
    if (!verifier->matches || !pair->matches.points || !pair->inliers.points)
        return report_error("out of memory");

    siftcu_matcher_params params = SIFTCU_MATCHER_DEFAULTS;
    params.ratio = list->opts->ratio;
    siftcu_error err;
    if (siftcu_matcher_create(&verifier->matcher, context, &params, &err) != SIFTCU_OK ||
        siftcu_fitter_create(&verifier->fitter, context, NULL, &err) != SIFTCU_OK)
        return report_error("%s", err.message);
    return true;
}

void verifier_free(pair_verifier *verifier)
{
    siftcu_matcher_destroy(verifier->matcher);
    siftcu_fitter_destroy(verifier->fitter);
    view_features_free(&verifier->first);
    view_features_free(&verifier->second);
    free(verifier->matches);
    free(verifier->pair.matches.points);
    free(verifier->pair.inliers.points);
}

static bool read_best(view_features *features, const view_list *list, int number, double share)
{
    const int count = list->views[number].count;
    return view_features_read(features, list, number, (int)fmin(count, fmax(MIN_FEATURES, share * count)));
}

static siftcu_features features_of(const view_features *given)
{
    siftcu_features features = SIFTCU_FEATURES_DEFAULTS;
    features.count = given->count;
    features.keypoints = given->points;
    features.descriptors = given->descriptors;
    return features;
}

static bool match(pair_verifier *verifier, siftcu_error *err)
{
    const siftcu_features queries = features_of(&verifier->first), candidates = features_of(&verifier->second);
    const siftcu_match *found = NULL;
    if (siftcu_match_features(verifier->matcher, &queries, &candidates, &found, err) != SIFTCU_OK)
        return false;
    for (int i = 0; i < queries.count; i++)
        verifier->matches[i] = found[i].distance <= MAX_DISTANCE ? found[i] : (siftcu_match){.index = -1};
    return true;
}

static bool is_verified(const siftcu_fit *fit)
{
    return fit->found && fit->inliers >= MIN_INLIER_SHARE * fit->pairs;
}

/* A watermark can outvote the scene, so each time that one is found, the rest is fitted again. */
static bool fit_scene(pair_verifier *verifier, siftcu_error *err)
{
    const view_camera *first = &verifier->first.of->camera, *second = &verifier->second.of->camera;
    const double side = fmax(fmax(first->width, first->height), fmax(second->width, second->height));
    siftcu_fit_params params = SIFTCU_FIT_DEFAULTS;
    params.model = SIFTCU_MODEL_FUNDAMENTAL;
    params.simplest = true;
    params.threshold = fmaxf(MIN_THRESHOLD, THRESHOLD_SHARE * (float)side);
    siftcu_watermark_params watermark = SIFTCU_WATERMARK_DEFAULTS;
    watermark.first_width = first->width;
    watermark.first_height = first->height;
    watermark.second_width = second->width;
    watermark.second_height = second->height;
    watermark.tolerance = params.threshold;

    const siftcu_features queries = features_of(&verifier->first), candidates = features_of(&verifier->second);
    verifier->fitted = NULL;
    do {
        int dropped;
        if (siftcu_drop_watermark(&watermark, &queries, &candidates, verifier->matches, verifier->fitted, &dropped,
                                  err) != SIFTCU_OK)
            return false;
        if (verifier->fitted && !dropped)
            break;
        if (siftcu_fitter_fit_matches(verifier->fitter, &params, &queries, &candidates, verifier->matches,
                                      SIFTCU_MEMORY_HOST, &verifier->fitted, err) != SIFTCU_OK)
            return false;
    } while (is_verified(&verifier->fitted->fit));
    return true;
}

static void append(match_list *list, uint32_t first, uint32_t second)
{
    list->points[list->count][0] = first;
    list->points[list->count++][1] = second;
}

/* A watermark's matches are not listed at all, so that COLMAP's own verification does not meet them either. */
static void list_matches(pair_verifier *verifier)
{
    const siftcu_fitted *fitted = verifier->fitted;
    const bool verified = is_verified(&fitted->fit);
    view_pair *pair = &verifier->pair;
    pair->model = fitted->model;
    if (verified)
        memcpy(pair->matrix, fitted->fit.matrix, sizeof pair->matrix);
    for (int i = 0; i < fitted->fit.pairs; i++) {
        const int query = fitted->queries[i];
        append(&pair->matches, query, verifier->matches[query].index);
        if (verified && fitted->inliers[i])
            append(&pair->inliers, query, verifier->matches[query].index);
    }
}

bool verifier_run(pair_verifier *verifier, int first, int second, double share)
{
    const view_list *list = verifier->list;
    view_pair *pair = &verifier->pair;
    *pair = (view_pair){first, second, .matches.points = pair->matches.points, .inliers.points = pair->inliers.points};
    if (!read_best(&verifier->first, list, first, share) || !read_best(&verifier->second, list, second, share))
        return false;
    siftcu_error err;
    if (!match(verifier, &err) || !fit_scene(verifier, &err))
        return report_error("%s and %s: %s", list->views[first].name, list->views[second].name, err.message);
    list_matches(verifier);
    return true;
}
