/* The layout that DLPack gives a capsule named "dltensor", which every array library reads and writes. */
#ifndef PYTHON_BINDING_DLPACK_H
#define PYTHON_BINDING_DLPACK_H

#include <stdint.h>

#define DLPACK_CAPSULE "dltensor"

enum { DLPACK_CPU = 1, DLPACK_CUDA = 2 };
enum { DLPACK_INT = 0, DLPACK_UINT = 1, DLPACK_FLOAT = 2, DLPACK_BOOL = 6 };

typedef struct dlpack_type {
    uint8_t code, bits;
    uint16_t lanes;
} dlpack_type;

typedef struct dlpack_tensor {
    void *data;
    int32_t device_type, device;
    int32_t dimensions;
    dlpack_type type;
    int64_t *shape, *strides; /* strides count elements, and are NULL for a packed array */
    uint64_t byte_offset;
    void *owner;
    void (*deleter)(struct dlpack_tensor *self);
} dlpack_tensor;

#endif
