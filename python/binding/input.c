#include "python/binding/input.h"

#include "python/binding/element.h"

#include <stdlib.h>
#include <string.h>

#define IMAGE_CAPSULE "siftcu.image"

enum { ROWS, COLUMNS, CHANNELS, AXES };

typedef struct view {
    PyObject *owner;
    const char *data;
    siftcu_memory memory;
    element element;
    int64_t shape[AXES], strides[AXES]; /* strides count bytes */
} view;

typedef struct held_image {
    siftcu_image image, mask;
    view pixels_view, mask_view;
} held_image;

static bool check_dimensions(int dimensions, const char *what)
{
    return dimensions == 2 || dimensions == 3 ||
           RAISE(PyExc_ValueError, "%s must have rows and columns, not %d dimensions", what, dimensions);
}

static bool read_buffer(view *self, const char *what)
{
    Py_buffer buffer;
    if (PyObject_GetBuffer(self->owner, &buffer, PyBUF_RECORDS_RO) != 0)
        return false;
    const bool valid = check_dimensions(buffer.ndim, what);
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

static bool read_tensor(view *self, siftcu_context *context, const char *what)
{
    const dlpack_tensor *tensor = PyCapsule_GetPointer(self->owner, DLPACK_CAPSULE);
    if (!tensor || !check_dimensions(tensor->dimensions, what))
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

/* Takes `owner` over, also on failure. */
static bool view_init(view *self, PyObject *owner, siftcu_context *context, const char *what)
{
    *self = (view){.owner = owner, .shape[CHANNELS] = 1};
    return owner && (PyCapsule_CheckExact(owner) ? read_tensor(self, context, what) : read_buffer(self, what));
}

static bool has_packed_rows(const view *self, bool allows_gaps)
{
    const int64_t sample = element_bytes(self->element), pixel = sample * self->shape[CHANNELS];
    const int64_t row = pixel * self->shape[COLUMNS], stride = self->strides[ROWS];
    const bool rows_fit = allows_gaps ? llabs(stride) >= row && stride % sample == 0 : stride == row;
    return (self->shape[CHANNELS] == 1 || self->strides[CHANNELS] == sample) &&
           (self->shape[COLUMNS] == 1 || self->strides[COLUMNS] == pixel) && (self->shape[ROWS] == 1 || rows_fit) &&
           (uintptr_t)self->data % sample == 0;
}

/* An array that is empty or past the library's limits is left as it is, since it will not be read. */
static bool pack_rows(view *self, bool allows_gaps, siftcu_context *context, const char *what)
{
    const int64_t area = self->shape[ROWS] * self->shape[COLUMNS];
    const int64_t limit = allows_gaps ? SIFTCU_MAX_PIXELS : (int64_t)SIFTCU_MAX_FEATURES * SIFTCU_DESCRIPTOR_BYTES;
    if (!area || area > limit || has_packed_rows(self, allows_gaps))
        return true;
    if (self->memory == SIFTCU_MEMORY_DEVICE)
        return RAISE(PyExc_ValueError, "%s on a GPU must have packed rows: make a contiguous copy", what);
    PyObject *copy = PyObject_CallMethod(self->owner, "copy", NULL);
    Py_DECREF(self->owner);
    return view_init(self, copy, context, what);
}

static int clamp_to_int(int64_t count)
{
    return (int)Py_MIN(count, INT_MAX);
}

static bool choose_format(siftcu_format *format, const view *pixels, bool bgr)
{
    const element kind = pixels->element;
    const int64_t channels = pixels->shape[CHANNELS];
    if (kind != UINT8 && kind != UINT16 && kind != FLOAT32)
        return RAISE(PyExc_TypeError, "an image must be uint8, uint16 or float32");
    if (channels != 1 && channels != 3 && channels != 4)
        return RAISE(PyExc_ValueError, "an image's last axis must hold 1, 3 or 4 channels, not %d",
                     clamp_to_int(channels));
    if (channels > 1 && kind != UINT8)
        return RAISE(PyExc_TypeError, "a colour image must be uint8");
    *format = channels == 4    ? (bgr ? SIFTCU_FORMAT_BGRA8 : SIFTCU_FORMAT_RGBA8)
              : channels == 3  ? (bgr ? SIFTCU_FORMAT_BGR8 : SIFTCU_FORMAT_RGB8)
              : kind == UINT8  ? SIFTCU_FORMAT_GREY8
              : kind == UINT16 ? SIFTCU_FORMAT_GREY16
                               : SIFTCU_FORMAT_GREY_FLOAT;
    return true;
}

static bool point_at(siftcu_image *image, view *pixels, siftcu_context *context, const char *what)
{
    if (!pack_rows(pixels, true, context, what))
        return false;
    image->pixels = pixels->data;
    image->width = clamp_to_int(pixels->shape[COLUMNS]);
    image->height = clamp_to_int(pixels->shape[ROWS]);
    image->stride = image->height == 1 ? 0 : pixels->strides[ROWS];
    image->memory = pixels->memory;
    return true;
}

static bool hold_pixels(held_image *held, siftcu_context *context, PyObject *array, bool bgr)
{
    view *pixels = &held->pixels_view;
    return view_init(pixels, Py_NewRef(array), context, "an image") &&
           choose_format(&held->image.format, pixels, bgr) && point_at(&held->image, pixels, context, "an image");
}

static bool hold_mask(held_image *held, siftcu_context *context, PyObject *array)
{
    view *mask = &held->mask_view;
    if (!view_init(mask, Py_NewRef(array), context, "a mask"))
        return false;
    if ((mask->element != BOOL && mask->element != UINT8) || mask->shape[CHANNELS] != 1)
        return RAISE(PyExc_TypeError, "a mask must be one channel of bool or uint8");
    held->image.mask = &held->mask;
    return point_at(&held->mask, mask, context, "a mask");
}

static void release_image(held_image *held)
{
    Py_XDECREF(held->pixels_view.owner);
    Py_XDECREF(held->mask_view.owner);
    PyMem_Free(held);
}

static void destroy_image_capsule(PyObject *capsule)
{
    release_image(PyCapsule_GetPointer(capsule, IMAGE_CAPSULE));
}

bool input_wait(siftcu_context *context, bool on_gpu, PyObject *stream)
{
    if (!on_gpu)
        return true;
    void *address = PyLong_AsVoidPtr(stream);
    return !PyErr_Occurred() && CALL(siftcu_wait_for_stream(context, address, &err));
}

PyObject *input_image(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"", "", "", "", "bgr", "black", "white", NULL};
    const handle *owner;
    PyObject *pixels, *mask, *stream;
    int bgr = false;
    siftcu_image image = SIFTCU_IMAGE_DEFAULTS;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&OOO|$pff", names, handle_convert, &owner, &pixels, &mask,
                                     &stream, &bgr, &image.black, &image.white))
        return NULL;
    held_image *held = PyMem_Malloc(sizeof *held);
    if (!held)
        return PyErr_NoMemory();
    *held = (held_image){.image = image, .mask = SIFTCU_IMAGE_DEFAULTS};

    siftcu_context *context = owner->context;
    const bool ready =
        hold_pixels(held, context, pixels, bgr) && (mask == Py_None || hold_mask(held, context, mask)) &&
        input_wait(context, held->image.memory == SIFTCU_MEMORY_DEVICE || held->mask.memory == SIFTCU_MEMORY_DEVICE,
                   stream);
    PyObject *capsule = ready ? PyCapsule_New(held, IMAGE_CAPSULE, destroy_image_capsule) : NULL;
    if (capsule)
        return Py_BuildValue("N(iii)", capsule, held->image.width, held->image.height, held->image.format);
    release_image(held);
    return NULL;
}

int input_convert_image(PyObject *capsule, void *out)
{
    const held_image *held = capsule == Py_None ? NULL : PyCapsule_GetPointer(capsule, IMAGE_CAPSULE);
    *(const siftcu_image **)out = held ? &held->image : NULL;
    return held || capsule == Py_None;
}

static bool check_descriptors(const view *rows)
{
    if (rows->element != UINT8)
        return RAISE(PyExc_TypeError, "descriptors must be uint8");
    return (rows->shape[COLUMNS] == SIFTCU_DESCRIPTOR_BYTES && rows->shape[CHANNELS] == 1) ||
           RAISE(PyExc_ValueError, "descriptors must have the shape (N, %d)", SIFTCU_DESCRIPTOR_BYTES);
}

PyObject *input_descriptors(siftcu_features *features, siftcu_context *context, PyObject *array)
{
    view rows;
    *features = (siftcu_features)SIFTCU_FEATURES_DEFAULTS;
    if (!view_init(&rows, Py_NewRef(array), context, "descriptors") || !check_descriptors(&rows) ||
        !pack_rows(&rows, false, context, "descriptors")) {
        Py_XDECREF(rows.owner);
        return NULL;
    }
    features->memory = rows.memory;
    features->count = clamp_to_int(rows.shape[ROWS]);
    features->descriptors = (const uint8_t *)rows.data;
    return rows.owner;
}
