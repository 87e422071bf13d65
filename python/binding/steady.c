#include "python/binding/steady.h"

#include "python/binding/borrowed.h"
#include "python/binding/output.h"
#include "python/binding/paths.h"

#include <string.h>

static PyObject *take_ready(siftcu_stabiliser *stabiliser)
{
    PyObject *frames = PyList_New(0);
    for (const siftcu_steady_frame *frame; frames && (frame = siftcu_stabiliser_next(stabiliser));) {
        const siftcu_mesh *mesh = &frame->mesh;
        PyObject *fields =
            Py_BuildValue("NLd(ii)dNN", output_bytes(mesh->vertices, sizeof mesh->vertices), (long long)frame->frame,
                          frame->time, mesh->picture.width, mesh->picture.height, frame->kept,
                          PyBool_FromLong(frame->starts_shot), PyBool_FromLong(frame->is_limited));
        if (!fields || PyList_Append(frames, fields) != 0)
            Py_CLEAR(frames);
        Py_XDECREF(fields);
    }
    return frames;
}

PyObject *steady_add(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *frame;
    double time;
    next_frame next;
    if (!PyArg_ParseTuple(arguments, "O!d", &PyTuple_Type, &frame, &time) || !paths_get_frame(&next, frame) ||
        !CALL(siftcu_stabiliser_add(next.taker->object, &next.tracked, next.picture, time, &err)))
        return NULL;
    return take_ready(next.taker->object);
}

PyObject *steady_flush(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const handle *stabiliser;
    if (!handle_convert(capsule, &stabiliser))
        return NULL;
    siftcu_stabiliser_flush(stabiliser->object);
    return take_ready(stabiliser->object);
}

static bool borrow_pixels(borrowed_array *pixels, borrower by, PyObject *array, const char *what)
{
    if (!borrowed_init(pixels, Py_NewRef(array), by, what) || !borrowed_pack_rows(pixels, true, what))
        return false;
    if (pixels->element != UINT8 && pixels->element != UINT16)
        return RAISE(PyExc_TypeError, "%s must be uint8 or uint16", what);
    return true;
}

/* An array of another size than the mesh's picture is taken to cover the same area. */
static bool describe_plane(siftcu_warp_plane *plane, const borrowed_array *from, const borrowed_array *to,
                           siftcu_size picture)
{
    if (from->element != to->element || memcmp(from->shape, to->shape, sizeof from->shape) != 0)
        return RAISE(PyExc_ValueError, "out must have the image's shape and type");
    const int width = (int)Py_MIN(from->shape[COLUMNS], INT_MAX), height = (int)Py_MIN(from->shape[ROWS], INT_MAX);
    const siftcu_vec2 step = {(double)picture.width / Py_MAX(width, 1), (double)picture.height / Py_MAX(height, 1)};
    *plane = (siftcu_warp_plane){
        .from = from->data,
        .to = (void *)to->data,
        .from_stride = height == 1 ? 0 : from->strides[ROWS],
        .to_stride = height == 1 ? 0 : to->strides[ROWS],
        .from_memory = from->memory,
        .to_memory = to->memory,
        .width = width,
        .height = height,
        .channels = (int)Py_MIN(from->shape[CHANNELS], INT_MAX),
        .bits = from->element == UINT8 ? 8 : 16,
        .step = step,
        .origin = {(step.x - 1) / 2, (step.y - 1) / 2},
    };
    return true;
}

PyObject *steady_warp(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *warper;
    siftcu_mesh mesh;
    PyObject *vertices, *image, *out, *stream;
    if (!PyArg_ParseTuple(arguments, "O&O(ii)OOO:warp", handle_convert, &warper, &vertices, &mesh.picture.width,
                          &mesh.picture.height, &image, &out, &stream) ||
        !paths_copy_record(mesh.vertices, sizeof mesh.vertices, vertices, "a mesh"))
        return NULL;
    borrowed_array from = {0}, to = {0};
    siftcu_warp_plane plane;
    const borrower by = {.context = warper->context, .stream = stream};
    const bool done = borrow_pixels(&from, by, image, "an image") && borrow_pixels(&to, by, out, "out") &&
                      describe_plane(&plane, &from, &to, mesh.picture) &&
                      CALL(siftcu_warper_submit(warper->object, &mesh, &plane, 1, NULL, &err)) &&
                      CALL(siftcu_warper_wait(warper->object, &err));
    Py_XDECREF(from.owner);
    Py_XDECREF(to.owner);
    return done ? Py_NewRef(Py_None) : NULL;
}
