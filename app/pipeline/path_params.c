#include "app/pipeline/path_params.h"

#include "app/cli/report.h"
#include "app/pipeline/camera_file.h"

#include <math.h>

/* Of the picture's shorter side. Even a fisheye whose circle of 220 degrees fits inside has a longer one. */
#define LEAST_FOCAL 0.25

options path_options(const options *opts)
{
    options suited = *opts;
    if (!opts->max_features_given)
        suited.extraction.max_features = SIFTCU_PATH_POINTS;
    return suited;
}

bool path_check_focal(const options *opts, const video_frame *first)
{
    const double side = fmin(first->width * first->pixel_aspect, first->height);
    if (opts->focal > 0 && opts->focal < LEAST_FOCAL * side)
        return report_error("--focal %g is too short for any lens at %dx%d; it is in pixels, not millimetres",
                            opts->focal, first->width, first->height);
    return true;
}

bool path_params_choose(siftcu_path_params *params, siftcu_lens *lens, const options *opts, const video_frame *first)
{
    *params = (siftcu_path_params)SIFTCU_PATH_DEFAULTS;
    params->pixel_aspect = first->pixel_aspect;
    params->focal = opts->focal;
    if (!opts->camera)
        return path_check_focal(opts, first);
    params->lens = lens;
    return camera_file_read(lens, opts->camera) &&
           camera_file_check_size(lens, opts->camera, (siftcu_size){first->width, first->height});
}

bool path_create_odometer(siftcu_odometer **out, siftcu_context *context, const options *opts, const video_frame *first)
{
    siftcu_path_params params;
    siftcu_lens lens;
    siftcu_error err;
    if (!path_params_choose(&params, &lens, opts, first))
        return false;
    if (siftcu_odometer_create(out, context, &params, &err) != SIFTCU_OK)
        return report_error("%s", err.message);
    return true;
}
