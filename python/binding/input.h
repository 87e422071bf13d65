/* Arrays that come in: a NumPy array in host memory, or a DLPack capsule in CUDA memory. */
#ifndef PYTHON_BINDING_INPUT_H
#define PYTHON_BINDING_INPUT_H

#include "python/binding/handle.h"

/* (context, pixels, mask, stream, *, bgr, black, white) -> (capsule, (width, height, format)).
 * The capsule keeps the arrays alive, and they are ready to be read when this returns. */
PyObject *input_image(PyObject *module, PyObject *arguments, PyObject *keywords);

/* A converter for "O&" from that capsule to a `const siftcu_image *`. None gives NULL. */
int input_convert_image(PyObject *capsule, void *out);

/* Returns the object that keeps the descriptors alive. */
PyObject *input_descriptors(siftcu_features *features, siftcu_context *context, PyObject *array);

/* Waits for the stream, whose address is a Python integer, if the memory is a GPU's. */
bool input_wait(siftcu_context *context, bool on_gpu, PyObject *stream);

#endif
