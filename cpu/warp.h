/* The back end's warper. */
#ifndef SIFTCU_CPU_WARP_H
#define SIFTCU_CPU_WARP_H

#include "core/backend.h"

siftcu_status siftcu_cpu_warp(siftcu_context *context, siftcu_warp_queue *queue, const siftcu_warp_job *jobs, int count,
                              void *stream, siftcu_error *err);

#endif
