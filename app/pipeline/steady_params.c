#include "app/pipeline/steady_params.h"

#include <math.h>

#define LIVE_LOOK_AHEAD 0.3 /* seconds: a delay that someone who watches can bear */

options steady_options(const options *opts)
{
    options suited = *opts;
    if (!opts->max_features_given)
        suited.extraction.max_features = SIFTCU_STEADY_POINTS;
    if (!opts->contrast_given)
        suited.extraction.contrast = SIFTCU_STEADY_CONTRAST;
    if (opts->extraction.upscale == SIFTCU_UPSCALE_AUTO) /* the finest features double the work, and steady no better */
        suited.extraction.upscale = SIFTCU_UPSCALE_OFF;
    return suited;
}

siftcu_stabiliser_params steady_params_choose(const options *opts, const video_frame *first, bool live)
{
    siftcu_stabiliser_params params = opts->steadying;
    params.pixel_aspect = first->pixel_aspect;
    if (live && !opts->look_ahead_given)
        params.look_ahead = fmin(params.look_ahead, LIVE_LOOK_AHEAD);
    return params;
}
