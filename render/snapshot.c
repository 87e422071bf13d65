#include "render/snapshot.h"

#include <epoxy/gl.h>
#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "render/error.h"

/* Fills packed RGB rows, the bottom one first. */
static bool draw_to_memory(renderer *painter, render_target target, const readout *table, uint8_t *pixels,
                           siftcu_error *err)
{
    GLuint framebuffer, colours;
    glGenRenderbuffers(1, &colours);
    glBindRenderbuffer(GL_RENDERBUFFER, colours);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, target.width, target.height);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, colours);

    const bool drawn = renderer_draw(painter, target, table, err);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, target.width, target.height, GL_RGB, GL_UNSIGNED_BYTE, pixels);

    glDeleteFramebuffers(1, &framebuffer); /* binds the window's again */
    glDeleteRenderbuffers(1, &colours);
    return drawn && render_check_gl("read the picture back", err);
}

static bool write_png(render_target target, const uint8_t *pixels, FILE *file, siftcu_error *err)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = target.width,
        .height = target.height,
        .format = PNG_FORMAT_RGB,
        .flags = PNG_IMAGE_FLAG_FAST, /* playback waits for it */
    };
    return png_image_write_to_stdio(&image, file, 0, pixels, -3 * target.width, NULL) ||
           render_fail(err, "%s", ferror(file) ? strerror(errno) : image.message);
}

bool snapshot_write_png(renderer *painter, render_target target, const readout *table, FILE *file, siftcu_error *err)
{
    uint8_t *pixels = malloc((size_t)3 * target.width * target.height);
    if (!pixels)
        return render_fail(err, "out of memory");
    const bool written = draw_to_memory(painter, target, table, pixels, err) && write_png(target, pixels, file, err);
    free(pixels);
    return written;
}
