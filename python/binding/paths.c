#include "python/binding/paths.h"

#include "python/binding/input.h"
#include "python/binding/output.h"

#include <math.h>
#include <string.h>

#define RECORDS(array, count) output_bytes(array, (size_t)(count) * sizeof *(array))

/* ---- Lenses ---- */

/* `of` is & for their addresses, or + for their values. */
#define LENS_FORMAT "(iidddd(dddddddd)i)"
#define LENS_FIELDS(of, lens)                                                                                          \
    of(lens).picture.width, of(lens).picture.height, of(lens).fx, of(lens).fy, of(lens).cx, of(lens).cy,               \
        of(lens).distortion[0], of(lens).distortion[1], of(lens).distortion[2], of(lens).distortion[3],                \
        of(lens).distortion[4], of(lens).distortion[5], of(lens).distortion[6], of(lens).distortion[7],                \
        of(lens).projection

int paths_convert_lens(PyObject *fields, void *out)
{
    return PyArg_Parse(fields, LENS_FORMAT, LENS_FIELDS(&, *(siftcu_lens *)out));
}

static PyObject *wrap_lens(const siftcu_lens *lens)
{
    return Py_BuildValue(LENS_FORMAT, LENS_FIELDS(+, *lens));
}

bool paths_copy_record(void *out, size_t size, PyObject *bytes, const char *what)
{
    if (PyBytes_Size(bytes) != (Py_ssize_t)size)
        return RAISE(PyExc_ValueError, "%s is of the wrong size", what);
    memcpy(out, PyBytes_AsString(bytes), size);
    return true;
}

static int convert_pose(PyObject *bytes, void *out)
{
    return paths_copy_record(out, sizeof(siftcu_camera_pose), bytes, "a pose");
}

/* Rows of x, y and z, to work on in place. */
typedef void row_map(const siftcu_lens *lens, const siftcu_camera_pose *pose, siftcu_vec3 *row);

static PyObject *map_rows(PyObject *arguments, row_map *map)
{
    siftcu_lens lens;
    siftcu_camera_pose pose;
    Py_buffer rows;
    if (!PyArg_ParseTuple(arguments, "O&O&w*", paths_convert_lens, &lens, convert_pose, &pose, &rows))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    for (size_t i = 0; i < rows.len / sizeof(siftcu_vec3); i++)
        map(&lens, &pose, (siftcu_vec3 *)rows.buf + i);
    PyEval_RestoreThread(thread);
    PyBuffer_Release(&rows);
    Py_RETURN_NONE;
}

static void project_row(const siftcu_lens *lens, const siftcu_camera_pose *pose, siftcu_vec3 *row)
{
    siftcu_vec2 pixel;
    if (!siftcu_project_point(lens, pose, *row, &pixel))
        pixel = (siftcu_vec2){NAN, NAN};
    *row = (siftcu_vec3){pixel.x, pixel.y, 0};
}

static void cast_row(const siftcu_lens *lens, const siftcu_camera_pose *pose, siftcu_vec3 *row)
{
    *row = isfinite(row->x + row->y) ? siftcu_cast_ray(lens, pose, (siftcu_vec2){row->x, row->y})
                                     : (siftcu_vec3){NAN, NAN, NAN};
}

PyObject *paths_project(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return map_rows(arguments, project_row);
}

PyObject *paths_cast_rays(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return map_rows(arguments, cast_row);
}

/* ---- Frames ---- */

/* The frame is tracked here, where no KeyboardInterrupt can keep it from its taker. */
static bool track_image(next_frame *next, PyObject *arguments)
{
    const handle *tracker;
    const siftcu_image *image;
    const siftcu_tracked_frame *tracked;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", handle_convert, &next->taker, handle_convert, &tracker,
                          input_convert_image, &image) ||
        !CALL(siftcu_tracker_submit(tracker->object, image, &err)) ||
        !CALL(siftcu_tracker_receive(tracker->object, &tracked, &err)))
        return false;
    next->tracked = *tracked;
    next->picture = (siftcu_size){image->width, image->height};
    return true;
}

/* Its arrays are bytes, which last as long as the arguments do. */
static bool unpack_frame(next_frame *next, PyObject *arguments)
{
    siftcu_tracked_frame *frame = &next->tracked;
    *frame = (siftcu_tracked_frame){.memory = SIFTCU_MEMORY_HOST};
    Py_ssize_t points, errors, descriptors;
    PyObject *motion;
    if (!PyArg_ParseTuple(arguments, "O&(y#y#z#iiO)(ii):add_tracked", handle_convert, &next->taker, &frame->points,
                          &points, &frame->errors, &errors, &frame->descriptors, &descriptors, &frame->status,
                          &frame->frames_back, &motion, &next->picture.width, &next->picture.height))
        return false;
    frame->count = (int)Py_MIN(points / (Py_ssize_t)sizeof *frame->points, INT_MAX);
    if ((size_t)errors != frame->count * sizeof *frame->errors ||
        (frame->descriptors && descriptors != (Py_ssize_t)frame->count * SIFTCU_DESCRIPTOR_BYTES))
        return RAISE(PyExc_ValueError, "a frame's arrays must have a row for each of its %d points", frame->count);
    frame->motion.found = motion != Py_None;
    return motion == Py_None ||
           paths_copy_record(frame->motion.matrix, sizeof frame->motion.matrix, motion, "a motion");
}

bool paths_get_frame(next_frame *next, PyObject *arguments)
{
    PyObject *source = PyTuple_GetItem(arguments, 1);
    if (!source)
        return false;
    return PyTuple_Check(source) ? unpack_frame(next, arguments) : track_image(next, arguments);
}

/* ---- Solvers ---- */

PyObject *paths_add_to_solver(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    next_frame next;
    if (!paths_get_frame(&next, arguments) ||
        !CALL(siftcu_solver_add(next.taker->object, &next.tracked, next.picture, &err)))
        return NULL;
    Py_RETURN_NONE;
}

/* Signal handlers run here too. What they or the callback raise stops the solve, and stays raised. */
static bool tell_progress(void *callback, double done)
{
    const PyGILState_STATE state = PyGILState_Ensure();
    if (!PyErr_Occurred() && PyErr_CheckSignals() == 0 && callback != Py_None)
        Py_DecRef(PyObject_CallFunction(callback, "d", done));
    const bool goes_on = !PyErr_Occurred();
    PyGILState_Release(state);
    return goes_on;
}

static PyObject *wrap_shot(const siftcu_shot *shot)
{
    return Py_BuildValue("NNNiidfi(dd)dL", RECORDS(shot->frames, shot->frame_count),
                         RECORDS(shot->points, shot->point_count), wrap_lens(&shot->lens), shot->kind,
                         shot->lens_source, shot->focal_deviation, shot->error, shot->revisits, shot->readout.x,
                         shot->readout.y, shot->outlier_share, (long long)shot->weak_frame);
}

PyObject *paths_solve(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *solver;
    PyObject *callback;
    int count;
    if (!PyArg_ParseTuple(arguments, "O&O", handle_convert, &solver, &callback) ||
        !CALL(siftcu_solver_solve(solver->object, tell_progress, callback, &count, &err)))
        return NULL;
    PyObject *shots = PyList_New(count);
    for (int i = 0; shots && i < count; i++) {
        PyObject *shot = wrap_shot(siftcu_solver_shot(solver->object, i));
        if (!shot || PyList_SetItem(shots, i, shot) != 0)
            Py_CLEAR(shots);
    }
    return shots;
}

PyObject *paths_choose_views(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *solver;
    int shot, views;
    const siftcu_sparse_model *model;
    if (!PyArg_ParseTuple(arguments, "O&ii", handle_convert, &solver, &shot, &views) ||
        !CALL(siftcu_solver_choose_views(solver->object, shot, views, &model, &err)))
        return NULL;
    return Py_BuildValue("NNNN", RECORDS(model->views, model->view_count), RECORDS(model->points, model->point_count),
                         wrap_lens(&siftcu_solver_shot(solver->object, shot)->lens),
                         RECORDS(model->observations, model->observation_count));
}

/* ---- Odometers ---- */

/* As a 4 x 4 matrix, which NumPy would take microseconds to put together. */
static PyObject *wrap_pose(const siftcu_odometry *odometry)
{
    if (!odometry->is_posed)
        Py_RETURN_NONE;
    const double *r = odometry->posed.pose.rotation.m;
    const siftcu_vec3 c = odometry->posed.pose.centre;
    const double matrix[] = {r[0], r[1], r[2], c.x, r[3], r[4], r[5], c.y, r[6], r[7], r[8], c.z, 0, 0, 0, 1};
    return output_bytes(matrix, sizeof matrix);
}

PyObject *paths_add_to_odometer(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    next_frame next;
    const siftcu_odometry *got;
    if (!paths_get_frame(&next, arguments) ||
        !CALL(siftcu_odometer_add(next.taker->object, &next.tracked, next.picture, &got, &err)))
        return NULL;
    const siftcu_posed_frame *posed = &got->posed;
    return Py_BuildValue("NNiN(LifNiN)", wrap_pose(got), wrap_lens(&got->lens), got->lens_source,
                         RECORDS(got->points, got->point_count), (long long)posed->frame, posed->inliers, posed->error,
                         PyBool_FromLong(posed->is_keyframe), got->shot, PyBool_FromLong(got->has_depth));
}

PyObject *paths_locate(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *odometer;
    siftcu_vec2 pixel;
    siftcu_scene_spot spot;
    if (!PyArg_ParseTuple(arguments, "O&dd", handle_convert, &odometer, &pixel.x, &pixel.y))
        return NULL;
    if (!siftcu_odometer_locate(odometer->object, pixel, &spot))
        Py_RETURN_NONE;
    return RECORDS(&spot, 1);
}
