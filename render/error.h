#ifndef RENDER_ERROR_H
#define RENDER_ERROR_H

#include "siftcu.h"

/* Explains a failure in `err`. Returns false, for the failing function to pass on. */
bool render_fail(siftcu_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* False if any OpenGL call has failed since the last check. `action` follows "OpenGL cannot". */
bool render_check_gl(const char *action, siftcu_error *err);

#endif
