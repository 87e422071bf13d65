/* A pair of shaders that draws instanced quads, with the layout of its instances. */
#ifndef RENDER_PROGRAM_H
#define RENDER_PROGRAM_H

#include <epoxy/gl.h>

#include "siftcu.h"

/* The part of the target that a program draws in, and the uniforms of common.glsl. */
typedef struct view {
    int left, bottom, width, height;
    float zoom_x, zoom_y;
    float unit;
} view;

typedef struct program {
    GLuint shaders, layout;
} program;

typedef struct program_attribute {
    GLenum type; /* GL_FLOAT or GL_INT */
    int components;
    size_t offset;
} program_attribute;

/* Puts common.glsl and the definitions before each source. Call the uninit even after a failure. */
bool program_init(program *out, const char *definitions, const char *vertex_source, const char *fragment_source,
                  siftcu_error *err);
void program_uninit(const program *drawer);

/* Instances come from `buffer`, with attributes at locations 0, 1 and so on. */
void program_read_instances(const program *drawer, GLuint buffer, size_t stride, const program_attribute *attributes,
                            int count);

/* Comes before setting other uniforms, and drawing. */
void program_use(const program *drawer, const view *area);

static inline GLint program_uniform(const program *drawer, const char *name)
{
    return glGetUniformLocation(drawer->shaders, name);
}

static inline void program_draw_quads(int count)
{
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, count);
}

#endif
