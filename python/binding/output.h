/* Arrays that go out, through the buffer protocol or DLPack. */
#ifndef PYTHON_BINDING_OUTPUT_H
#define PYTHON_BINDING_OUTPUT_H

#include "python/binding/element.h"
#include "python/binding/handle.h"

typedef enum kept_array { KEPT_KEYPOINTS, KEPT_DESCRIPTORS, KEPT_MATCHES, KEPT_POINTS, KEPT_ERRORS } kept_array;

/* A member of the records in one of a siftcu_kept's arrays. With no columns it is one number. */
typedef struct field {
    kept_array records;
    size_t record_bytes, offset;
    element element;
    int columns;
} field;

/* Adds the type Array to the module. */
bool output_init(PyObject *module);

/* A tuple with an Array for each field, or None where its array is NULL. They own `kept`, from `source`.
 * On the host, a field that lies between others is copied out, since JAX takes no array with gaps. */
PyObject *output_arrays(const handle *source, const siftcu_kept *kept, const field *fields, int field_count);

/* An Array of the pixels where they lie, which keeps their owner alive. */
PyObject *output_image(const handle *owner, const siftcu_image *image, element sample);

/* A bytearray with a copy of host memory. */
PyObject *output_bytes(const void *data, size_t bytes);

/* (matrix, pairs, inliers, error, model), or None if it was not found. */
PyObject *output_fit(const siftcu_fit *fit, siftcu_model model);

#endif
