#include "python/binding/handle.h"

#define CAPSULE "siftcu.handle"

static void destroy_object(const handle *self)
{
    PyThreadState *thread = PyEval_SaveThread();
    self->destroy(self);
    PyEval_RestoreThread(thread);
}

static void destroy_capsule(PyObject *capsule)
{
    handle *self = PyCapsule_GetPointer(capsule, CAPSULE);
    destroy_object(self);
    if (self->context_handle)
        Py_DECREF(self->context_handle->capsule);
    PyMem_Free(self);
}

PyObject *handle_wrap(void *object, handle_destructor *destroy, const handle *parent)
{
    const handle *context_handle = parent && parent->context_handle ? parent->context_handle : parent;
    handle made = {.object = object,
                   .destroy = destroy,
                   .context = context_handle ? context_handle->object : NULL,
                   .context_handle = context_handle};
    handle *self = PyMem_Malloc(sizeof *self);
    if (self)
        made.capsule = PyCapsule_New(self, CAPSULE, destroy_capsule);
    else
        PyErr_NoMemory();
    if (!self || !made.capsule) {
        destroy_object(&made);
        PyMem_Free(self);
        return NULL;
    }
    if (context_handle)
        Py_INCREF(context_handle->capsule);
    *self = made;
    return made.capsule;
}

int handle_convert(PyObject *capsule, void *out)
{
    const handle **self = out;
    *self = PyCapsule_GetPointer(capsule, CAPSULE);
    return *self != NULL;
}

bool succeeded(siftcu_status status, const siftcu_error *err)
{
    if (status != SIFTCU_OK && PyErr_Occurred())
        return false;
    switch (status) {
    case SIFTCU_OK:
        return true;
    case SIFTCU_ERROR_ARGUMENT:
    case SIFTCU_ERROR_LIMIT:
        return RAISE(PyExc_ValueError, "%s", err->message);
    case SIFTCU_ERROR_MEMORY:
        return RAISE(PyExc_MemoryError, "%s", err->message);
    case SIFTCU_ERROR_INPUT:
        return RAISE(PyExc_OSError, "%s", err->message);
    default:
        return RAISE(PyExc_RuntimeError, "%s", err->message);
    }
}
