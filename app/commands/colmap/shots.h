/* What the camera's path tells of a video's views. Failures are reported. */
#ifndef APP_COMMANDS_COLMAP_SHOTS_H
#define APP_COMMANDS_COLMAP_SHOTS_H

#include "app/commands/colmap/views.h"
#include "app/pipeline/pipeline.h"

/* Start from the first two fields, and destroy the solver at the end. */
typedef struct shot_finder {
    view_list *list;
    siftcu_context *context;
    siftcu_solver *solver;
    int64_t frames;
} shot_finder;

bool shots_add_frame(shot_finder *finder, const pipeline_step *step);

/* Gives each view the lens that was measured for its shot, and finds whether any shot has parallax. */
bool shots_describe_views(const shot_finder *finder);

#endif
