#include "render/readback.h"

#include <sys/param.h>

#include "assets/assets.h"
#include "render/error.h"

enum { BLOCK_WIDTH = 4, BLOCK_HEIGHT = 2 };

static int blocks_across(const readback *reader)
{
    return reader->stride / BLOCK_WIDTH;
}

static int blocks_down(const readback *reader)
{
    return reader->shot->height / BLOCK_HEIGHT;
}

bool readback_init(readback *out, const snapshot *shot, siftcu_error *err)
{
    *out = (readback){.shot = shot, .stride = roundup(shot->width, BLOCK_WIDTH)};
    GLenum attachments[READBACK_PARTS];
    glGenFramebuffers(1, &out->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, out->framebuffer);
    for (int i = 0; i < READBACK_PARTS; i++) {
        attachments[i] = GL_COLOR_ATTACHMENT0 + i;
        texture_allocate(&out->parts[i], GL_RGBA8, blocks_across(out), blocks_down(out));
        glFramebufferTexture(GL_FRAMEBUFFER, attachments[i], out->parts[i], 0);
    }
    glDrawBuffers(READBACK_PARTS, attachments);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    const program_source source = {.vertex = asset_viewport_vert, .fragment = asset_nv12_frag};
    return render_check_gl("make room for the picture", err) && program_build(&out->converter, source, err);
}

void readback_uninit(const readback *reader)
{
    glDeleteProgram(reader->converter);
    glDeleteFramebuffers(1, &reader->framebuffer);
    glDeleteTextures(READBACK_PARTS, reader->parts);
}

static GLsizeiptr count_bytes(const readback *reader)
{
    return (GLsizeiptr)reader->stride * reader->shot->height * 3 / 2;
}

static void bind_for_writing(const readback *reader, readback_buffer *buffer)
{
    const bool is_new = !buffer->name;
    if (is_new)
        glGenBuffers(1, &buffer->name);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer->name);
    if (is_new)
        glBufferData(GL_PIXEL_PACK_BUFFER, count_bytes(reader), NULL, GL_STREAM_READ);
    if (buffer->pixels)
        glUnmapBuffer(GL_PIXEL_PACK_BUFFER);
    buffer->pixels = NULL;
}

static void convert(const readback *reader)
{
    const snapshot *shot = reader->shot;
    glViewport(0, 0, blocks_across(reader), blocks_down(reader));
    program_use(reader->converter, &(placement){.viewport = {shot->width, shot->height}});
    program_set_texture(reader->converter, "picture", 0, GL_TEXTURE_2D, shot->colours);
    glDisable(GL_BLEND);
    program_draw_quads(1);
    glEnable(GL_BLEND);
    glBindTexture(GL_TEXTURE_2D, 0); /* the snapshot is drawn into next */
}

/* Into every `row_step`th row of the bound buffer. */
static void read_part(const readback *reader, readback_part part, int first_row, int row_step)
{
    void *offset = (void *)((intptr_t)first_row * reader->stride); // NOLINT(performance-no-int-to-ptr)
    glReadBuffer(GL_COLOR_ATTACHMENT0 + part);
    glPixelStorei(GL_PACK_ROW_LENGTH, row_step * blocks_across(reader));
    glReadPixels(0, 0, blocks_across(reader), blocks_down(reader), GL_RGBA, GL_UNSIGNED_BYTE, offset);
    glPixelStorei(GL_PACK_ROW_LENGTH, 0);
}

bool readback_start(const readback *reader, readback_buffer *buffer, siftcu_error *err)
{
    glBindFramebuffer(GL_FRAMEBUFFER, reader->framebuffer);
    convert(reader);
    bind_for_writing(reader, buffer);
    read_part(reader, READBACK_UPPER_LUMA, 0, BLOCK_HEIGHT);
    read_part(reader, READBACK_LOWER_LUMA, 1, BLOCK_HEIGHT);
    read_part(reader, READBACK_CHROMA, reader->shot->height, 1);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    glFlush();
    return render_check_gl("read the picture back", err);
}

/* Mapping waits for the transfer into this buffer, so it needs no fence. */
bool readback_finish(const readback *reader, readback_buffer *buffer, siftcu_error *err)
{
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer->name);
    buffer->pixels = glMapBufferRange(GL_PIXEL_PACK_BUFFER, 0, count_bytes(reader), GL_MAP_READ_BIT);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    return render_check_gl("read the picture back", err);
}

void readback_buffer_free(const readback_buffer *buffer)
{
    glDeleteBuffers(1, &buffer->name);
}
