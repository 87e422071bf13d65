#include "python/binding/input.h"

#define IMAGE_CAPSULE "siftcu.image"

typedef struct held_image {
    siftcu_image image, mask;
    borrowed_array pixels_array, mask_array;
} held_image;

static int clamp_to_int(int64_t count)
{
    return (int)Py_MIN(count, INT_MAX);
}

static bool choose_format(siftcu_format *format, const borrowed_array *pixels, bool bgr)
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

static bool point_at(siftcu_image *image, borrowed_array *pixels, const char *what)
{
    if (!borrowed_pack_rows(pixels, true, what))
        return false;
    image->pixels = pixels->data;
    image->width = clamp_to_int(pixels->shape[COLUMNS]);
    image->height = clamp_to_int(pixels->shape[ROWS]);
    image->stride = image->height == 1 ? 0 : pixels->strides[ROWS];
    image->memory = pixels->memory;
    return true;
}

static bool hold_pixels(held_image *held, borrower by, PyObject *array, bool bgr)
{
    borrowed_array *pixels = &held->pixels_array;
    return borrowed_init(pixels, Py_NewRef(array), by, "an image") && choose_format(&held->image.format, pixels, bgr) &&
           point_at(&held->image, pixels, "an image");
}

static bool hold_mask(held_image *held, borrower by, PyObject *array)
{
    borrowed_array *mask = &held->mask_array;
    if (!borrowed_init(mask, Py_NewRef(array), by, "a mask"))
        return false;
    if ((mask->element != BOOL && mask->element != UINT8) || mask->shape[CHANNELS] != 1)
        return RAISE(PyExc_TypeError, "a mask must be one channel of bool or uint8");
    held->image.mask = &held->mask;
    return point_at(&held->mask, mask, "a mask");
}

static void release_image(held_image *held)
{
    Py_XDECREF(held->pixels_array.owner);
    Py_XDECREF(held->mask_array.owner);
    PyMem_Free(held);
}

static void destroy_image_capsule(PyObject *capsule)
{
    release_image(PyCapsule_GetPointer(capsule, IMAGE_CAPSULE));
}

PyObject *input_image(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"", "", "", "", "bgr", "black", "white", NULL};
    const handle *owner;
    PyObject *pixels, *mask, *stream;
    int bgr = false;
    siftcu_image image = SIFTCU_IMAGE_DEFAULTS;
    image.black = image.white = SIFTCU_FROM_IMAGE;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&OOO|$pff", names, handle_convert, &owner, &pixels, &mask,
                                     &stream, &bgr, &image.black, &image.white))
        return NULL;
    held_image *held = PyMem_Malloc(sizeof *held);
    if (!held)
        return PyErr_NoMemory();
    *held = (held_image){.image = image, .mask = SIFTCU_IMAGE_DEFAULTS};

    const borrower by = {owner->context, stream};
    const bool ready = hold_pixels(held, by, pixels, bgr) && (mask == Py_None || hold_mask(held, by, mask));
    PyObject *capsule = ready ? PyCapsule_New(held, IMAGE_CAPSULE, destroy_image_capsule) : NULL;
    if (!capsule)
        release_image(held);
    return capsule;
}

int input_convert_image(PyObject *capsule, void *out)
{
    const held_image *held = capsule == Py_None ? NULL : PyCapsule_GetPointer(capsule, IMAGE_CAPSULE);
    *(const siftcu_image **)out = held ? &held->image : NULL;
    return held || capsule == Py_None;
}

static bool check_descriptors(const borrowed_array *rows)
{
    if (rows->element != UINT8)
        return RAISE(PyExc_TypeError, "descriptors must be uint8");
    if (rows->shape[COLUMNS] != SIFTCU_DESCRIPTOR_BYTES || rows->shape[CHANNELS] != 1)
        return RAISE(PyExc_ValueError, "descriptors must have the shape (N, %d)", SIFTCU_DESCRIPTOR_BYTES);
    return true;
}

PyObject *input_descriptors(siftcu_features *features, borrower by, PyObject *array)
{
    borrowed_array rows;
    *features = (siftcu_features)SIFTCU_FEATURES_DEFAULTS;
    if (!borrowed_init(&rows, Py_NewRef(array), by, "descriptors") || !check_descriptors(&rows) ||
        !borrowed_pack_rows(&rows, false, "descriptors")) {
        Py_XDECREF(rows.owner);
        return NULL;
    }
    features->memory = rows.memory;
    features->count = clamp_to_int(rows.shape[ROWS]);
    features->descriptors = (const uint8_t *)rows.data;
    return rows.owner;
}
