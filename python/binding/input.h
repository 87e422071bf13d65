/* Arrays that come in, as the library's images, features and matches. */
#ifndef PYTHON_BINDING_INPUT_H
#define PYTHON_BINDING_INPUT_H

#include "python/binding/borrowed.h"

#define KEYPOINT_COLUMNS (sizeof(siftcu_keypoint) / sizeof(float))

/* (context, pixels, mask, stream, *, bgr, black, white) -> capsule.
 * The capsule keeps the arrays alive, and they are ready to be read when this returns. */
PyObject *input_image(PyObject *module, PyObject *arguments, PyObject *keywords);

/* A converter for "O&" from that capsule to a `const siftcu_image *`. None gives NULL. */
int input_convert_image(PyObject *capsule, void *out);

/* These return the object that keeps the array alive. */
PyObject *input_descriptors(siftcu_features *features, borrower by, PyObject *array);
PyObject *input_keypoints(siftcu_features *features, borrower by, PyObject *array);

/* The array has an index for each of `count` queries. Afterwards `index` points at so many siftcu_match. */
PyObject *input_matches(borrowed_array *index, borrower by, PyObject *array, int count);

#endif
