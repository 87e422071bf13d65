#include "render/error.h"

#include <epoxy/gl.h>
#include <stdarg.h>
#include <stdio.h>

bool render_fail(siftcu_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    return false;
}

bool render_check_gl(const char *action, siftcu_error *err)
{
    const GLenum code = glGetError();
    if (code == GL_OUT_OF_MEMORY)
        return render_fail(err, "OpenGL cannot %s: out of memory", action);
    if (code != GL_NO_ERROR)
        return render_fail(err, "OpenGL cannot %s: error 0x%04x", action, code);
    return true;
}
