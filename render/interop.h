/* Brings frames from a CUDA device to OpenGL. Only a build with CUDA has these functions. The OpenGL context and the
 * CUDA device must both be current. */
#ifndef RENDER_INTEROP_H
#define RENDER_INTEROP_H

#include <epoxy/gl.h>

#include "render/frame.h"

typedef struct interop interop;

/* Registers the buffer and the textures that are not 0, whose storage must then stay as it is until the destroy. Gives
 * NULL and the reason if CUDA cannot reach them, as when OpenGL runs on another GPU. */
interop *interop_create(int device, const GLuint textures[RENDER_PLANES], GLuint points, siftcu_error *reason);

/* Accepts NULL. */
void interop_destroy(interop *link);

/* Copies within the device, and returns when the copies are complete. */
bool interop_copy(interop *link, const render_frame *frame, siftcu_error *err);

/* The way round where there is no interop: packs the points and planes into `staging`, as described by *on_host. */
bool interop_download(const render_frame *frame, void *staging, render_frame *on_host, siftcu_error *err);

#endif
