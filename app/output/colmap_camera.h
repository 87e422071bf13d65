/* A lens as one of COLMAP's camera models, whose top-left pixel has its centre at (0.5, 0.5). */
#ifndef APP_OUTPUT_COLMAP_CAMERA_H
#define APP_OUTPUT_COLMAP_CAMERA_H

#include "siftcu.h"

typedef struct colmap_camera {
    int model;        /* COLMAP's number for it, */
    const char *name; /* and its name */
    int count;
    double parameters[4 + SIFTCU_DISTORTION_TERMS];
} colmap_camera;

/* The plainest model that holds the lens exactly. `least_terms` of distortion, up to 4, leave COLMAP some to refine. */
colmap_camera colmap_camera_of(const siftcu_lens *lens, int least_terms);

#endif
