/* The images that go into a database, with their cameras and features. Failures are reported. */
#ifndef APP_COMMANDS_COLMAP_VIEWS_H
#define APP_COMMANDS_COLMAP_VIEWS_H

#include "app/cli/options.h"
#include "app/pipeline/spill_file.h"
#include "video/pixels/orientation.h"

typedef struct view_camera {
    int width, height;
    double focal;            /* in pixel heights; 0 if unknown */
    double pixel_aspect;     /* a pixel's width over its height */
    char model[128];         /* its maker, name and zoom, if known */
    double fitted_focal;     /* what the matches make it; 0 if they leave it open */
    double shift_x, shift_y; /* of the principal point from the picture's centre */
    bool needs_k2;           /* one radial term cannot describe its distortion */
} view_camera;

/* In pixel heights. */
double view_longer_side(const view_camera *camera);

typedef struct colmap_view {
    char *name; /* of its file */
    view_camera camera;
    int count;
    off_t offset; /* in the spill file, of its points and then its descriptors */

    int owner;         /* the first view with its camera; only that one's `camera` is calibrated */
    int samples;       /* of an owner: how many pairs were kept for that, */
    off_t last_sample; /* and where the last one is */
    int misfits;       /* its pairs that the shared lens fails to explain, less those that it explains */
} colmap_view;

/* Start from {.opts = opts}, and open the spill file. */
typedef struct view_list {
    const options *opts;
    spill_file spill;
    colmap_view *views;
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
