/* The memory of a NumPy array, of a DLPack capsule on a GPU, or of a tensor there that DLPack's C table describes. */
#ifndef PYTHON_BINDING_VIEW_H
#define PYTHON_BINDING_VIEW_H

#include "python/binding/element.h"
#include "python/binding/handle.h"

enum { ROWS, COLUMNS, CHANNELS, AXES };

typedef struct view {
    PyObject *owner;
    const char *data;
    siftcu_memory memory;
    element element;
    int64_t shape[AXES], strides[AXES]; /* strides count bytes */
} view;

typedef struct borrower {
    siftcu_context *context;
    PyObject *stream; /* the address of the one that wrote the array, or None for its library's current one */
} borrower;

/* Takes `owner` over, also on failure. The memory is ready to be read when this returns. */
bool view_init(view *self, PyObject *owner, borrower by, const char *what);

/* Replaces a host array whose rows the library cannot read in place with a copy. */
bool view_pack_rows(view *self, bool allows_gaps, const char *what);

/* (array) -> whether a view can take it as it is, which is several microseconds quicker than through a capsule. */
PyObject *view_is_exchangeable(PyObject *module, PyObject *array);

#endif
