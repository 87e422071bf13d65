/* The images that go into a database, with their cameras and features. Failures are reported. */
#ifndef APP_COLMAP_VIEWS_H
#define APP_COLMAP_VIEWS_H

#include "app/options.h"
#include "video/orientation.h"

/* Views whose cameras are equal share a calibration. */
typedef struct view_camera {
    int width, height;
    double focal;        /* in pixel heights; 0 if unknown */
    double pixel_aspect; /* a pixel's width over its height */
    char model[128];     /* its maker, name and zoom, if known */
} view_camera;

/* A row of COLMAP's keypoints: in the image as its file stores it, with the top-left pixel's centre at (0.5, 0.5). */
typedef struct view_point {
    float x, y, scale, angle;
} view_point;

typedef struct view {
    char *name; /* of its file */
    view_camera camera;
    int count;
    view_point *points;
    uint8_t *descriptors;
} view;

/* Start from {.opts = opts}. A view takes 144 bytes of memory for each feature. */
typedef struct view_list {
    const options *opts;
    view *views;
    int count, capacity;
    int offered, halvings; /* of the views offered, one in 2^halvings is kept */
    siftcu_extractor *extractor;
    siftcu_upscale upscale; /* the extractor's */
} view_list;

typedef struct view_source {
    const char *name;
    view_camera camera;
    siftcu_image image;            /* upright */
    video_orientation orientation; /* how the file stores it */
    siftcu_upscale upscale;
} view_source;

/* Whether to add the next view. So that --max-frames bounds the work, ever fewer are taken once there are plenty. */
bool view_list_wants_next(view_list *list);

bool view_list_add(view_list *list, siftcu_context *context, const view_source *source);

/* Thins the views evenly to --max-frames. Call it before the context is destroyed. */
void view_list_finish(view_list *list);

void view_list_free(view_list *list);

#endif
