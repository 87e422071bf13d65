/* The CPU's side of core/stage_queue.h, which does the work as it is queued. */
#ifndef SIFTCU_CPU_STAGE_QUEUE_H
#define SIFTCU_CPU_STAGE_QUEUE_H

#include "core/stage_queue.h"
#include "cpu/pyramid.h"
#include "cpu/timer.h"

/* For the frame that has this pyramid. */
void siftcu_cpu_run_consumer(siftcu_consumer consumer, siftcu_pool *pool, const siftcu_pyramid *pyramid,
                             siftcu_cpu_timer *timer);

#endif
