/* Arrays that come in, as the library's images and descriptors. */
#ifndef PYTHON_BINDING_INPUT_H
#define PYTHON_BINDING_INPUT_H

#include "python/binding/borrowed.h"

/* (context, pixels, mask, stream, *, bgr, black, white) -> capsule.
 * The capsule keeps the arrays alive, and they are ready to be read when this returns. */
PyObject *input_image(PyObject *module, PyObject *arguments, PyObject *keywords);

/* A converter for "O&" from that capsule to a `const siftcu_image *`. None gives NULL. */
int input_convert_image(PyObject *capsule, void *out);

/* Returns the object that keeps the descriptors alive. */
PyObject *input_descriptors(siftcu_features *features, borrower by, PyObject *array);

#endif
