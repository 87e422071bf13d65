#include "render/program.h"

#include <string.h>

#include "assets/assets.h"
#include "render/error.h"

static void attach(GLuint shaders, GLenum stage, const char *definitions, const char *source)
{
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 3, (const char *[]){asset_common_glsl, definitions, source}, NULL);
    glCompileShader(shader); /* a failure shows when linking */
    glAttachShader(shaders, shader);
    glDeleteShader(shader);
}

bool program_init(program *out, const char *definitions, const char *vertex_source, const char *fragment_source,
                  siftcu_error *err)
{
    glGenVertexArrays(1, &out->layout);
    out->shaders = glCreateProgram();
    attach(out->shaders, GL_VERTEX_SHADER, definitions, vertex_source);
    attach(out->shaders, GL_FRAGMENT_SHADER, definitions, fragment_source);
    glLinkProgram(out->shaders);

    GLint linked;
    glGetProgramiv(out->shaders, GL_LINK_STATUS, &linked);
    if (linked)
        return true;
    char log[sizeof err->message] = "";
    glGetProgramInfoLog(out->shaders, sizeof log, NULL, log);
    for (char *newline = log; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    return render_fail(err, "OpenGL cannot build a shader: %s", log);
}

void program_uninit(const program *drawer)
{
    glDeleteProgram(drawer->shaders);
    glDeleteVertexArrays(1, &drawer->layout);
}

void program_read_instances(const program *drawer, GLuint buffer, size_t stride, const program_attribute *attributes,
                            int count)
{
    glBindVertexArray(drawer->layout);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    for (int i = 0; i < count; i++) {
        const void *offset = (const void *)attributes[i].offset; // NOLINT(performance-no-int-to-ptr): OpenGL's way
        if (attributes[i].type == GL_INT)
            glVertexAttribIPointer(i, attributes[i].components, GL_INT, (GLsizei)stride, offset);
        else
            glVertexAttribPointer(i, attributes[i].components, GL_FLOAT, GL_FALSE, (GLsizei)stride, offset);
        glVertexAttribDivisor(i, 1);
        glEnableVertexAttribArray(i);
    }
}

void program_use(const program *drawer, const view *area)
{
    glViewport(area->left, area->bottom, area->width, area->height);
    glUseProgram(drawer->shaders);
    glBindVertexArray(drawer->layout);
    glUniform2f(program_uniform(drawer, "viewport"), (float)area->width, (float)area->height);
    glUniform2f(program_uniform(drawer, "zoom"), area->zoom_x, area->zoom_y);
    glUniform1f(program_uniform(drawer, "unit"), area->unit);
}
