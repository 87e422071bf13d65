#include "render/program.h"

#include <string.h>

#include "assets/assets.h"
#include "render/error.h"

enum { SOURCE_PARTS = 5 };

static void attach(program drawer, GLenum stage, const program_source *source, const char *library, const char *body)
{
    const char *parts[SOURCE_PARTS] = {asset_common_glsl, source->definitions, source->library, library, body};
    for (int i = 0; i < SOURCE_PARTS; i++)
        parts[i] = parts[i] ? parts[i] : "";
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, SOURCE_PARTS, parts, NULL);
    glCompileShader(shader); /* a failure shows when linking */
    glAttachShader(drawer, shader);
    glDeleteShader(shader);
}

bool program_build(program *out, program_source source, siftcu_error *err)
{
    const program drawer = *out = glCreateProgram();
    attach(drawer, GL_VERTEX_SHADER, &source, source.vertex_library, source.vertex);
    attach(drawer, GL_FRAGMENT_SHADER, &source, NULL, source.fragment);
    glLinkProgram(drawer);

    GLint linked;
    glGetProgramiv(drawer, GL_LINK_STATUS, &linked);
    if (linked)
        return true;
    char log[sizeof err->message] = "";
    glGetProgramInfoLog(drawer, sizeof log, NULL, log);
    for (char *newline = log; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    return render_fail(err, "OpenGL cannot build a shader: %s", log);
}

void program_use(program drawer, const placement *place)
{
    glUseProgram(drawer);
    glUniform2f(program_uniform(drawer, "viewport"), place->viewport.x, place->viewport.y);
    glUniform1f(program_uniform(drawer, "unit"), place->unit);
    glUniform2f(program_uniform(drawer, "zoom"), place->zoom.x, place->zoom.y);
    program_set_homography(drawer, "to_screen", place->to_screen);
}

void program_set_texture(program drawer, const char *name, int unit, GLenum kind, GLuint texture)
{
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(kind, texture);
    glUniform1i(program_uniform(drawer, name), unit);
}

void program_set_homography(program drawer, const char *name, siftcu_mat3 map)
{
    float entries[9];
    for (int i = 0; i < 9; i++)
        entries[i] = (float)map.m[i];
    glUniformMatrix3fv(program_uniform(drawer, name), 1, GL_TRUE, entries);
}

void texel_buffer_fill(texel_buffer *texels, GLenum format, size_t bytes, const void *data)
{
    if (!texels->buffer) {
        glGenBuffers(1, &texels->buffer);
        glGenTextures(1, &texels->texture);
    }
    glBindBuffer(GL_TEXTURE_BUFFER, texels->buffer);
    glBufferData(GL_TEXTURE_BUFFER, (GLsizeiptr)bytes, data, GL_DYNAMIC_DRAW);
    glBindTexture(GL_TEXTURE_BUFFER, texels->texture);
    glTexBuffer(GL_TEXTURE_BUFFER, format, texels->buffer);
}

void texel_buffer_free(const texel_buffer *texels)
{
    glDeleteTextures(1, &texels->texture);
    glDeleteBuffers(1, &texels->buffer);
}

void texture_allocate(GLuint *texture, GLenum format, int width, int height)
{
    if (!*texture)
        glGenTextures(1, texture);
    glBindTexture(GL_TEXTURE_2D, *texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, width, height, 0, GL_RED, GL_UNSIGNED_BYTE, NULL);
}
