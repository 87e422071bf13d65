#include "render/snapshot.h"

#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "render/error.h"

#define PNG_COMPRESSION_LEVEL 3 /* of 9, and with no filters, since playback waits for it */

bool snapshot_init(snapshot *out, renderer *painter, siftcu_error *err)
{
    const vec2 size = renderer_layout(painter)->screen.viewport;
    *out = (snapshot){.width = (int)size.x, .height = (int)size.y};
    GLint largest;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
    if (out->width > largest || out->height > largest)
        return render_fail(err, "%dx%d is past OpenGL's limit here of %d pixels a side", out->width, out->height,
                           largest);

    texture_allocate(&out->colours, GL_RGBA8, out->width, out->height);
    glBindTexture(GL_TEXTURE_2D, 0);
    glGenFramebuffers(1, &out->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, out->framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, out->colours, 0);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    out->pixels = malloc((size_t)3 * out->width * out->height);
    if (!out->pixels)
        return render_fail(err, "out of memory");
    return render_check_gl("make room for the picture", err);
}

void snapshot_uninit(const snapshot *shot)
{
    glDeleteFramebuffers(1, &shot->framebuffer);
    glDeleteTextures(1, &shot->colours);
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

static void fail_png(png_structp png, const char *message)
{
    const bool write_failed = png_get_io_ptr(png) && ferror(png_get_io_ptr(png));
    render_fail(png_get_error_ptr(png), "%s", write_failed ? strerror(errno) : message);
    png_longjmp(png, 1);
}

static bool write_png(png_structp png, png_infop info, const snapshot *shot, FILE *file)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_init_io(png, file);
    png_set_IHDR(png, info, shot->width, shot->height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
    png_set_compression_level(png, PNG_COMPRESSION_LEVEL);
    png_write_info(png, info);
    png_write_chunk(png, (png_const_bytep)SNAPSHOT_CHUNK, (png_const_bytep)SNAPSHOT_SOFTWARE,
                    strlen(SNAPSHOT_SOFTWARE));
    for (int row = shot->height - 1; row >= 0; row--)
        png_write_row(png, shot->pixels + (size_t)3 * shot->width * row);
    png_write_end(png, NULL);
    return true;
}

bool snapshot_write_png(const snapshot *shot, FILE *file, siftcu_error *err)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, err, fail_png, NULL);
    png_infop info = png_create_info_struct(png);
    if (!info)
        render_fail(err, "out of memory");
    const bool written = info && write_png(png, info, shot, file);
    png_destroy_write_struct(&png, &info);
    return written;
}
