/* The best candidates of a frame. Keys are unique, so the order in which they arrive makes no difference. */
#ifndef SIFTCU_CPU_SHORTLIST_H
#define SIFTCU_CPU_SHORTLIST_H

#include "core/error.h"
#include "core/sift/localise.h"

#include <pthread.h>

typedef struct siftcu_ranked {
    uint64_t key;
    siftcu_candidate candidate;
} siftcu_ranked;

typedef struct siftcu_shortlist {
    siftcu_ranked *entries; /* twice the capacity, so that selection is seldom needed */
    int capacity, count;
    uint64_t least_key; /* that can still be among the best */
    pthread_mutex_t lock;
} siftcu_shortlist;

siftcu_status siftcu_shortlist_init(siftcu_shortlist *list, int capacity, size_t *total_bytes, siftcu_error *err);
void siftcu_shortlist_uninit(siftcu_shortlist *list);
void siftcu_shortlist_clear(siftcu_shortlist *list);

/* Any number of threads may add at once. */
void siftcu_shortlist_add(siftcu_shortlist *list, const siftcu_ranked *entries, int count);

/* Leaves at most `capacity` entries, the best first. */
void siftcu_shortlist_sort(siftcu_shortlist *list);

#endif
