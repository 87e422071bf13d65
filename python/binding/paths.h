/* Lenses, solvers and odometers. Arrays cross as the library's own records, which the Python side describes. */
#ifndef PYTHON_BINDING_PATHS_H
#define PYTHON_BINDING_PATHS_H

#include "python/binding/handle.h"

/* A converter for "O&" from a tuple of a lens's fields to a `siftcu_lens`. */
int paths_convert_lens(PyObject *fields, void *out);

PyObject *paths_project(PyObject *module, PyObject *arguments);
PyObject *paths_cast_rays(PyObject *module, PyObject *arguments);

/* From bytes, which must be those of one `what`. */
bool paths_copy_record(void *out, size_t size, PyObject *bytes, const char *what);

typedef struct next_frame {
    const handle *taker;
    siftcu_tracked_frame tracked;
    siftcu_size picture;
} next_frame;

/* From its taker, and then a tracker with an image for it, or the tuple of a tracked frame with its size. */
bool paths_get_frame(next_frame *next, PyObject *arguments);

/* Both take those arguments. */
PyObject *paths_add_to_solver(PyObject *module, PyObject *arguments);
PyObject *paths_add_to_odometer(PyObject *module, PyObject *arguments);

PyObject *paths_solve(PyObject *module, PyObject *arguments);
PyObject *paths_choose_views(PyObject *module, PyObject *arguments);
PyObject *paths_locate(PyObject *module, PyObject *arguments);

#endif
