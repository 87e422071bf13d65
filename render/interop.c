#include "render/interop.h"

#include <cuda_gl_interop.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

#include "render/error.h"

enum { MAX_GL_DEVICES = 16 }; /* more than one OpenGL context ever spans */

struct interop {
    cudaGraphicsResource_t resources[1 + RENDER_PLANES]; /* the points, then the planes that are present */
    int count;
};

static bool check(cudaError_t code, const char *action, siftcu_error *err)
{
    if (code == cudaSuccess)
        return true;
    cudaGetLastError(); /* or the library's next launch would take the blame */
    return render_fail(err, "CUDA cannot %s: %s", action, cudaGetErrorString(code));
}

static bool gl_runs_on(int device, siftcu_error *reason)
{
    int devices[MAX_GL_DEVICES];
    unsigned count = 0;
    if (check(cudaGLGetDevices(&count, devices, MAX_GL_DEVICES, cudaGLDeviceListAll), "find OpenGL's GPU", reason))
        for (unsigned i = 0; i < count && i < MAX_GL_DEVICES; i++)
            if (devices[i] == device)
                return true;
    return render_fail(reason, "OpenGL runs on %s, not on CUDA device %d", glGetString(GL_RENDERER), device);
}

static bool register_all(interop *link, const GLuint textures[RENDER_PLANES], GLuint points, siftcu_error *err)
{
    const unsigned flags = cudaGraphicsRegisterFlagsWriteDiscard;
    if (!check(cudaGraphicsGLRegisterBuffer(&link->resources[0], points, flags), "share OpenGL's buffer", err))
        return false;
    link->count = 1;
    for (int i = 0; i < RENDER_PLANES; i++) {
        if (!textures[i])
            continue;
        if (!check(cudaGraphicsGLRegisterImage(&link->resources[link->count], textures[i], GL_TEXTURE_2D, flags),
                   "share OpenGL's texture", err))
            return false;
        link->count++;
    }
    return true;
}

interop *interop_create(int device, const GLuint textures[RENDER_PLANES], GLuint points, siftcu_error *reason)
{
    if (!gl_runs_on(device, reason))
        return NULL;
    interop *link = calloc(1, sizeof *link);
    if (!link) {
        render_fail(reason, "out of memory");
        return NULL;
    }
    if (register_all(link, textures, points, reason))
        return link;
    interop_destroy(link);
    return NULL;
}

void interop_destroy(interop *link)
{
    siftcu_error ignored; /* teardown carries on */
    for (int i = 0; link && i < link->count; i++)
        check(cudaGraphicsUnregisterResource(link->resources[i]), "let go of OpenGL's memory", &ignored);
    free(link);
}

static bool copy_plane(cudaGraphicsResource_t texture, const render_plane *plane, cudaStream_t stream,
                       siftcu_error *err)
{
    cudaArray_t array;
    return check(cudaGraphicsSubResourceGetMappedArray(&array, texture, 0, 0), "reach a texture", err) &&
           check(cudaMemcpy2DToArrayAsync(array, 0, 0, plane->pixels, plane->stride, plane->width, plane->height,
                                          cudaMemcpyDeviceToDevice, stream),
                 "copy the picture", err);
}

static bool copy_points(void *to, const render_frame *frame, siftcu_error *err)
{
    const size_t bytes = frame->tracked.count * sizeof(siftcu_track_point);
    return bytes == 0 || check(cudaMemcpyAsync(to, frame->tracked.points, bytes, cudaMemcpyDefault, frame->stream),
                               "copy the points", err);
}

static bool copy_mapped(const interop *link, const render_frame *frame, siftcu_error *err)
{
    for (int i = 0, next = 1; i < RENDER_PLANES; i++)
        if (frame->planes[i].pixels && !copy_plane(link->resources[next++], &frame->planes[i], frame->stream, err))
            return false;
    void *buffer;
    size_t capacity;
    return check(cudaGraphicsResourceGetMappedPointer(&buffer, &capacity, link->resources[0]), "reach a buffer", err) &&
           copy_points(buffer, frame, err);
}

bool interop_copy(interop *link, const render_frame *frame, siftcu_error *err)
{
    /* Mapping and unmapping put this stream's work in order with OpenGL's. */
    if (!check(cudaGraphicsMapResources(link->count, link->resources, frame->stream), "map OpenGL's memory", err))
        return false;
    const bool copied = copy_mapped(link, frame, err);
    const cudaError_t unmapped = cudaGraphicsUnmapResources(link->count, link->resources, frame->stream);
    /* The tracker reuses the points' memory on streams of its own, which would not wait for this one. */
    return copied && check(unmapped, "unmap OpenGL's memory", err) &&
           check(cudaStreamSynchronize(frame->stream), "copy the frame", err);
}

bool interop_download(const render_frame *frame, void *staging, render_frame *on_host, siftcu_error *err)
{
    *on_host = *frame;
    on_host->tracked.points = staging;
    uint8_t *next = (uint8_t *)staging + frame->tracked.count * sizeof(siftcu_track_point);
    for (int i = 0; i < RENDER_PLANES; i++) {
        const render_plane *plane = &frame->planes[i];
        const size_t row = plane->width;
        if (!plane->pixels)
            continue;
        if (!check(cudaMemcpy2DAsync(next, row, plane->pixels, plane->stride, row, plane->height,
                                     cudaMemcpyDeviceToHost, frame->stream),
                   "download the picture", err))
            return false;
        on_host->planes[i] = (render_plane){next, plane->width, plane->height, plane->width};
        next += row * plane->height;
    }
    return copy_points(staging, frame, err) && check(cudaStreamSynchronize(frame->stream), "download the frame", err);
}
