#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>

void siftcu_explain(siftcu_error *err, const char *format, ...)
{
    if (!err)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
}
