#include "python/binding/borrowed.h"

#include <stdlib.h>
#include <string.h>

#define LEGACY_STREAM ((void *)1) /* to both DLPack and CUDA */

static bool check_dimensions(const borrowed_array *self, int dimensions, const char *what)
{
    if (self->is_list && dimensions != 1)
        return RAISE(PyExc_ValueError, "%s must have one dimension, not %d", what, dimensions);
    if (!self->is_list && dimensions != 2 && dimensions != 3)
        return RAISE(PyExc_ValueError, "%s must have rows and columns, not %d dimensions", what, dimensions);
    return true;
}

static bool read_buffer(borrowed_array *self, const char *what)
{
    Py_buffer buffer;
    if (PyObject_GetBuffer(self->owner, &buffer, PyBUF_RECORDS_RO) != 0)
        return false;
    const bool valid = check_dimensions(self, buffer.ndim, what);
    self->data = buffer.buf;
    const char *format = buffer.format + strspn(buffer.format, "@=^<");
    while (self->element < OTHER_ELEMENT && strcmp(format, element_names[self->element].format) != 0)
        self->element++;
    for (int axis = 0; valid && axis < buffer.ndim; axis++) {
        self->shape[axis] = buffer.shape[axis];
        self->strides[axis] = buffer.strides[axis];
    }
    PyBuffer_Release(&buffer); /* a NumPy array's memory lasts as long as the array */
    return valid;
}

static bool read_tensor(borrowed_array *self, const dlpack_tensor *tensor, siftcu_context *context, const char *what)
{
    if (!check_dimensions(self, tensor->dimensions, what))
        return false;
    const siftcu_context_info *info = siftcu_context_describe(context);
    if (info->backend != SIFTCU_BACKEND_CUDA || tensor->device != info->device)
        return RAISE(PyExc_ValueError, "%s cannot be on GPU %d for a context on the %s (device %d)", what,
                     tensor->device, info->backend == SIFTCU_BACKEND_CUDA ? "GPU" : "CPU", info->device);
    self->data = (const char *)tensor->data + tensor->byte_offset;
    self->memory = SIFTCU_MEMORY_DEVICE;
    while (self->element < OTHER_ELEMENT &&
           memcmp(&tensor->type, &element_names[self->element].type, sizeof tensor->type) != 0)
        self->element++;
    int64_t packed = 1;
    for (int axis = tensor->dimensions - 1; axis >= 0; packed *= tensor->shape[axis--]) {
        self->shape[axis] = tensor->shape[axis];
        self->strides[axis] = (tensor->strides ? tensor->strides[axis] : packed) * (tensor->type.bits / 8);
    }
    return true;
}

/* NULL, with no exception, if the array's type has no table that we can use. */
static const dlpack_exchange *find_exchange(PyObject *array)
{
    PyObject *capsule = PyObject_GetAttrString((PyObject *)Py_TYPE(array), DLPACK_EXCHANGE_ATTRIBUTE);
    const dlpack_exchange *table = capsule ? PyCapsule_GetPointer(capsule, DLPACK_EXCHANGE_CAPSULE) : NULL;
    Py_XDECREF(capsule);
    PyErr_Clear();
    return table && table->major_version == 1 && table->describe ? table : NULL;
}

PyObject *borrowed_is_exchangeable(PyObject *Py_UNUSED(module), PyObject *array)
{
    const dlpack_exchange *table = find_exchange(array);
    dlpack_tensor tensor;
    if (table && table->describe(array, &tensor) != 0)
        return NULL;
    return PyBool_FromLong(table && tensor.device_type == DLPACK_CUDA);
}

/* A capsule that was made with no stream named is ordered before the legacy one. */
static bool read_gpu_array(borrowed_array *self, borrower by, const char *what)
{
    dlpack_tensor tensor;
    void *stream = NULL;
    if (PyCapsule_CheckExact(self->owner)) {
        const dlpack_managed_tensor *managed = PyCapsule_GetPointer(self->owner, DLPACK_CAPSULE);
        if (!managed)
            return false;
        tensor = managed->tensor;
    } else {
        const dlpack_exchange *table = find_exchange(self->owner);
        if (!table)
            return RAISE(PyExc_TypeError, "%s must be an array", what);
        if (table->describe(self->owner, &tensor) || table->current_stream(DLPACK_CUDA, tensor.device, &stream))
            return false;
    }
    if (by.stream != Py_None)
        stream = PyLong_AsVoidPtr(by.stream);
    if (PyErr_Occurred() || !read_tensor(self, &tensor, by.context, what))
        return false;
    return CALL(siftcu_wait_for_stream(by.context, stream ? stream : LEGACY_STREAM, &err));
}

bool borrowed_init(borrowed_array *self, PyObject *owner, borrower by, const char *what)
{
    *self = (borrowed_array){.owner = owner, .is_list = by.wants_list, .shape[CHANNELS] = 1};
    if (!owner)
        return false;
    if (PyObject_CheckBuffer(owner))
        return read_buffer(self, what);
    return read_gpu_array(self, by, what);
}

static bool has_packed_rows(const borrowed_array *self, bool allows_gaps)
{
    const int64_t sample = element_bytes(self->element), pixel = sample * self->shape[CHANNELS];
    const int64_t row = pixel * self->shape[COLUMNS], stride = self->strides[ROWS];
    const bool rows_fit = allows_gaps ? llabs(stride) >= row && stride % sample == 0 : stride == row;
    return (self->shape[CHANNELS] == 1 || self->strides[CHANNELS] == sample) &&
           (self->shape[COLUMNS] == 1 || self->strides[COLUMNS] == pixel) && (self->shape[ROWS] == 1 || rows_fit) &&
           (uintptr_t)self->data % sample == 0;
}

/* An array that is empty or past the library's limits is left as it is, since it will not be read. */
bool borrowed_pack_rows(borrowed_array *self, bool allows_gaps, const char *what)
{
    const int64_t area = self->shape[ROWS] * self->shape[COLUMNS];
    const int64_t limit = allows_gaps ? SIFTCU_MAX_PIXELS : (int64_t)SIFTCU_MAX_FEATURES * SIFTCU_DESCRIPTOR_BYTES;
    if (!area || area > limit || has_packed_rows(self, allows_gaps))
        return true;
    if (self->memory == SIFTCU_MEMORY_DEVICE)
        return RAISE(PyExc_ValueError, "%s on a GPU must have packed rows: make a contiguous copy", what);
    PyObject *copy = PyObject_CallMethod(self->owner, "copy", NULL);
    Py_DECREF(self->owner);
    return borrowed_init(self, copy, (borrower){0}, what);
}
