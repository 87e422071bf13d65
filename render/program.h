/* A pair of shaders. They take no vertex attributes, but fetch what they draw from buffer textures: software OpenGL is
 * several times slower at small instances. */
#ifndef RENDER_PROGRAM_H
#define RENDER_PROGRAM_H

#include <epoxy/gl.h>

#include "render/geometry.h"
#include "siftcu.h"

/* Where a frame lies on the target: the uniforms of common.glsl. */
typedef struct placement {
    vec2 viewport;
    double unit;
    siftcu_mat3 to_screen;
    vec2 zoom;
} placement;

/* common.glsl and the definitions come before both shaders. So does the library. Those, and the one that comes
 * before the vertex shader alone, may be NULL. */
typedef struct program_source {
    const char *definitions, *library;
    const char *vertex_library, *vertex;
    const char *fragment;
} program_source;

typedef GLuint program;

/* Delete the program even after a failure. */
bool program_build(program *out, program_source source, siftcu_error *err);

/* Comes before setting other uniforms, and drawing. */
void program_use(program drawer, const placement *place);

void program_set_texture(program drawer, const char *name, int unit, GLenum kind, GLuint texture);
void program_set_homography(program drawer, const char *name, siftcu_mat3 map);

static inline GLint program_uniform(program drawer, const char *name)
{
    return glGetUniformLocation(drawer, name);
}

static inline void program_draw_quads(int count)
{
    glDrawArrays(GL_TRIANGLES, 0, 6 * count);
}

/* A buffer that shaders read as a texture. It starts as all zeros. */
typedef struct texel_buffer {
    GLuint buffer, texture;
} texel_buffer;

/* Replaces the storage. `data` may be NULL. */
void texel_buffer_fill(texel_buffer *texels, GLenum format, size_t bytes, const void *data);
void texel_buffer_free(const texel_buffer *texels);

/* Gives a texture, which is made if it is 0, new storage and linear filtering. It is left bound. */
void texture_allocate(GLuint *texture, GLenum format, int width, int height);

#endif
