#include "core/solving/revisit.h"

#include "core/geometry/median.h"

#include <stdlib.h>

/* Of each view, and of all. A search takes as long as their product, which on a CPU is some milliseconds. */
#define VOTERS 192
enum { INDEXED = 32768 };
#define LEAST_VOTES 5

#define LEAST_INLIERS 24
#define LEAST_INLIER_SHARE 0.4

/* Depths give the scale if so many are known on both sides, each to this share of itself. */
enum { LEAST_DEPTHS = 5 };
#define KNOWN_DEPTH 0.2

void siftcu_place_list_uninit(siftcu_place_list *list)
{
    siftcu_places_destroy(list->places);
    siftcu_matcher_destroy(list->matcher);
    free(list->views.memory);
    free(list->votes.memory);
    *list = (siftcu_place_list){.context = list->context};
}

siftcu_status siftcu_list_place(siftcu_place_list *list, const siftcu_map *map, int view, siftcu_error *err)
{
    const siftcu_features features = siftcu_view_features(siftcu_map_view(map, view));
    if (!features.count)
        return SIFTCU_OK;
    if (!list->places)
        SIFTCU_TRY(siftcu_places_create(&list->places, list->context, VOTERS, INDEXED, err));
    SIFTCU_TRY(siftcu_extend(&list->views, (list->count + 1) * sizeof view, err));
    SIFTCU_TRY(siftcu_extend(&list->votes, (list->count + 1) * sizeof view, err));
    SIFTCU_TRY(siftcu_places_add(list->places, &features, err));
    ((int *)list->views.memory)[list->count++] = view;
    return SIFTCU_OK;
}

int siftcu_count_shared(const siftcu_view *first, const siftcu_view *second)
{
    int count = 0;
    for (int i = 0, j = 0; i < first->count && j < second->count;) {
        const int a = first->marks[i].track, b = second->marks[j].track;
        count += a == b;
        i += a <= b;
        j += b <= a;
    }
    return count;
}

siftcu_status siftcu_find_places(siftcu_place_list *list, const siftcu_map *map, int view, int end,
                                 int likely[SIFTCU_LIKELY_PLACES], siftcu_error *err)
{
    const siftcu_features features = siftcu_view_features(siftcu_map_view(map, view));
    const int *views = list->views.memory;
    int *votes = list->votes.memory, count = features.count ? list->count : 0;
    while (count && views[count - 1] >= end)
        count--;
    if (count)
        SIFTCU_TRY(siftcu_places_vote(list->places, &features, count, votes, err));
    for (int n = 0; n < SIFTCU_LIKELY_PLACES; n++) {
        int best = -1;
        for (int i = 0; i < count; i++)
            if (views[i] >= map->first_view && votes[i] >= LEAST_VOTES && (best < 0 || votes[i] > votes[best]))
                best = i;
        likely[n] = best < 0 ? -1 : views[best];
        if (best >= 0)
            votes[best] = 0;
    }
    return SIFTCU_OK;
}

static void pair_points(siftcu_revisit *revisit, const siftcu_map *map, const siftcu_view *earlier,
                        const siftcu_view *later, const siftcu_match *matches)
{
    siftcu_resection *resection = &revisit->resection;
    for (int i = 0; i < later->count && resection->count < SIFTCU_MAX_CORRESPONDENCES; i++) {
        if (matches[i].index < 0 || later->marks[i].is_foreground)
            continue;
        siftcu_map_point *known = siftcu_placed_point(map, &earlier->marks[matches[i].index], earlier->world);
        if (!known)
            continue;
        revisit->earlier[resection->count] = known;
        revisit->later[resection->count] = siftcu_map_point_of(map, later->marks[i].track);
        resection->pairs[resection->count++] =
            (siftcu_correspondence){known->at, known->variance, later->marks[i].measured, false};
    }
}

static bool has_known_depth(const siftcu_map_point *point)
{
    return point->variance < pow(KNOWN_DEPTH * point->at.inverse_depth, 2);
}

static double measure_scale(siftcu_revisit *revisit, const siftcu_view *later)
{
    double known[SIFTCU_MAX_CORRESPONDENCES] = {0}, usual[SIFTCU_MAX_CORRESPONDENCES] = {0};
    int known_count = 0, count = 0;
    for (int i = 0; i < revisit->resection.count; i++) {
        const siftcu_map_point *old = revisit->earlier[i], *own = revisit->later[i];
        if (!revisit->resection.pairs[i].is_inlier || !own || own->world != later->world)
            continue;
        usual[count++] = own->usual / old->usual;
        if (has_known_depth(old) && has_known_depth(own))
            known[known_count++] = siftcu_move_origin(&own->at, revisit->move.from).inverse_depth /
                                   siftcu_move_origin(&old->at, revisit->move.to).inverse_depth;
    }
    revisit->has_scale = known_count >= LEAST_DEPTHS;
    if (revisit->has_scale)
        return siftcu_median(known, known_count);
    return count ? siftcu_median(usual, count) : 1;
}

siftcu_status siftcu_verify_revisit(siftcu_revisit *revisit, siftcu_place_list *list, const siftcu_map *map,
                                    const siftcu_world *earlier_world, int earlier, int later, siftcu_error *err)
{
    const siftcu_view *old = siftcu_map_view(map, earlier), *own = siftcu_map_view(map, later);
    revisit->found = false;
    if (!siftcu_is_same_size(old->picture, own->picture))
        return SIFTCU_OK;
    const siftcu_features queries = siftcu_view_features(own), candidates = siftcu_view_features(old);
    const siftcu_match *matches;
    if (!list->matcher)
        SIFTCU_TRY(siftcu_matcher_create(&list->matcher, list->context, NULL, err));
    SIFTCU_TRY(siftcu_match_features(list->matcher, &queries, &candidates, &matches, err));

    siftcu_resection *resection = &revisit->resection;
    resection->optics = &earlier_world->optics;
    resection->free = earlier_world->free_pose;
    resection->count = 0;
    pair_points(revisit, map, old, own, matches);
    if (resection->count < LEAST_INLIERS)
        return SIFTCU_OK;
    siftcu_camera_pose pose = old->pose;
    siftcu_find_pose(resection, &pose);
    revisit->found = resection->inliers >= LEAST_INLIERS && resection->inliers >= LEAST_INLIER_SHARE * resection->count;
    revisit->move = siftcu_move_between(&own->pose, &pose);
    if (revisit->found)
        revisit->move.scale = measure_scale(revisit, own);
    return SIFTCU_OK;
}

void siftcu_merge_revisit(const siftcu_revisit *revisit, siftcu_map *map)
{
    for (int i = 0; i < revisit->resection.count; i++) {
        if (!revisit->resection.pairs[i].is_inlier || !revisit->later[i])
            continue;
        siftcu_map_point *kept = siftcu_map_point_of(map, revisit->earlier[i]->track),
                         *dropped = siftcu_map_point_of(map, revisit->later[i]->track);
        if (kept != dropped)
            siftcu_map_merge_points(map, kept, dropped);
    }
}
