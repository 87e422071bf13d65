#include "python/binding/output.h"

#include <stdlib.h>
#include <string.h>

typedef struct array {
    PyObject ob_base;
    const handle *owner;
    char *data;
    int device; /* -1 for host memory */
    element element;
    int dimensions;
    Py_ssize_t shape[3], strides[3]; /* strides count bytes; only a colour image has the third */
} array;

typedef struct exported_tensor {
    dlpack_managed_tensor managed;
    int64_t shape[3], strides[3];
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
        .len = self->shape[0] * self->shape[1] * self->strides[1],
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
        .shape = {self->shape[0], self->shape[1], self->shape[2]},
        .strides = {self->strides[0] / element_bytes(self->element), self->strides[1] / element_bytes(self->element),
                    1},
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
    static const char *const formats[] = {"(n)", "(nn)", "(nnn)"};
    return Py_BuildValue(formats[self->dimensions - 1], self->shape[0], self->shape[1], self->shape[2]);
}

static Py_ssize_t row_bytes(const array *self)
{
    return self->shape[1] * self->strides[1];
}

static bool has_gaps(const array *self)
{
    return self->strides[0] != row_bytes(self);
}

static PyObject *is_packed(PyObject *object, PyObject *Py_UNUSED(nothing))
{
    return PyBool_FromLong(!has_gaps((array *)object));
}

/* An Array that shares in the owner of `layout`. */
static PyObject *new_array(array layout)
{
    array *self = PyObject_New(array, array_type);
    if (!self)
        return NULL;
    Py_INCREF(layout.owner->capsule);
    layout.ob_base = self->ob_base;
    *self = layout;
    return (PyObject *)self;
}

/* Takes over `memory`, which holds the rows of `layout` with no gaps. */
static PyObject *new_packed_array(array layout, void *memory, handle_destructor *destroy)
{
    PyObject *capsule = handle_wrap(memory, destroy, layout.owner->context ? layout.owner : NULL);
    layout.data = memory;
    layout.strides[0] = row_bytes(&layout);
    PyObject *packed = capsule && handle_convert(capsule, &layout.owner) ? new_array(layout) : NULL;
    Py_XDECREF(capsule);
    return packed;
}

/* A field is a few words, and goes column by column, since a copy of a fixed size needs no call. */
static void pack_field(char *to, const char *from, const array *layout)
{
    const Py_ssize_t rows = layout->shape[0], stride = layout->strides[0], bytes = row_bytes(layout);
    for (Py_ssize_t at = 0; at < bytes; at += sizeof(uint32_t))
        for (Py_ssize_t row = 0; row < rows; row++)
            memcpy(to + row * bytes + at, from + row * stride + at, sizeof(uint32_t));
}

static void free_on_host(const handle *self)
{
    free(self->object);
}

static void free_on_device(const handle *self)
{
    siftcu_free(self->context, SIFTCU_MEMORY_DEVICE, self->object);
}

static PyObject *copy_on_host(array layout)
{
    char *memory = malloc(layout.shape[0] * row_bytes(&layout) + 1);
    if (!memory)
        return PyErr_NoMemory();
    pack_field(memory, layout.data, &layout);
    return new_packed_array(layout, memory, free_on_host);
}

static PyObject *copy_on_device(PyObject *object, PyObject *Py_UNUSED(nothing))
{
    const array *self = (array *)object;
    siftcu_context *context = self->owner->context;
    const size_t rows = self->shape[0], bytes = row_bytes(self);
    void *memory = NULL;
    const bool done = CALL(siftcu_alloc(context, SIFTCU_MEMORY_DEVICE, rows * bytes, &memory, &err)) &&
                      CALL(siftcu_copy_rows(context, memory, self->data, self->strides[0], bytes, rows, &err));
    if (done)
        return new_packed_array(*self, memory, free_on_device);
    siftcu_free(context, SIFTCU_MEMORY_DEVICE, memory);
    return NULL;
}

bool output_init(PyObject *module)
{
    static PyMethodDef methods[] = {
        {"dlpack", export_tensor, METH_NOARGS, NULL}, {"device", get_device, METH_NOARGS, NULL},
        {"shape", get_shape, METH_NOARGS, NULL},      {"is_packed", is_packed, METH_NOARGS, NULL},
        {"copy", copy_on_device, METH_NOARGS, NULL},  {0},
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
    const array layout = {
        .owner = owner,
        .data = records + member.offset,
        .device = features->memory == SIFTCU_MEMORY_HOST ? -1 : siftcu_context_describe(owner->context)->device,
        .element = member.element,
        .dimensions = member.columns ? 2 : 1,
        .shape = {features->count, Py_MAX(member.columns, 1)},
        .strides = {(Py_ssize_t)member.record_bytes, element_bytes(member.element)},
    };
    return features->memory == SIFTCU_MEMORY_HOST && has_gaps(&layout) ? copy_on_host(layout) : new_array(layout);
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

PyObject *output_image(const handle *owner, const siftcu_image *image, element sample)
{
    const int pixel_bytes = siftcu_pixel_size(image->format), channels = pixel_bytes / element_bytes(sample);
    return new_array((array){
        .owner = owner,
        .data = (char *)image->pixels,
        .device = image->memory == SIFTCU_MEMORY_HOST ? -1 : siftcu_context_describe(owner->context)->device,
        .element = sample,
        .dimensions = channels > 1 ? 3 : 2,
        .shape = {image->height, image->width, channels},
        .strides = {image->stride, pixel_bytes, element_bytes(sample)},
    });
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
