#include "render/trails.h"

#include <sys/param.h>

void trails_free(const trails *paths)
{
    glDeleteFramebuffers(1, &paths->target);
    glDeleteTextures(1, &paths->current.name);
    glDeleteTextures(1, &paths->spare.name);
}

static void bind_spare(trails *paths, int rows)
{
    if (rows > paths->spare.rows) {
        paths->spare.rows = rows + rows / 4 + 1;
        texture_allocate(&paths->spare.name, GL_RGBA32F, TRAILS_IN_ROW * TRAIL_KNOTS, paths->spare.rows);
    }
    if (!paths->target)
        glGenFramebuffers(1, &paths->target);
    glBindFramebuffer(GL_FRAMEBUFFER, paths->target);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, paths->spare.name, 0);
    glViewport(0, 0, TRAILS_IN_ROW * TRAIL_KNOTS, rows);
}

void trails_grow(trails *paths, program grower, const texel_buffer *points, int count)
{
    const int old_count = paths->count;
    paths->count = count;
    if (count == 0)
        return;
    bind_spare(paths, howmany(count, TRAILS_IN_ROW));
    glUseProgram(grower);
    program_set_texture(grower, "points", 0, GL_TEXTURE_BUFFER, points->texture);
    program_set_texture(grower, "old_trails", 1, GL_TEXTURE_2D, paths->current.name);
    glUniform1i(program_uniform(grower, "old_count"), old_count);
    glDisable(GL_BLEND);
    program_draw_quads(1);
    glEnable(GL_BLEND);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);

    const struct trail_texture grown = paths->spare;
    paths->spare = paths->current;
    paths->current = grown;
}
