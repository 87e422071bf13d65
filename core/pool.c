#include "core/pool.h"

#include "core/heap.h"
#include "core/maths.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct batch {
    siftcu_work *work;
    const void *job;
    int items, grain;
    atomic_int next_item;
    int joined, working; /* threads, apart from the caller */
} batch;

struct siftcu_pool {
    int size, started;
    pid_t process;               /* a forked child has none of the threads */
    pthread_mutex_t caller_lock; /* held by the caller whose batch is running */
    pthread_mutex_t lock;        /* guards what follows, and the batch's counts of threads */
    pthread_cond_t posted, finished;
    batch *open; /* or NULL */
    bool stopping;
    pthread_t threads[];
};

static void drain(batch *tasks, int thread)
{
    for (int first; (first = atomic_fetch_add(&tasks->next_item, tasks->grain)) < tasks->items;)
        tasks->work(tasks->job, (siftcu_task){first, siftcu_min(first + tasks->grain, tasks->items), thread});
}

/* Called with the lock held. Whoever runs out of tasks closes the batch, so no thread joins it twice. */
static void join_batch(siftcu_pool *pool, batch *tasks)
{
    const int thread = ++tasks->joined;
    tasks->working++;
    pthread_mutex_unlock(&pool->lock);
    drain(tasks, thread);
    pthread_mutex_lock(&pool->lock);
    pool->open = NULL;
    if (!--tasks->working)
        pthread_cond_signal(&pool->finished);
}

static void *serve(void *argument)
{
    siftcu_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (pool->open)
            join_batch(pool, pool->open);
        else
            pthread_cond_wait(&pool->posted, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

int siftcu_count_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? 1 : CPU_COUNT(&cores);
}

siftcu_status siftcu_pool_create(siftcu_pool **out, int size, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_calloc(out, 1, sizeof **out + size * sizeof(pthread_t), err));
    siftcu_pool *pool = *out;
    pool->size = size;
    pool->process = getpid();
    pthread_mutex_init(&pool->caller_lock, NULL);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->posted, NULL);
    pthread_cond_init(&pool->finished, NULL);
    for (; pool->started < size - 1; pool->started++)
        if (pthread_create(&pool->threads[pool->started], NULL, serve, pool))
            return SIFTCU_FAIL(err, SIFTCU_ERROR_MEMORY, "cannot start %d threads", size);
    return SIFTCU_OK;
}

static void stop_threads(siftcu_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->posted);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->started; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->finished);
    pthread_cond_destroy(&pool->posted);
    pthread_mutex_destroy(&pool->lock);
    pthread_mutex_destroy(&pool->caller_lock);
}

void siftcu_pool_destroy(siftcu_pool *pool)
{
    if (pool && pool->process == getpid())
        stop_threads(pool);
    free(pool);
}

int siftcu_pool_size(const siftcu_pool *pool)
{
    return pool->size;
}

static void post_batch(siftcu_pool *pool, batch *tasks)
{
    pthread_mutex_lock(&pool->lock);
    pool->open = tasks;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->posted);
}

/* Waits only for the threads that joined, not for any that are slow to wake. */
static void finish_batch(siftcu_pool *pool, const batch *tasks)
{
    pthread_mutex_lock(&pool->lock);
    pool->open = NULL;
    while (tasks->working)
        pthread_cond_wait(&pool->finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void siftcu_pool_run(siftcu_pool *pool, siftcu_work *work, const void *job, int items, int grain)
{
    batch tasks = {.work = work, .job = job, .items = items, .grain = grain};
    if (pool->size == 1 || items <= grain || pool->process != getpid()) {
        drain(&tasks, 0);
        return;
    }
    pthread_mutex_lock(&pool->caller_lock);
    post_batch(pool, &tasks);
    drain(&tasks, 0);
    finish_batch(pool, &tasks);
    pthread_mutex_unlock(&pool->caller_lock);
}

typedef struct attempt {
    siftcu_fallible_work *work;
    const void *job;
    _Atomic siftcu_status *status; /* of the first to fail, */
    siftcu_error *err;             /* who alone writes this */
} attempt;

static void try_item(const void *argument, siftcu_task task)
{
    const attempt *all = argument;
    siftcu_status so_far = atomic_load(all->status);
    if (so_far != SIFTCU_OK)
        return;
    siftcu_error err;
    const siftcu_status status = all->work(all->job, task.first, task.thread, &err);
    if (status != SIFTCU_OK && atomic_compare_exchange_strong(all->status, &so_far, status) && all->err)
        *all->err = err;
}

siftcu_status siftcu_pool_try(siftcu_pool *pool, siftcu_fallible_work *work, const void *job, int items,
                              siftcu_error *err)
{
    _Atomic siftcu_status status = SIFTCU_OK;
    siftcu_pool_run(pool, try_item, &(attempt){work, job, &status, err}, items, 1);
    return status;
}
