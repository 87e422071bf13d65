#ifndef VIDEO_ERROR_H
#define VIDEO_ERROR_H

#include "siftcu.h"

#include <stdio.h>

/* Words a failure as printf does, and gives false for the caller to return. */
#define VIDEO_FAIL(err, ...) (snprintf((err)->message, sizeof(err)->message, __VA_ARGS__), false)

#endif
