#include "render/frame_store.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "render/error.h"
#include "render/interop.h"

enum {
    MIN_POINT_CAPACITY = 4096,  /* the default budget fits, so the buffer seldom grows */
    POINTS_READ_AT_ONCE = 4096, /* which keeps a read's buffer small */
    POINT_BYTES = sizeof(siftcu_track_point),
};

static_assert(POINT_BYTES == 48 && offsetof(siftcu_track_point, previous_index) == 32, "marks.glsl reads the points");

void frame_store_init(frame_store *store, int device)
{
    *store = (frame_store){.device = device, .reason_for_upload = {"the back end is the CPU"}};
}

static void release_planes(frame_store *store)
{
#if HAVE_CUDA
    interop_destroy(store->interop);
#endif
    store->interop = NULL;
    free(store->staging);
    store->staging = NULL;
    for (int i = 0; i < RENDER_PLANES; i++) {
        glDeleteTextures(1, &store->textures[i]);
        store->textures[i] = 0;
    }
}

void frame_store_uninit(frame_store *store)
{
    release_planes(store);
    texel_buffer_free(&store->points);
}

static bool fits(const frame_store *store, const render_frame *frame)
{
    for (int i = 0; i < RENDER_PLANES; i++) {
        const render_plane *old = &store->frame.planes[i], *new = &frame->planes[i];
        if (old->width != new->width || old->height != new->height)
            return false;
    }
    return frame->tracked.count <= store->point_capacity;
}

static bool reserve(frame_store *store, const render_frame *frame, siftcu_error *err)
{
    const render_plane *luma = &frame->planes[RENDER_LUMA];
    GLint largest;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
    if (luma->width > largest || luma->height > largest)
        return render_fail(err, "cannot show a %dx%d picture: OpenGL's limit here is %d pixels a side", luma->width,
                           luma->height, largest);

    release_planes(store);
    for (int i = 0; i < RENDER_PLANES; i++) {
        const render_plane *plane = &frame->planes[i];
        if (plane->pixels)
            texture_allocate(&store->textures[i], GL_R8, plane->width, plane->height);
    }
    store->point_capacity = MIN_POINT_CAPACITY + frame->tracked.count * 5 / 4;
    texel_buffer_fill(&store->points, GL_RGBA32I, (size_t)store->point_capacity * POINT_BYTES, NULL);
    return render_check_gl("make room for the frame", err);
}

static bool upload(const frame_store *store, const render_frame *frame, siftcu_error *err)
{
    for (int i = 0; i < RENDER_PLANES; i++) {
        const render_plane *plane = &frame->planes[i];
        if (!plane->pixels)
            continue;
        glBindTexture(GL_TEXTURE_2D, store->textures[i]);
        glPixelStorei(GL_UNPACK_ROW_LENGTH, (GLint)plane->stride);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, plane->width, plane->height, GL_RED, GL_UNSIGNED_BYTE, plane->pixels);
    }
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    glBindBuffer(GL_TEXTURE_BUFFER, store->points.buffer);
    glBufferSubData(GL_TEXTURE_BUFFER, 0, frame->tracked.count * POINT_BYTES, frame->tracked.points);
    return render_check_gl("take the frame", err);
}

#if HAVE_CUDA
static bool attach_to_device(frame_store *store, siftcu_error *err)
{
    store->interop = interop_create(store->device, store->textures, store->points.buffer, &store->reason_for_upload);
    if (store->interop)
        return true;
    size_t bytes = (size_t)store->point_capacity * POINT_BYTES;
    for (int i = 0; i < RENDER_PLANES; i++)
        bytes += (size_t)store->frame.planes[i].width * store->frame.planes[i].height;
    store->staging = malloc(bytes);
    if (!store->staging)
        return render_fail(err, "out of memory for a frame of %zu bytes", bytes);
    return true;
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
    if (!fits(store, frame) && !reserve(store, frame, err))
        return false;
    store->frame = *frame;
#if HAVE_CUDA
    if (store->device >= 0)
        return load_from_device(store, frame, err);
#endif
    return upload(store, frame, err);
}

bool frame_store_find_point(const frame_store *store, vec2 place, double reach, int least_age,
                            siftcu_track_point *nearest)
{
    siftcu_track_point batch[POINTS_READ_AT_ONCE];
    double least = reach;
    glBindBuffer(GL_TEXTURE_BUFFER, store->points.buffer);
    for (int first = 0; first < store->frame.tracked.count; first += POINTS_READ_AT_ONCE) {
        const int count = MIN(store->frame.tracked.count - first, POINTS_READ_AT_ONCE);
        glGetBufferSubData(GL_TEXTURE_BUFFER, first * POINT_BYTES, count * POINT_BYTES, batch);
        for (int i = 0; i < count; i++) {
            const double distance = hypot(batch[i].keypoint.x - place.x, batch[i].keypoint.y - place.y);
            if (distance < least && batch[i].age >= least_age) {
                least = distance;
                *nearest = batch[i];
            }
        }
    }
    return least < reach;
}

vec2 frame_store_clamp(const frame_store *store, vec2 position)
{
    return (vec2){fmin(fmax(position.x, -0.5), frame_store_width(store) - 0.5),
                  fmin(fmax(position.y, -0.5), frame_store_height(store) - 0.5)};
}
