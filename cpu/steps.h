/* Running the steps that both back ends share: see core/parallel.h. */
#ifndef SIFTCU_CPU_STEPS_H
#define SIFTCU_CPU_STEPS_H

#include "core/backend.h"
#include "core/pool.h"

void siftcu_cpu_run_steps(siftcu_pool *pool, siftcu_step_list list, const void *job);

#endif
