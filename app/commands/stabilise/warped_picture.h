/* A frame's native picture on its way through a mesh into host memory. Start from zeros. */
#ifndef APP_COMMANDS_STABILISE_WARPED_PICTURE_H
#define APP_COMMANDS_STABILISE_WARPED_PICTURE_H

#include "video/frame.h"

#define WARPED_PICTURE_FIELDS 2

typedef struct warped_picture {
    siftcu_warper *warpers[WARPED_PICTURE_FIELDS];
    void *pixels;
    size_t capacity;
    video_native result;
} warped_picture;

/* The frame must last until the wait has returned. */
bool warped_picture_start(warped_picture *picture, siftcu_context *context, const video_frame *frame,
                          const siftcu_mesh *mesh, siftcu_error *err);
bool warped_picture_wait(warped_picture *picture, siftcu_error *err);

void warped_picture_free(warped_picture *picture, siftcu_context *context);

/* That the result takes. */
size_t warped_picture_bytes(const video_native *native);

#endif
