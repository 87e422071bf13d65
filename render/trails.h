/* Where each of a frame's points has been. Trails are grown a frame at a time, and never leave OpenGL's memory. */
#ifndef RENDER_TRAILS_H
#define RENDER_TRAILS_H

#include "render/program.h"

enum { TRAIL_KNOTS = 31, TRAILS_IN_ROW = 128 }; /* their layout, as marks.glsl reads them */

/* It starts as all zeros. */
typedef struct trails {
    struct trail_texture {
        GLuint name;
        int rows;
    } current, spare;
    GLuint target; /* a framebuffer */
    int count;
} trails;

void trails_free(const trails *paths);

/* Replaces the trails by those of these points, each of which goes on from the one at its `previous_index`. */
void trails_grow(trails *paths, program grower, const texel_buffer *points, int count);

#endif
