/* The command line, checked and converted. */
#ifndef APP_OPTIONS_H
#define APP_OPTIONS_H

#include "render/view.h"
#include "video/source.h"

#define OPTIONS_MAX_INPUTS 2
#define OPTIONS_COLMAP_FEATURES 8192

typedef struct options {
    const char *inputs[OPTIONS_MAX_INPUTS]; /* inputs[0] is "demo" where a command's INPUT was left out */
    const char *output;                     /* -o or --screenshot; "-" is standard output */
    const char *tracks, *motion, *corners, *features, *recording, *picture; /* the recording is --video */
    const char *mask, *target;
    siftcu_model model;
    render_view view;
    siftcu_context_params context;
    siftcu_extractor_params extraction;
    video_options video;
    float ratio;
    float focal;     /* in pixels; 0 if not given */
    int max_views;   /* --max-frames; 0 for no limit */
    int64_t frames;  /* 0 for no limit */
    bool no_command; /* plain `siftcu` */
    bool max_features_given;
    bool loop;
    bool list;
    bool json;
    bool overwrite;
    bool quiet;
} options;

#endif
