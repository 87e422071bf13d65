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

    const borrower by = {.context = owner->context, .stream = stream};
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

typedef struct row_type {
    const char *what, *element_name;
    element element;
    int columns;
} row_type;

static bool check_rows(const borrowed_array *rows, row_type type)
{
    if (rows->element != type.element)
        return RAISE(PyExc_TypeError, "%s must be %s", type.what, type.element_name);
    if (rows->shape[COLUMNS] != type.columns || rows->shape[CHANNELS] != 1)
        return RAISE(PyExc_ValueError, "%s must have the shape (N, %d)", type.what, type.columns);
    return true;
}

/* Fills in the features' memory and count. */
static borrowed_array borrow_rows(siftcu_features *features, borrower by, PyObject *array, row_type type)
{
    borrowed_array rows;
    *features = (siftcu_features)SIFTCU_FEATURES_DEFAULTS;
    if (!borrowed_init(&rows, Py_NewRef(array), by, type.what) || !check_rows(&rows, type) ||
        !borrowed_pack_rows(&rows, false, type.what))
        Py_CLEAR(rows.owner);
    features->memory = rows.memory;
    features->count = clamp_to_int(rows.shape[ROWS]);
    return rows;
}

PyObject *input_descriptors(siftcu_features *features, borrower by, PyObject *array)
{
    const row_type type = {"descriptors", "uint8", UINT8, SIFTCU_DESCRIPTOR_BYTES};
    const borrowed_array rows = borrow_rows(features, by, array, type);
    features->descriptors = (const uint8_t *)rows.data;
    return rows.owner;
}

PyObject *input_keypoints(siftcu_features *features, borrower by, PyObject *array)
{
    const row_type type = {"keypoints", "float32", FLOAT32, KEYPOINT_COLUMNS};
    const borrowed_array rows = borrow_rows(features, by, array, type);
    features->keypoints = (const siftcu_keypoint *)rows.data;
    return rows.owner;
}

static bool lies_in_matches(const borrowed_array *index)
{
    return index->strides[ROWS] == sizeof(siftcu_match);
}

static bool check_matches(const borrowed_array *index, int count)
{
    if (index->shape[ROWS] != count)
        return RAISE(PyExc_ValueError, "there must be a match for each of the %d queries, not %d", count,
                     clamp_to_int(index->shape[ROWS]));
    if (index->element != INT32 || (!lies_in_matches(index) && count > 1 && index->strides[ROWS] != sizeof(int32_t)))
        return RAISE(PyExc_ValueError, "matches on a GPU must be a Matcher's own index, or contiguous int32");
    return true;
}

/* Puts each index of a contiguous array into a siftcu_match on the host. */
static bool make_matches(borrowed_array *index, siftcu_context *context, int count)
{
    PyObject *owner = PyByteArray_FromStringAndSize(NULL, count * (Py_ssize_t)(sizeof(siftcu_match) + sizeof(int32_t)));
    if (!owner)
        return false;
    siftcu_match *matches = (siftcu_match *)PyByteArray_AsString(owner);
    int32_t *indices = (int32_t *)(matches + count);
    const bool copied = CALL(siftcu_copy(context, indices, index->data, count * sizeof *indices, &err));
    for (int i = 0; copied && i < count; i++)
        matches[i] = (siftcu_match){.index = indices[i]};
    Py_DECREF(index->owner);
    *index = (borrowed_array){.owner = owner, .data = (char *)matches, .memory = SIFTCU_MEMORY_HOST};
    return copied;
}

PyObject *input_matches(borrowed_array *index, borrower by, PyObject *array, int count)
{
    by.wants_list = true;
    if (!borrowed_init(index, Py_NewRef(array), by, "matches") || !check_matches(index, count) ||
        (!lies_in_matches(index) && !make_matches(index, by.context, count)))
        Py_CLEAR(index->owner);
    return index->owner;
}
