/* Brings a snapshot's picture to the host as a video encoder wants it, without waiting for the GPU. That is NV12 in
 * BT.709's limited range: the rows of luma from the top, then half as many of Cb and Cr in turn. */
#ifndef RENDER_READBACK_H
#define RENDER_READBACK_H

#include "render/snapshot.h"

/* What nv12.frag writes, each with a texel for a block of pixels. */
typedef enum readback_part { READBACK_UPPER_LUMA, READBACK_LOWER_LUMA, READBACK_CHROMA, READBACK_PARTS } readback_part;

typedef struct readback {
    const snapshot *shot;
    int stride; /* bytes from a row to the next, in both planes */
    program converter;
    GLuint framebuffer, parts[READBACK_PARTS];
} readback;

/* Holds one picture. Start from zeros. */
typedef struct readback_buffer {
    GLuint name;
    const uint8_t *pixels; /* any thread may read them, from when the buffer is finished until it is started again */
} readback_buffer;

/* The snapshot's sides must be even. Call the uninit even after a failure. */
bool readback_init(readback *out, const snapshot *shot, siftcu_error *err);
void readback_uninit(const readback *reader);

/* Queues the conversion and the transfer of what the snapshot has drawn. It may draw again at once. */
bool readback_start(const readback *reader, readback_buffer *buffer, siftcu_error *err);

/* Waits for the pixels. */
bool readback_finish(const readback *reader, readback_buffer *buffer, siftcu_error *err);

void readback_buffer_free(const readback_buffer *buffer);

#endif
