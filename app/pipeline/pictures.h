/* The features of each input's first frame, for the commands that work on single pictures. */
#ifndef APP_PIPELINE_PICTURES_H
#define APP_PIPELINE_PICTURES_H

#include "app/pipeline/masks.h"

typedef struct pictures {
    job work;
    masks masks;                                   /* of two inputs, a folder has one for each */
    const video_frame *frames[OPTIONS_MAX_INPUTS]; /* ready for display if --picture was given */
    siftcu_extractor *extractors[OPTIONS_MAX_INPUTS];
    const siftcu_features *features[OPTIONS_MAX_INPUTS]; /* in host memory */
} pictures;

/* For a still image, where speed matters less than in video. */
siftcu_upscale pictures_choose_upscale(siftcu_upscale wanted);

/* Close the set whether or not this succeeds. */
bool pictures_extract(pictures *set, const options *opts);

/* Returns the exit status. */
int pictures_close(pictures *set);

#endif
