#include "cpu/steps.h"

#include "cpu/parallel.h"

#include "core/all_steps.h"

/* Items differ in cost, so a thread that ends a part early should find another. */
enum { PARTS_PER_THREAD = 8 };

typedef struct wide_step {
    const void *job;
    int parts;
} wide_step;

#define DEFINE_WIDE(step)                                                                                              \
    SIFTCU_CLONED static void step##_part(const void *argument, siftcu_task task)                                      \
    {                                                                                                                  \
        const wide_step *wide = argument;                                                                              \
        for (int index = task.first; index < task.end; index++)                                                        \
            step(wide->job, (siftcu_part){index, wide->parts});                                                        \
    }
#define DEFINE_BLOCK(step)                                                                                             \
    SIFTCU_CLONED static void step##_alone(const void *job)                                                            \
    {                                                                                                                  \
        step(job);                                                                                                     \
    }
#define DEFINE_LIST(name, job_type, steps) steps(DEFINE_WIDE, DEFINE_BLOCK)

SIFTCU_STEP_LISTS(DEFINE_LIST)

static void run_wide(siftcu_pool *pool, siftcu_work *work, const void *job)
{
    const wide_step wide = {job, PARTS_PER_THREAD * siftcu_pool_size(pool)};
    siftcu_pool_run(pool, work, &wide, wide.parts, 1);
}

#define RUN_WIDE(step) run_wide(pool, step##_part, job);
#define RUN_BLOCK(step) step##_alone(job);
#define RUN_LIST(name, job_type, steps)                                                                                \
    case name:                                                                                                         \
        steps(RUN_WIDE, RUN_BLOCK) break;

void siftcu_cpu_run_steps(siftcu_pool *pool, siftcu_step_list list, const void *job)
{
    switch (list) {
        SIFTCU_STEP_LISTS(RUN_LIST)
    }
}
