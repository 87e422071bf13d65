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

/* The plainest model that holds the lens exactly. One that `is_refined` has a term of distortion at least. */
colmap_camera colmap_camera_of(const siftcu_lens *lens, bool is_refined);

#endif
