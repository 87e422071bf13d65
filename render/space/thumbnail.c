#include "render/space/thumbnail.h"

#include <math.h>

#define LEAST_ZOOM 0.4 /* that the filter is told of, which holds it to four samples */

void thumbnail_free(const thumbnail *copy)
{
    glDeleteFramebuffers(1, &copy->framebuffer);
    glDeleteTextures(1, &copy->texture);
}

static void bind(thumbnail *copy)
{
    if (!copy->framebuffer) {
        texture_allocate(&copy->texture, GL_RGBA8, THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT);
        glGenFramebuffers(1, &copy->framebuffer);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, copy->framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, copy->texture, 0);
    glViewport(0, 0, THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT);
}

bool thumbnail_take(thumbnail *copy, picture *video, const frame_store *store, siftcu_error *err)
{
    const int width = frame_store_width(store), height = frame_store_height(store);
    copy->scale = (vec2){(double)THUMBNAIL_WIDTH / width, (double)THUMBNAIL_HEIGHT / height};
    const placement place = {
        .viewport = {THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT},
        .unit = 1,
        .to_screen = homography_onto((box){0, 0, THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT}, width, height),
        .zoom = {fmax(copy->scale.x, LEAST_ZOOM), fmax(copy->scale.y, LEAST_ZOOM)},
    };
    bind(copy);
    const bool drawn = picture_draw(video, store, &place, err);
    glReadPixels(0, 0, THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, copy->pixels);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    return drawn;
}

rgba thumbnail_colour(const thumbnail *copy, vec2 position)
{
    const int x = (int)fmin(fmax((position.x + 0.5) * copy->scale.x, 0), THUMBNAIL_WIDTH - 1);
    const int y = (int)fmin(fmax((position.y + 0.5) * copy->scale.y, 0), THUMBNAIL_HEIGHT - 1);
    return copy->pixels[THUMBNAIL_HEIGHT - 1 - y][x];
}
