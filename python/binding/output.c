#include "python/binding/output.h"

#include <stdlib.h>
#include <string.h>

typedef struct array {
    PyObject ob_base;
    PyObject *owner;
    char *data;
    int device; /* -1 for host memory */
    element element;
    int dimensions;
    Py_ssize_t shape[2], strides[2]; /* strides count bytes */
} array;

typedef struct exported_tensor {
    dlpack_tensor tensor;
    int64_t shape[2], strides[2];
} exported_tensor;

static PyTypeObject *array_type;

static void destroy_array(PyObject *object)
{
    Py_DECREF(((array *)object)->owner);
    PyObject_Free(object);
    Py_DECREF(array_type);
}

static int get_buffer(PyObject *object, Py_buffer *buffer, int flags)
{
    array *self = (array *)object;
    if (self->device >= 0 || (flags & PyBUF_STRIDES) != PyBUF_STRIDES) {
        buffer->obj = NULL;
        PyErr_SetString(PyExc_BufferError, "the array is not plain host memory");
        return -1;
    }
    *buffer = (Py_buffer){
        .buf = self->data,
        .obj = Py_NewRef(object),
        .len = self->shape[0] * self->shape[1] * element_bytes(self->element),
        .itemsize = element_bytes(self->element),
        .ndim = self->dimensions,
        .format = (char *)element_names[self->element].format,
        .shape = self->shape,
        .strides = self->strides,
    };
    return 0;
}

/* A consumer may call this from any thread, even after Python has ended. */
static void delete_tensor(dlpack_tensor *tensor)
{
    if (Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF((PyObject *)tensor->owner);
        PyGILState_Release(state);
    }
    free(tensor);
}

/* A consumer renames the capsule when it takes the tensor over. */
static void destroy_tensor_capsule(PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, DLPACK_CAPSULE))
        delete_tensor(PyCapsule_GetPointer(capsule, DLPACK_CAPSULE));
}

static int device_type(const array *self)
{
    return self->device < 0 ? DLPACK_CPU : DLPACK_CUDA;
}

static PyObject *export_tensor(PyObject *object, PyObject *Py_UNUSED(nothing))
{
    const array *self = (array *)object;
    exported_tensor *made = malloc(sizeof *made);
    if (!made)
        return PyErr_NoMemory();
    *made = (exported_tensor){
        .tensor = {self->data, device_type(self), Py_MAX(self->device, 0), self->dimensions,
                   element_names[self->element].type, made->shape, made->strides, 0, Py_NewRef(object), delete_tensor},
        .shape = {self->shape[0], self->shape[1]},
        .strides = {self->strides[0] / element_bytes(self->element), 1},
    };
    PyObject *capsule = PyCapsule_New(made, DLPACK_CAPSULE, destroy_tensor_capsule);
    if (!capsule)
        delete_tensor(&made->tensor);
    return capsule;
}

static PyObject *get_device(PyObject *object, PyObject *Py_UNUSED(nothing))
{
    const array *self = (array *)object;
    return Py_BuildValue("ii", device_type(self), Py_MAX(self->device, 0));
}

static PyObject *get_shape(PyObject *object, PyObject *Py_UNUSED(nothing))
{
    const array *self = (array *)object;
    return Py_BuildValue(self->dimensions == 1 ? "(n)" : "(nn)", self->shape[0], self->shape[1]);
}

bool output_init(PyObject *module)
{
    static PyMethodDef methods[] = {
        {"dlpack", export_tensor, METH_NOARGS, NULL},
        {"device", get_device, METH_NOARGS, NULL},
        {"shape", get_shape, METH_NOARGS, NULL},
        {0},
    };
    static PyType_Slot slots[] = {
        {Py_tp_dealloc, destroy_array}, {Py_bf_getbuffer, get_buffer}, {Py_tp_methods, methods}, {0}};
    static PyType_Spec spec = {"siftcu._binding.Array", sizeof(array), 0, Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    array_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return array_type && PyModule_AddType(module, array_type) == 0;
}

static void free_host_copy(const handle *self)
{
    free(self->object);
}

/* This waits for the GPU, so a consumer's queued kernels never read freed memory. */
static void free_device_copy(const handle *self)
{
    siftcu_free(self->context, SIFTCU_MEMORY_DEVICE, self->object);
}

/* Points `from` at a copy, and returns its owner. Host copies are not pinned, since a caller may keep any number. */
static PyObject *copy_records(const handle *source, records *from)
{
    const size_t bytes = from->count * from->record_bytes;
    const bool on_host = from->memory == SIFTCU_MEMORY_HOST;
    void *copy = on_host ? malloc(Py_MAX(bytes, 1)) : NULL;
    if (on_host && !copy)
        return PyErr_NoMemory();
    if (!on_host && !CALL(siftcu_alloc(source->context, SIFTCU_MEMORY_DEVICE, bytes, &copy, &err)))
        return NULL;
    PyObject *owner = handle_wrap(copy, on_host ? free_host_copy : free_device_copy, on_host ? NULL : source);
    if (owner && on_host && bytes)
        memcpy(copy, from->data, bytes);
    if (owner && !on_host && !CALL(siftcu_copy(source->context, copy, from->data, bytes, &err)))
        Py_CLEAR(owner);
    from->data = copy;
    return owner;
}

static PyObject *make_array(PyObject *owner, const records *from, int device, field member)
{
    array *self = PyObject_New(array, array_type);
    if (self)
        *self = (array){
            .ob_base = self->ob_base,
            .owner = Py_NewRef(owner),
            .data = (char *)from->data + member.offset,
            .device = device,
            .element = member.element,
            .dimensions = member.columns ? 2 : 1,
            .shape = {from->count, Py_MAX(member.columns, 1)},
            .strides = {(Py_ssize_t)from->record_bytes, element_bytes(member.element)},
        };
    return (PyObject *)self;
}

PyObject *output_arrays(const handle *source, records from, bool copy, const field *fields, int field_count)
{
    const int device = from.memory == SIFTCU_MEMORY_HOST ? -1 : siftcu_context_describe(source->context)->device;
    PyObject *owner = copy ? copy_records(source, &from) : Py_NewRef(source->capsule);
    PyObject *arrays = owner ? PyTuple_New(field_count) : NULL;
    for (int i = 0; arrays && i < field_count; i++) {
        PyObject *item = make_array(owner, &from, device, fields[i]);
        if (!item || PyTuple_SetItem(arrays, i, item) != 0)
            Py_CLEAR(arrays);
    }
    Py_XDECREF(owner);
    return arrays;
}
