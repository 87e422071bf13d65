/* The threads of a context or a solver. An item's result never depends on its task or thread, so neither does the
 * output. */
#ifndef SIFTCU_CORE_POOL_H
#define SIFTCU_CORE_POOL_H

#include "core/error.h"

typedef struct siftcu_pool siftcu_pool;

/* Items first to end - 1 of a job. No two tasks of a job that run at once have the same `thread`. */
typedef struct siftcu_task {
    int first, end;
    int thread; /* below the pool's size */
} siftcu_task;

typedef void siftcu_work(const void *job, siftcu_task task);

/* Those that the process may use. */
int siftcu_count_cores(void);

/* The calling thread counts as one of `size`. Sets *out as soon as there is something to destroy. */
siftcu_status siftcu_pool_create(siftcu_pool **out, int size, siftcu_error *err);
void siftcu_pool_destroy(siftcu_pool *pool);
int siftcu_pool_size(const siftcu_pool *pool);

/* Works through `items` in tasks of `grain`, and returns when all are done. Callers on several threads take turns. */
void siftcu_pool_run(siftcu_pool *pool, siftcu_work *work, const void *job, int items, int grain);

/* The same, an item at a time, for work that may fail. After a failure, the items that have not begun are left out. */
typedef siftcu_status siftcu_fallible_work(const void *job, int item, int thread, siftcu_error *err);
siftcu_status siftcu_pool_try(siftcu_pool *pool, siftcu_fallible_work *work, const void *job, int items,
                              siftcu_error *err);

#endif
