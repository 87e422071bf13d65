/* A calibration file of OpenCV's or of ROS's, in YAML. */
#ifndef APP_PIPELINE_CAMERA_FILE_H
#define APP_PIPELINE_CAMERA_FILE_H

#include "siftcu.h"

/* The lens's picture is 0 by 0 if the file gives no size. A failure is reported. */
bool camera_file_read(siftcu_lens *lens, const char *name);

/* Fails, and says so, unless that file's lens is for pictures of this size. One that had no size then has it. */
bool camera_file_check_size(siftcu_lens *lens, const char *name, siftcu_size picture);

#endif
