/* Recognising the place of an earlier keyframe in a later one, and making one point of each that both see. */
#ifndef SIFTCU_CORE_SOLVING_REVISIT_H
#define SIFTCU_CORE_SOLVING_REVISIT_H

#include "core/solving/resection.h"
#include "core/solving/similarity.h"

/* Some keyframes, to be voted for. Start from {.context}. */
typedef struct siftcu_place_list {
    siftcu_context *context;
    siftcu_places *places;
    siftcu_matcher *matcher;
    int count;
    siftcu_buffer views, votes;
} siftcu_place_list;

void siftcu_place_list_uninit(siftcu_place_list *list);

/* Views are added in order. One that is not described is passed over. */
siftcu_status siftcu_list_place(siftcu_place_list *list, const siftcu_map *map, int view, siftcu_error *err);

/* The tracks that both have. */
int siftcu_count_shared(const siftcu_view *first, const siftcu_view *second);

/* The views before `end` that look most like this one, or negative. */
enum { SIFTCU_LIKELY_PLACES = 2 };
siftcu_status siftcu_find_places(siftcu_place_list *list, const siftcu_map *map, int view, int end,
                                 int likely[SIFTCU_LIKELY_PLACES], siftcu_error *err);

typedef struct siftcu_revisit {
    bool found;
    siftcu_resection resection; /* of the later view, in the earlier one's world */
    siftcu_map_point *earlier[SIFTCU_MAX_CORRESPONDENCES], *later[SIFTCU_MAX_CORRESPONDENCES];
    siftcu_similarity_3d move; /* that would take the later view there */
    bool has_scale;            /* that move, from known depths. If not, it goes by the usual ones */
} siftcu_revisit;

/* Matches two keyframes, and poses the later by the earlier's points. */
siftcu_status siftcu_verify_revisit(siftcu_revisit *revisit, siftcu_place_list *list, const siftcu_map *map,
                                    const siftcu_world *earlier_world, int earlier, int later, siftcu_error *err);

/* Once both views are in one world. */
void siftcu_merge_revisit(const siftcu_revisit *revisit, siftcu_map *map);

#endif
