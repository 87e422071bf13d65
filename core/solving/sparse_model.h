/* Some frames of a shot, as a reconstruction of their own. */
#ifndef SIFTCU_CORE_SOLVING_SPARSE_MODEL_H
#define SIFTCU_CORE_SOLVING_SPARSE_MODEL_H

#include "core/solving/shot.h"

/* Start from zeros. */
typedef struct siftcu_model_store {
    siftcu_sparse_model model;
    siftcu_buffer views, points, observations;
} siftcu_model_store;

/* It replaces the map's keyframes, and leaves the points where they are. */
siftcu_status siftcu_make_sparse_model(siftcu_model_store *store, int views, const siftcu_solved_shot *solved,
                                       const siftcu_footage *footage, siftcu_map *map, const siftcu_intake *intake,
                                       siftcu_error *err);

void siftcu_model_store_uninit(siftcu_model_store *store);

#endif
