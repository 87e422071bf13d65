/* Makes the library's objects from keyword arguments, whose defaults are the library's own. */
#ifndef PYTHON_BINDING_CREATE_H
#define PYTHON_BINDING_CREATE_H

#include "python/binding/handle.h"

PyObject *create_context(PyObject *module, PyObject *arguments, PyObject *keywords);
PyObject *create_extractor(PyObject *module, PyObject *arguments, PyObject *keywords);
PyObject *create_matcher(PyObject *module, PyObject *arguments, PyObject *keywords);
PyObject *create_fitter(PyObject *module, PyObject *capsule);
PyObject *create_gallery(PyObject *module, PyObject *arguments, PyObject *keywords);
PyObject *create_tracker(PyObject *module, PyObject *arguments, PyObject *keywords);
PyObject *create_solver(PyObject *module, PyObject *arguments);
PyObject *create_odometer(PyObject *module, PyObject *arguments);
PyObject *create_stabiliser(PyObject *module, PyObject *arguments, PyObject *keywords);
PyObject *create_warper(PyObject *module, PyObject *capsule);

/* Gives an enum for its name. It takes over `choices`, a tuple of the names in the enum's order. */
int convert_choice(PyObject *name, const char *what, PyObject *choices, void *out);

/* Converters for "O&": from a name to a `siftcu_model`, and from any value to a `bool`. */
int convert_model(PyObject *name, void *out);
int convert_bool(PyObject *value, void *out);

#endif
