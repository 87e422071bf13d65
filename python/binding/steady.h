/* Stabilisers and warpers. */
#ifndef PYTHON_BINDING_STEADY_H
#define PYTHON_BINDING_STEADY_H

#include "python/binding/handle.h"

/* It takes a frame as a solver does, and then its time. Both give the frames that are ready. */
PyObject *steady_add(PyObject *module, PyObject *arguments);
PyObject *steady_flush(PyObject *module, PyObject *capsule);

PyObject *steady_warp(PyObject *module, PyObject *arguments);

#endif
