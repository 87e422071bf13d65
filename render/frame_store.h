/* OpenGL's copy of a frame. Picture and points change together, so an overlay always lies on its own frame. */
#ifndef RENDER_FRAME_STORE_H
#define RENDER_FRAME_STORE_H

#include <epoxy/gl.h>

#include "render/frame.h"

typedef struct frame_store {
    GLuint textures[RENDER_PLANES];
    struct {
        int width, height;
    } sizes[RENDER_PLANES];
    render_coding coding;

    GLuint points; /* a buffer of siftcu_track_point */
    int point_count, point_capacity;

    int device;              /* the CUDA device that frames are on; -1 for host memory */
    struct interop *interop; /* NULL while frames are uploaded */
    siftcu_error reason_for_upload;
    uint8_t *staging; /* where a device's frame stops on its way to be uploaded */
} frame_store;

void frame_store_init(frame_store *store, int device);
void frame_store_uninit(frame_store *store);

/* Has finished with the frame when it returns. */
bool frame_store_load(frame_store *store, const render_frame *frame, siftcu_error *err);

#endif
