/* The command line, checked and converted. */
#ifndef APP_CLI_OPTIONS_H
#define APP_CLI_OPTIONS_H

#include "render/view.h"
#include "video/encode/encoder.h"

#define OPTIONS_MAX_INPUTS 2
#define OPTIONS_COLMAP_FEATURES 8192
#define OPTIONS_LARGEST_MIN_LENGTH 1000 /* at least so many frames wait in memory, at 0.2 MB each by default */

/* A --region or a --target. */
typedef struct surface_choice {
    int64_t id;
    const char *target; /* the picture's name; NULL for a region, which has the rest */
    int64_t frame;
    float corners[8];
} surface_choice;

typedef struct surface_choices {
    int count;
    surface_choice items[SIFTCU_MAX_SURFACES]; /* by id */
} surface_choices;

typedef struct options {
    const char *inputs[OPTIONS_MAX_INPUTS]; /* inputs[0] is "demo" where a command's INPUT was left out */
    const char *output, *tracks, *motion, *corners, *path;   /* "-" is standard output */
    const char *features, *screenshot, *picture, *recording; /* the last is --video */
    const char *mask, *points, *camera;
    surface_choices surfaces; /* numbered from 0, in the order given */
    siftcu_model model;
    render_view view;
    siftcu_context_params context;
    siftcu_extractor_params extraction;
    video_options video;
    video_encoding encoding;
    siftcu_stabiliser_params steadying;
    float ratio;
    float focal;     /* in pixels; 0 if not given */
    int max_views;   /* --max-frames; 0 for no limit */
    int images;      /* INT_MAX for all; 0 if not given */
    int frames;      /* 0 for no limit */
    int min_length;  /* of a track that is written, in rows */
    bool no_command; /* plain `siftcu` */
    bool max_features_given, contrast_given, look_ahead_given;
    bool loop, list, json, poses, overwrite, quiet, help, version;
} options;

#endif
