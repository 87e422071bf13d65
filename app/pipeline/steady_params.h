/* The options that concern a stabiliser, as the library takes them. */
#ifndef APP_PIPELINE_STEADY_PARAMS_H
#define APP_PIPELINE_STEADY_PARAMS_H

#include "app/cli/options.h"

/* For the tracker that feeds it. */
options steady_options(const options *opts);

siftcu_stabiliser_params steady_params_choose(const options *opts, const video_frame *first, bool live);

#endif
