#ifndef APP_CONTEXT_H
#define APP_CONTEXT_H

#include "app/options.h"

/* Creates the context that the options ask for, and says why if `auto` took the CPU. Reports a failure and gives
 * NULL. */
siftcu_context *context_open(const options *opts);

#endif
