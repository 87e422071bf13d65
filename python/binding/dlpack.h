/* The layouts of DLPack 1: the capsule that every array library reads and writes, and the table of C functions that
 * some offer beside it. */
#ifndef PYTHON_BINDING_DLPACK_H
#define PYTHON_BINDING_DLPACK_H

#include <stdint.h>

#define DLPACK_CAPSULE "dltensor"
#define DLPACK_EXCHANGE_ATTRIBUTE "__dlpack_c_exchange_api__"
#define DLPACK_EXCHANGE_CAPSULE "dlpack_exchange_api"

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
} dlpack_tensor;

typedef struct dlpack_managed_tensor {
    dlpack_tensor tensor;
    void *owner;
    void (*deleter)(struct dlpack_managed_tensor *self);
} dlpack_managed_tensor;

/* The functions give 0, or raise a Python exception. */
typedef struct dlpack_exchange {
    uint32_t major_version, minor_version;
    void *older_table, *unused_functions[3];
    int (*describe)(void *array, dlpack_tensor *out); /* may be NULL */
    int (*current_stream)(int32_t device_type, int32_t device, void **out);
} dlpack_exchange;

#endif
