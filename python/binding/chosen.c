#include "python/binding/chosen.h"

#include "python/binding/input.h"
#include "python/binding/output.h"

_Static_assert(sizeof(siftcu_choice) == 16 && sizeof(siftcu_chosen_point) == 40, "siftcu/_chosen.py lays them out");

/* The library refuses a count that was cut short, as past its limit. */
static int count_in(Py_ssize_t bytes, size_t bytes_each)
{
    return (int)Py_MIN((size_t)bytes / bytes_each, INT_MAX);
}

PyObject *chosen_add_points(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *tracker;
    const siftcu_choice *points;
    Py_ssize_t bytes;
    if (!PyArg_ParseTuple(arguments, "O&y#", handle_convert, &tracker, &points, &bytes) ||
        !CALL(siftcu_tracker_add_points(tracker->object, points, count_in(bytes, sizeof *points), &err)))
        return NULL;
    Py_RETURN_NONE;
}

PyObject *chosen_remove_points(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *tracker;
    const int64_t *ids;
    Py_ssize_t bytes;
    if (!PyArg_ParseTuple(arguments, "O&y#", handle_convert, &tracker, &ids, &bytes) ||
        !CALL(siftcu_tracker_remove_points(tracker->object, ids, count_in(bytes, sizeof *ids), &err)))
        return NULL;
    Py_RETURN_NONE;
}

PyObject *chosen_add_region(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *tracker;
    long long id;
    float xy[8];
    if (!PyArg_ParseTuple(arguments, "O&L(ffffffff)", handle_convert, &tracker, &id, &xy[0], &xy[1], &xy[2], &xy[3],
                          &xy[4], &xy[5], &xy[6], &xy[7]) ||
        !CALL(siftcu_tracker_add_region(tracker->object, id, xy, &err)))
        return NULL;
    Py_RETURN_NONE;
}

PyObject *chosen_add_target(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *tracker;
    long long id;
    const siftcu_image *picture;
    if (!PyArg_ParseTuple(arguments, "O&LO&", handle_convert, &tracker, &id, input_convert_image, &picture) ||
        !CALL(siftcu_tracker_add_target(tracker->object, id, picture, &err)))
        return NULL;
    Py_RETURN_NONE;
}

PyObject *chosen_remove_surface(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *tracker;
    long long id;
    if (!PyArg_ParseTuple(arguments, "O&L", handle_convert, &tracker, &id) ||
        !CALL(siftcu_tracker_remove_surface(tracker->object, id, &err)))
        return NULL;
    Py_RETURN_NONE;
}

PyObject *chosen_wrap_points(const siftcu_tracked_frame *frame)
{
    return output_bytes(frame->chosen, frame->chosen_count * sizeof *frame->chosen);
}

PyObject *chosen_wrap_surfaces(const siftcu_tracked_frame *frame)
{
    PyObject *list = PyList_New(frame->surface_count);
    for (int i = 0; list && i < frame->surface_count; i++) {
        const siftcu_surface *surface = &frame->surfaces[i];
        PyObject *item = Py_BuildValue("LiNN", (long long)surface->id, surface->sighting,
                                       output_fit(&surface->fit, SIFTCU_MODEL_HOMOGRAPHY),
                                       output_bytes(surface->corners, sizeof surface->corners));
        if (!item || PyList_SetItem(list, i, item) != 0)
            Py_CLEAR(list);
    }
    return list;
}
