/* Arrays that go out, through the buffer protocol or DLPack. */
#ifndef PYTHON_BINDING_OUTPUT_H
#define PYTHON_BINDING_OUTPUT_H

#include "python/binding/element.h"
#include "python/binding/handle.h"

/* A C array of structs that the library has filled. */
typedef struct records {
    const void *data;
    int count;
    size_t record_bytes;
    siftcu_memory memory;
} records;

/* A member of those structs. With no columns it is one number. */
typedef struct field {
    size_t offset;
    element element;
    int columns;
} field;

/* Adds the type Array to the module. */
bool output_init(PyObject *module);

/* A tuple with an Array for each field. They share a copy of the records or, without `copy`, keep `source` alive. */
PyObject *output_arrays(const handle *source, records from, bool copy, const field *fields, int field_count);

#endif
