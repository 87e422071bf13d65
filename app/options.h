/* The command line, checked and converted. */
#ifndef APP_OPTIONS_H
#define APP_OPTIONS_H

#include "video/source.h"

#define OPTIONS_MAX_INPUTS 2

typedef struct options {
    const char *inputs[OPTIONS_MAX_INPUTS]; /* inputs[0] is "demo" where a command's INPUT was left out */
    const char *output;                     /* -o or --screenshot; "-" is standard output */
    const char *tracks, *motion, *corners, *features;
    const char *mask, *target;
    siftcu_model model;
    siftcu_context_params context;
    siftcu_extractor_params extraction;
    video_options video;
    float ratio;
    int64_t frames;  /* 0 for no limit */
    bool no_command; /* plain `siftcu` */
    bool loop;
    bool list;
    bool json;
    bool quiet;
} options;

#endif
