/* The CPU's fitter. */
#ifndef SIFTCU_CPU_FIT_H
#define SIFTCU_CPU_FIT_H

#include "core/backend.h"

siftcu_status siftcu_cpu_fit(siftcu_context *context, const siftcu_fit_job *job, siftcu_error *err);

#endif
