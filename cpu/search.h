/* Exact nearest neighbours: the search_ entries of the back-end table. */
#ifndef SIFTCU_CPU_SEARCH_H
#define SIFTCU_CPU_SEARCH_H

#include "core/backend.h"

siftcu_status siftcu_cpu_search_create(siftcu_search **out, siftcu_context *context,
                                       const siftcu_matcher_params *params, int capacity, siftcu_error *err);
void siftcu_cpu_search_destroy(siftcu_search *search);
siftcu_status siftcu_cpu_search_run(siftcu_search *search, const siftcu_features *queries,
                                    const siftcu_features *candidates, siftcu_match *matches, siftcu_error *err);

/* The memory that a search holds. */
size_t siftcu_cpu_search_bytes(const siftcu_search *search);

#endif
