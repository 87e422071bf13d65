/* What the options and the input say of the camera, for a solver or an odometer. */
#ifndef APP_PIPELINE_PATH_PARAMS_H
#define APP_PIPELINE_PATH_PARAMS_H

#include "app/cli/options.h"

/* The options, with the number of features that suits a path unless --max-features was given. */
options path_options(const options *opts);

/* Fails, and says so, if --focal is too short to be in pixels of this frame. */
bool path_check_focal(const options *opts, const video_frame *first);

/* From --camera, which must suit the first frame's size, or else from --focal and that frame's pixels. The params may
 * point to `lens`. A failure is reported. */
bool path_params_choose(siftcu_path_params *params, siftcu_lens *lens, const options *opts, const video_frame *first);

/* With those params. A failure is reported. */
bool path_create_odometer(siftcu_odometer **out, siftcu_context *context, const options *opts,
                          const video_frame *first);

#endif
