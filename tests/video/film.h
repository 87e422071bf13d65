/* A short video whose every sample is known. */
#ifndef SIFTCU_TESTS_VIDEO_FILM_H
#define SIFTCU_TESTS_VIDEO_FILM_H

#include "tests/support/picture.h"

enum { FILM_WIDTH = 110, FILM_HEIGHT = 84, FILM_FRAMES = 9, FILM_FPS = 25 };

picture film_frame(int index);

/* The name of a Y4M file, which lasts until the end of the test. It lacks so many bytes at its end. */
const char *film_write(int missing_bytes);

#endif
