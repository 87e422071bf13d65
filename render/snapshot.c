#include "render/snapshot.h"

#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "render/error.h"

bool snapshot_init(snapshot *out, renderer *painter, siftcu_error *err)
{
    const vec2 size = renderer_layout(painter)->screen.viewport;
    *out = (snapshot){.width = (int)size.x, .height = (int)size.y};
    GLint largest;
    glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &largest);
    if (out->width > largest || out->height > largest)
        return render_fail(err, "%dx%d is past OpenGL's limit here of %d pixels a side", out->width, out->height,
                           largest);

    glGenRenderbuffers(1, &out->colours);
    glBindRenderbuffer(GL_RENDERBUFFER, out->colours);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, out->width, out->height);
    glGenFramebuffers(1, &out->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, out->framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, out->colours);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    out->pixels = malloc((size_t)3 * out->width * out->height);
    return out->pixels ? render_check_gl("make room for the picture", err) : render_fail(err, "out of memory");
}

void snapshot_uninit(const snapshot *shot)
{
    glDeleteFramebuffers(1, &shot->framebuffer);
    glDeleteRenderbuffers(1, &shot->colours);
    free(shot->pixels);
}

bool snapshot_draw(const snapshot *shot, renderer *painter, const hud *display, siftcu_error *err)
{
    glBindFramebuffer(GL_FRAMEBUFFER, shot->framebuffer);
    return renderer_draw(painter, display, err);
}

bool snapshot_take(const snapshot *shot, renderer *painter, const hud *display, siftcu_error *err)
{
    const bool drawn = snapshot_draw(shot, painter, display, err);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, shot->width, shot->height, GL_RGB, GL_UNSIGNED_BYTE, shot->pixels);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    return drawn && render_check_gl("read the picture back", err);
}

bool snapshot_write_png(const snapshot *shot, FILE *file, siftcu_error *err)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = shot->width,
        .height = shot->height,
        .format = PNG_FORMAT_RGB,
        .flags = PNG_IMAGE_FLAG_FAST, /* playback waits for it */
    };
    return png_image_write_to_stdio(&image, file, 0, shot->pixels, -3 * shot->width, NULL) ||
           render_fail(err, "%s", ferror(file) ? strerror(errno) : image.message);
}
