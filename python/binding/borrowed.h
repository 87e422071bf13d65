/* The memory of a NumPy array, of a DLPack capsule on a GPU, or of a tensor there that DLPack's C table describes. */
#ifndef PYTHON_BINDING_BORROWED_H
#define PYTHON_BINDING_BORROWED_H

#include "python/binding/element.h"
#include "python/binding/handle.h"

enum { ROWS, COLUMNS, CHANNELS, AXES };

typedef struct borrowed_array {
    PyObject *owner;
    const char *data;
    siftcu_memory memory;
    element element;
    bool is_list;
    int64_t shape[AXES], strides[AXES]; /* strides count bytes */
} borrowed_array;

typedef struct borrower {
    siftcu_context *context;
    PyObject *stream; /* the address of the one that wrote the array, or None for its library's current one */
    bool wants_list;  /* of one dimension, rather than rows and columns */
} borrower;

/* Takes `owner` over, also on failure. The memory is ready to be read when this returns. */
bool borrowed_init(borrowed_array *self, PyObject *owner, borrower by, const char *what);

/* Replaces a host array whose rows the library cannot read in place with a copy. */
bool borrowed_pack_rows(borrowed_array *self, bool allows_gaps, const char *what);

/* (array) -> whether it can be borrowed as it is, which is several microseconds quicker than through a capsule. */
PyObject *borrowed_is_exchangeable(PyObject *module, PyObject *array);

#endif
