#include "render/frame_store.h"

#include <stdlib.h>

#include "render/error.h"
#include "render/interop.h"

enum { LEAST_POINT_CAPACITY = 4096 };

void frame_store_init(frame_store *store, int device)
{
    *store = (frame_store){.device = device, .reason_for_upload = {"the back end is the CPU"}};
    glGenTextures(RENDER_PLANES, store->textures);
    glGenBuffers(1, &store->points);
}

static void detach_from_device(frame_store *store)
{
#if HAVE_CUDA
    interop_destroy(store->interop);
#endif
    store->interop = NULL;
    free(store->staging);
    store->staging = NULL;
}

void frame_store_uninit(frame_store *store)
{
    detach_from_device(store);
    glDeleteTextures(RENDER_PLANES, store->textures);
    glDeleteBuffers(1, &store->points);
}

static bool fits(const frame_store *store, const render_frame *frame)
{
    for (int i = 0; i < RENDER_PLANES; i++)
        if (store->sizes[i].width != frame->planes[i].width || store->sizes[i].height != frame->planes[i].height)
            return false;
    return frame->point_count <= store->point_capacity;
}

static bool make_room(frame_store *store, const render_frame *frame, siftcu_error *err)
{
    GLint largest;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
    if (frame->planes[0].width > largest || frame->planes[0].height > largest)
        return render_fail(err, "cannot show a %dx%d picture: OpenGL's limit here is %d pixels a side",
                           frame->planes[0].width, frame->planes[0].height, largest);

    detach_from_device(store);
    for (int i = 0; i < RENDER_PLANES; i++) {
        const int width = store->sizes[i].width = frame->planes[i].width;
        const int height = store->sizes[i].height = frame->planes[i].height;
        glBindTexture(GL_TEXTURE_2D, store->textures[i]);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, width, height, 0, GL_RED, GL_UNSIGNED_BYTE, NULL);
    }
    store->point_capacity = LEAST_POINT_CAPACITY + 2 * frame->point_count;
    glBindBuffer(GL_ARRAY_BUFFER, store->points);
    glBufferData(GL_ARRAY_BUFFER, store->point_capacity * (GLsizeiptr)sizeof *frame->points, NULL, GL_DYNAMIC_DRAW);
    return render_check_gl("make room for the frame", err);
}

static bool upload(const frame_store *store, const render_frame *frame, siftcu_error *err)
{
    for (int i = 0; i < RENDER_PLANES; i++) {
        const render_plane *plane = &frame->planes[i];
        glBindTexture(GL_TEXTURE_2D, store->textures[i]);
        glPixelStorei(GL_UNPACK_ROW_LENGTH, (GLint)plane->stride);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, plane->width, plane->height, GL_RED, GL_UNSIGNED_BYTE, plane->pixels);
    }
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    glBindBuffer(GL_ARRAY_BUFFER, store->points);
    glBufferSubData(GL_ARRAY_BUFFER, 0, frame->point_count * (GLsizeiptr)sizeof *frame->points, frame->points);
    return render_check_gl("take the frame", err);
}

#if HAVE_CUDA
static bool attach_to_device(frame_store *store, siftcu_error *err)
{
    store->interop = interop_create(store->device, store->textures, store->points, &store->reason_for_upload);
    if (store->interop)
        return true;
    size_t bytes = store->point_capacity * sizeof(siftcu_track_point);
    for (int i = 0; i < RENDER_PLANES; i++)
        bytes += (size_t)store->sizes[i].width * store->sizes[i].height;
    store->staging = malloc(bytes);
    return store->staging || render_fail(err, "out of memory for a frame of %zu bytes", bytes);
}

static bool load_from_device(frame_store *store, const render_frame *frame, siftcu_error *err)
{
    if (!store->interop && !store->staging && !attach_to_device(store, err))
        return false;
    if (store->interop)
        return interop_copy(store->interop, frame, err);
    render_frame on_host;
    return interop_download(frame, store->staging, &on_host, err) && upload(store, &on_host, err);
}
#endif

bool frame_store_load(frame_store *store, const render_frame *frame, siftcu_error *err)
{
    if (!fits(store, frame) && !make_room(store, frame, err))
        return false;
    store->coding = frame->coding;
    store->point_count = frame->point_count;
#if HAVE_CUDA
    if (store->device >= 0)
        return load_from_device(store, frame, err);
#endif
    return upload(store, frame, err);
}
