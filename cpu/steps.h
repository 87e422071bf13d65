/* Running the steps that both back ends share: see core/parallel.h. */
#ifndef SIFTCU_CPU_STEPS_H
#define SIFTCU_CPU_STEPS_H

#include "core/backend.h"

siftcu_status siftcu_cpu_fit(siftcu_context *context, const siftcu_fit_job *job, siftcu_error *err);

siftcu_status siftcu_cpu_chain_open(siftcu_chain *chain, siftcu_error *err);
void siftcu_cpu_chain_close(siftcu_chain *chain);
siftcu_status siftcu_cpu_take_turn(siftcu_chain *chain, const siftcu_tracking_job *job, siftcu_error *err);

#endif
