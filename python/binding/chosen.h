/* A tracker's chosen points and surfaces. */
#ifndef PYTHON_BINDING_CHOSEN_H
#define PYTHON_BINDING_CHOSEN_H

#include "python/binding/handle.h"

/* Functions of the module. Arrays come as packed bytes. */
PyObject *chosen_add_points(PyObject *module, PyObject *arguments);
PyObject *chosen_remove_points(PyObject *module, PyObject *arguments);
PyObject *chosen_add_region(PyObject *module, PyObject *arguments);
PyObject *chosen_add_target(PyObject *module, PyObject *arguments);
PyObject *chosen_remove_surface(PyObject *module, PyObject *arguments);

/* A copy of the frame's records, as a bytearray. */
PyObject *chosen_wrap_points(const siftcu_tracked_frame *frame);

/* A list of (id, sighting, fit, corners). */
PyObject *chosen_wrap_surfaces(const siftcu_tracked_frame *frame);

#endif
