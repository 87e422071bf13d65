/* An input's first frames, held in pinned and in device memory so that no decoding disturbs a measurement. */
#ifndef APP_COMMANDS_BENCH_CLIP_H
#define APP_COMMANDS_BENCH_CLIP_H

#include "app/pipeline/masks.h"

#define BENCH_MAX_FRAMES 256

typedef struct bench_clip {
    int count;
    masks masks;
    siftcu_image images[2][BENCH_MAX_FRAMES]; /* by siftcu_memory */
} bench_clip;

/* Reads from the job's host-only source, up to any change of size or format. Free the clip whether or not this
 * succeeds. */
bool bench_clip_load(bench_clip *clip, job *work);
void bench_clip_free(bench_clip *clip, const job *work);

/* The clip played forwards and backwards without end, so that consecutive steps are always neighbouring frames. */
const siftcu_image *bench_clip_image(const bench_clip *clip, siftcu_memory memory, int step);

#endif
