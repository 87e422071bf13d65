#include "app/commands/colmap/verifier.h"

#include "app/cli/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* These two are COLMAP's. The distance is its 0.7 radians, between descriptors of length 512. */
#define MAX_DISTANCE 351
#define LEAST_INLIER_SHARE 0.25

/* An inlier's largest error is a share of the longer side, since it must allow for the lens's distortion. */
#define ERROR_SHARE 0.001f
#define LEAST_ERROR 1.5f

#define LEAST_FEATURES 4096 /* matching fewer would save little */

bool verifier_init(verifier *judge, siftcu_context *context, const view_list *list)
{
    *judge = (verifier){.context = context, .list = list};
    if (!view_features_init(&judge->first, context, list) || !view_features_init(&judge->second, context, list))
        return false;
    const int room = judge->first.room;
    judge->positions = calloc(room, sizeof *judge->positions);
    judge->fits = calloc(room, sizeof *judge->fits);
    judge->pair.matches.points = calloc(room, sizeof *judge->pair.matches.points);
    judge->pair.inliers.points = calloc(room, sizeof *judge->pair.inliers.points);
    judge->watermarks = (watermark_search){
        .first = &judge->first,
        .second = &judge->second,
        .scratch = calloc(room, sizeof *judge->watermarks.scratch),
        .marked = calloc(room, sizeof *judge->watermarks.marked),
    };
    siftcu_matcher_params params = SIFTCU_MATCHER_DEFAULTS;
    params.ratio = list->opts->ratio;
    siftcu_error err = {"out of memory"};
    return (judge->positions && judge->fits && judge->pair.matches.points && judge->pair.inliers.points &&
            judge->watermarks.scratch && judge->watermarks.marked &&
            siftcu_matcher_create(&judge->matcher, context, &params, &err) == SIFTCU_OK) ||
           report_error("%s", err.message);
}

void verifier_free(verifier *judge)
{
    siftcu_matcher_destroy(judge->matcher);
    view_features_free(&judge->first);
    view_features_free(&judge->second);
    free(judge->positions);
    free(judge->fits);
    free(judge->watermarks.scratch);
    free(judge->watermarks.marked);
    free(judge->pair.matches.points);
    free(judge->pair.inliers.points);
}

static void append(match_list *list, uint32_t first, uint32_t second)
{
    list->points[list->count][0] = first;
    list->points[list->count++][1] = second;
}

static bool read_best(view_features *features, const view_list *list, int number, double share)
{
    const int count = list->views[number].count;
    return view_features_read(features, list, number, (int)fmin(count, fmax(LEAST_FEATURES, share * count)));
}

static siftcu_features to_match(const view_features *given)
{
    siftcu_features features = SIFTCU_FEATURES_DEFAULTS;
    features.count = given->count;
    features.descriptors = given->descriptors;
    return features;
}

static bool match(verifier *judge, siftcu_error *err)
{
    const siftcu_features queries = to_match(&judge->first), candidates = to_match(&judge->second);
    return siftcu_match_features(judge->matcher, &queries, &candidates, &judge->watermarks.matches, err) == SIFTCU_OK;
}

/* Leaves out those on a watermark, so that COLMAP's own verification does not meet them either. */
static void list_matches(verifier *judge)
{
    const siftcu_match *found = judge->watermarks.matches;
    judge->pair.matches.count = judge->pair.inliers.count = 0;
    for (int i = 0; i < judge->first.count; i++) {
        if (found[i].index < 0 || found[i].distance > MAX_DISTANCE || judge->watermarks.marked[i])
            continue;
        const view_point from = judge->first.points[i], to = judge->second.points[found[i].index];
        judge->positions[judge->pair.matches.count] = (siftcu_pair){from.x, from.y, to.x, to.y};
        append(&judge->pair.matches, i, found[i].index);
    }
}

static float largest_error(const view *shot)
{
    return fmaxf(LEAST_ERROR, ERROR_SHARE * fmaxf((float)shot->camera.width, (float)shot->camera.height));
}

static bool verify(verifier *judge, float threshold, siftcu_error *err)
{
    view_pair *pair = &judge->pair;
    siftcu_fit_params params = SIFTCU_FIT_DEFAULTS;
    params.model = SIFTCU_MODEL_FUNDAMENTAL;
    params.threshold = threshold;
    siftcu_fit fit;
    if (siftcu_fit_simplest(judge->context, &params, judge->positions, pair->matches.count, &pair->model, &fit,
                            judge->fits, err) != SIFTCU_OK)
        return false;
    if (!fit.found || fit.inliers < LEAST_INLIER_SHARE * fit.pairs)
        return true;
    memcpy(pair->matrix, fit.matrix, sizeof fit.matrix);
    for (int i = 0; i < pair->matches.count; i++)
        if (judge->fits[i])
            append(&pair->inliers, pair->matches.points[i][0], pair->matches.points[i][1]);
    return true;
}

/* A watermark can outvote the scene, so the search goes on without it. */
static bool verify_scene(verifier *judge, float threshold, siftcu_error *err)
{
    watermark_search *search = &judge->watermarks;
    const match_list *inliers = &judge->pair.inliers;
    search->tolerance = threshold;
    memset(search->marked, 0, judge->first.count * sizeof *search->marked);
    watermark_mark_stationary(search);
    do {
        list_matches(judge);
        if (!verify(judge, threshold, err))
            return false;
    } while (watermark_mark_inliers(search, (const uint32_t(*)[2])inliers->points, inliers->count));
    return true;
}

bool verifier_run(verifier *judge, int first, int second, double share)
{
    view_pair *pair = &judge->pair;
    *pair = (view_pair){first, second, .matches.points = pair->matches.points, .inliers.points = pair->inliers.points};
    if (!read_best(&judge->first, judge->list, first, share) || !read_best(&judge->second, judge->list, second, share))
        return false;
    const view *a = &judge->list->views[first], *b = &judge->list->views[second];
    siftcu_error err;
    return (match(judge, &err) && verify_scene(judge, fmaxf(largest_error(a), largest_error(b)), &err)) ||
           report_error("%s and %s: %s", a->name, b->name, err.message);
}
