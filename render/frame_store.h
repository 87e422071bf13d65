/* OpenGL's copy of a frame. Picture and points change together, so an overlay always lies on its own frame. */
#ifndef RENDER_FRAME_STORE_H
#define RENDER_FRAME_STORE_H

#include "render/frame.h"
#include "render/program.h"

typedef struct frame_store {
    render_frame frame; /* as it was loaded: nothing that it points to may be read */
    GLuint textures[RENDER_PLANES];
    texel_buffer points;
    int point_capacity;

    int device;              /* the CUDA device that frames are on; -1 for host memory */
    struct interop *interop; /* NULL while frames are uploaded */
    siftcu_error reason_for_upload;
    uint8_t *staging; /* where a device's frame stops on its way to be uploaded */
} frame_store;

void frame_store_init(frame_store *store, int device);
void frame_store_uninit(frame_store *store);

/* Has finished with the frame when it returns. */
bool frame_store_load(frame_store *store, const render_frame *frame, siftcu_error *err);

/* Reads back the point nearest to a place in the frame, of those old enough. False if none is within `reach` pixels. */
bool frame_store_find_point(const frame_store *store, vec2 place, double reach, int least_age,
                            siftcu_track_point *nearest);

/* The nearest position in the picture, which reaches half a pixel past its outermost centres. */
vec2 frame_store_clamp(const frame_store *store, vec2 position);

static inline int frame_store_width(const frame_store *store)
{
    return store->frame.planes[RENDER_LUMA].width;
}

static inline int frame_store_height(const frame_store *store)
{
    return store->frame.planes[RENDER_LUMA].height;
}

#endif
