/* A camera's path in the format of the TUM benchmark. */
#ifndef APP_COMMANDS_TRACK_TUM_H
#define APP_COMMANDS_TRACK_TUM_H

#include "app/output/output.h"

/* Gives false if the output has failed. */
bool tum_write_pose(output *out, double time, const siftcu_camera_pose *pose);

#endif
