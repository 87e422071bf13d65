#include "python/binding/output.h"

#include <stdlib.h>

typedef struct array {
    PyObject ob_base;
    const handle *owner;
    char *data;
    int device; /* -1 for host memory */
    element element;
    int dimensions;
    Py_ssize_t shape[2], strides[2]; /* strides count bytes */
} array;

typedef struct exported_tensor {
    dlpack_managed_tensor managed;
    int64_t shape[2], strides[2];
} exported_tensor;

static PyTypeObject *array_type;

static void destroy_array(PyObject *object)
{
    Py_DECREF(((array *)object)->owner->capsule);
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

/* A consumer may call this from any thread, even after Python has ended. Its kernels may still be reading. */
static void delete_tensor(dlpack_managed_tensor *managed)
{
    if (Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        const array *self = managed->owner;
        if (self->device >= 0 && !CALL(siftcu_wait_for_device(self->owner->context, &err)))
            PyErr_WriteUnraisable(NULL);
        Py_DECREF((PyObject *)managed->owner);
        PyGILState_Release(state);
    }
    free(managed);
}

/* A consumer renames the capsule when it takes the tensor over. */
static void destroy_tensor_capsule(PyObject *capsule)
{
    if (!PyCapsule_IsValid(capsule, DLPACK_CAPSULE))
        return;
    dlpack_managed_tensor *managed = PyCapsule_GetPointer(capsule, DLPACK_CAPSULE);
    Py_DECREF((PyObject *)managed->owner);
    free(managed);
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
        .managed = {{self->data, device_type(self), Py_MAX(self->device, 0), self->dimensions,
                     element_names[self->element].type, made->shape, made->strides, 0},
                    object,
                    delete_tensor},
        .shape = {self->shape[0], self->shape[1]},
        .strides = {self->strides[0] / element_bytes(self->element), 1},
    };
    PyObject *capsule = PyCapsule_New(made, DLPACK_CAPSULE, destroy_tensor_capsule);
    if (capsule)
        Py_INCREF(object);
    else
        free(made);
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

static void release_kept(const handle *self)
{
    siftcu_release(self->object);
}

static const void *find_records(const siftcu_kept *kept, kept_array wanted)
{
    const void *const arrays[] = {
        [KEPT_KEYPOINTS] = kept->features.keypoints,
        [KEPT_DESCRIPTORS] = kept->features.descriptors,
        [KEPT_MATCHES] = kept->matches,
        [KEPT_POINTS] = kept->points,
        [KEPT_ERRORS] = siftcu_kept_errors(kept),
    };
    return arrays[wanted];
}

static PyObject *make_array(const handle *owner, field member)
{
    const siftcu_features *features = &((const siftcu_kept *)owner->object)->features;
    char *records = (char *)find_records(owner->object, member.records);
    if (!records)
        Py_RETURN_NONE;
    array *self = PyObject_New(array, array_type);
    if (!self)
        return NULL;
    Py_INCREF(owner->capsule);
    *self = (array){
        .ob_base = self->ob_base,
        .owner = owner,
        .data = records + member.offset,
        .device = features->memory == SIFTCU_MEMORY_HOST ? -1 : siftcu_context_describe(owner->context)->device,
        .element = member.element,
        .dimensions = member.columns ? 2 : 1,
        .shape = {features->count, Py_MAX(member.columns, 1)},
        .strides = {(Py_ssize_t)member.record_bytes, element_bytes(member.element)},
    };
    return (PyObject *)self;
}

PyObject *output_arrays(const handle *source, const siftcu_kept *kept, const field *fields, int field_count)
{
    PyObject *capsule =
        handle_wrap((void *)kept, release_kept, kept->features.memory == SIFTCU_MEMORY_DEVICE ? source : NULL);
    const handle *owner;
    PyObject *arrays = capsule && handle_convert(capsule, &owner) ? PyTuple_New(field_count) : NULL;
    for (int i = 0; arrays && i < field_count; i++) {
        PyObject *item = make_array(owner, fields[i]);
        if (!item || PyTuple_SetItem(arrays, i, item) != 0)
            Py_CLEAR(arrays);
    }
    Py_XDECREF(capsule);
    return arrays;
}

PyObject *output_bytes(const void *data, size_t bytes)
{
    return PyByteArray_FromStringAndSize(data, (Py_ssize_t)bytes);
}

PyObject *output_fit(const siftcu_fit *fit, siftcu_model model)
{
    if (!fit->found)
        Py_RETURN_NONE;
    return Py_BuildValue("Niifs", output_bytes(fit->matrix, sizeof fit->matrix), fit->pairs, fit->inliers, fit->error,
                         model == SIFTCU_MODEL_HOMOGRAPHY ? "homography" : "fundamental");
}
