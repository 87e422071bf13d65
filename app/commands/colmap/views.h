/* The images that go into a database, with their cameras and features. Failures are reported. */
#ifndef APP_COMMANDS_COLMAP_VIEWS_H
#define APP_COMMANDS_COLMAP_VIEWS_H

#include "app/cli/options.h"
#include "app/pipeline/spill_file.h"
#include "video/pixels/orientation.h"

#define VIEW_PIXEL_CENTRE 0.5f /* of the top-left pixel, in the views' points and so in what is fitted to them */

/* What is known of a camera beforehand. */
typedef struct view_camera {
    int width, height;
    double focal;        /* in pixel heights; 0 if unknown */
    double pixel_aspect; /* a pixel's width over its height */
    char model[128];     /* its maker, name and zoom, if known */
} view_camera;

/* Where a photograph was taken, in WGS 84. */
typedef struct view_place {
    bool is_known;
    double latitude, longitude; /* degrees north and east */
    double altitude;            /* metres above the sea */
} view_place;

/* With no distortion, and COLMAP's default focal length if none is known. */
siftcu_lens view_guess_lens(const view_camera *camera);

typedef struct colmap_view {
    char *name;    /* of its file */
    int64_t frame; /* of a video, as its solver counts them */
    double along;  /* how far into the input, by the measure over which views are spread evenly */
    view_camera camera;
    view_place place;
    siftcu_lens lens; /* for the mapper to start from */
    bool needs_k2;    /* one radial term cannot describe its distortion */
    int count;
    off_t offset; /* in the spill file, of its points and then its descriptors */

    int owner;         /* the first view with its camera; only that one's `lens` counts */
    int samples;       /* of an owner: how many pairs were kept for that, */
    off_t last_sample; /* and where the last one is */
    int misfits;       /* its pairs that the shared lens fails to explain, less those that it explains */
} colmap_view;

/* Start from {.opts = opts}, and open the spill file. */
typedef struct view_list {
    const options *opts;
    siftcu_lens given; /* by --camera */
    spill_file spill;
    colmap_view *views;
    int count, capacity;
    double least_gap;    /* from one view to the next that is added */
    bool lacks_parallax; /* by a video's path */
    siftcu_extractor *extractor;
    siftcu_upscale upscale; /* the extractor's */
} view_list;

typedef struct view_source {
    const char *name;
    int64_t frame;
    double along;
    view_camera camera;
    view_place place;
    siftcu_image image;            /* upright */
    video_orientation orientation; /* how the file stores it */
    siftcu_upscale upscale;
} view_source;

/* Whether to add the next view. So that a limit on them bounds the work, ever fewer are taken once there are plenty. */
bool view_list_wants_next(view_list *list, double along);

bool view_list_add(view_list *list, siftcu_context *context, const view_source *source);

/* Thins the views evenly to --images or --max-frames. Call it before the context is destroyed. */
void view_list_finish(view_list *list);

void view_list_free(view_list *list);

#endif
