#include "app/commands/match/pairing.h"

#include "app/cli/report.h"

#include <stdlib.h>

static bool list_pairs(pairing *found, pictures *set, const siftcu_match *matches)
{
    const siftcu_features *first = set->features[0], *second = set->features[1];
    const size_t room = first->count + 1; /* calloc may give NULL for none */
    found->pairs = calloc(room, sizeof *found->pairs);
    found->distances = calloc(room, sizeof *found->distances);
    found->inliers = calloc(room, sizeof *found->inliers);
    if (!found->pairs || !found->distances || !found->inliers) {
        set->work.failed = true;
        return report_error("out of memory");
    }
    for (int i = 0; i < first->count; i++) {
        if (matches[i].index < 0)
            continue;
        const siftcu_keypoint *from = &first->keypoints[i], *to = &second->keypoints[matches[i].index];
        found->pairs[found->count] = (siftcu_pair){from->x, from->y, to->x, to->y};
        found->distances[found->count++] = matches[i].distance;
    }
    return true;
}

static bool match(pairing *found, pictures *set)
{
    job *work = &set->work;
    siftcu_matcher_params params = SIFTCU_MATCHER_DEFAULTS;
    params.ratio = work->opts->ratio;
    siftcu_matcher *matcher = NULL;
    const siftcu_match *matches = NULL;
    const bool listed =
        job_check(work, 0, siftcu_matcher_create(&matcher, work->context, &params, &work->err)) &&
        job_check(work, 0, siftcu_match_features(matcher, set->features[0], set->features[1], &matches, &work->err)) &&
        list_pairs(found, set, matches);
    siftcu_matcher_destroy(matcher);
    return listed;
}

bool pairing_find(pairing *found, pictures *set)
{
    *found = (pairing){0};
    job *work = &set->work;
    siftcu_fit_params params = SIFTCU_FIT_DEFAULTS;
    params.model = work->opts->model;
    return match(found, set) && job_check(work, 0,
                                          siftcu_fit_simplest(work->context, &params, found->pairs, found->count,
                                                              &found->model, &found->fit, found->inliers, &work->err));
}

void pairing_free(pairing *found)
{
    free(found->pairs);
    free(found->distances);
    free(found->inliers);
}
