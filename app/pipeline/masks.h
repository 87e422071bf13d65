/* The masks of --mask, in the back end's device memory: one for all frames, or one for each. A failure is the job's. */
#ifndef APP_PIPELINE_MASKS_H
#define APP_PIPELINE_MASKS_H

#include "app/pipeline/job.h"

typedef struct masked_frame {
    int64_t index;
    double time;
    siftcu_image image; /* with its mask, if there are masks */
} masked_frame;

typedef struct masks {
    job *work;
    video_source *source; /* NULL without --mask, and once a fixed mask is read */
    int64_t next_index, loaded;
    siftcu_image *slots;
    int slot_count;
} masks;

/* A mask holds until `held` more have been attached. Close the set, before its job, whether or not this succeeds. */
bool masks_open(masks *set, job *work, int held);
void masks_close(masks *set);

/* Lowers `held`, and frees what that leaves over. A mask for each frame no longer holds after it. */
void masks_limit(masks *set, int held);

/* Gives the image the mask of the frame with this index, unless there are no masks. A signal may make it give false
 * with no failure. */
bool masks_attach(masks *set, int64_t index, siftcu_image *image);

#endif
