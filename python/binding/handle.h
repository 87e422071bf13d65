/* The library's objects as Python capsules, and its errors as exceptions. */
#ifndef PYTHON_BINDING_HANDLE_H
#define PYTHON_BINDING_HANDLE_H

#include <Python.h>

#include "siftcu.h"

typedef struct handle handle;
typedef void handle_destructor(const handle *self);

struct handle {
    void *object;
    handle_destructor *destroy;   /* runs without the GIL */
    siftcu_context *context;      /* that it was made from, or NULL */
    PyObject *capsule;            /* that owns this handle */
    const handle *context_handle; /* whose capsule this keeps alive */
};

/* Takes `object` over, also on failure. Only an object with a parent keeps a context alive. */
PyObject *handle_wrap(void *object, handle_destructor *destroy, const handle *parent);

/* A converter for "O&" that gives a `const handle *`. */
int handle_convert(PyObject *capsule, void *out);

/* Raises the exception for a failed status, unless a callback has raised its own. */
bool succeeded(siftcu_status status, const siftcu_error *err);

/* Makes a call that names `&err` with the GIL released. False, with an exception raised, if it failed. */
#define CALL(call)                                                                                                     \
    __extension__({                                                                                                    \
        siftcu_error err;                                                                                              \
        PyThreadState *thread = PyEval_SaveThread();                                                                   \
        const siftcu_status status = (call);                                                                           \
        PyEval_RestoreThread(thread);                                                                                  \
        succeeded(status, &err);                                                                                       \
    })

/* Raises an exception, and is false. */
#define RAISE(type, ...) (PyErr_Format(type, __VA_ARGS__), false)

#endif
