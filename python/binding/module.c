/* siftcu._binding: a function for each call of the library. siftcu/_binding.pyi gives their signatures. */
#include "python/binding/module.h"

#include "python/binding/chosen.h"
#include "python/binding/create.h"
#include "python/binding/gallery.h"
#include "python/binding/input.h"
#include "python/binding/output.h"
#include "python/binding/paths.h"
#include "python/binding/steady.h"

#include <string.h>

#define FIELDS(list) list, sizeof(list) / sizeof *(list)

#define MEMBER(records, type, member) records, sizeof(type), offsetof(type, member)
#define DESCRIPTORS KEPT_DESCRIPTORS, SIFTCU_DESCRIPTOR_BYTES, 0, UINT8, SIFTCU_DESCRIPTOR_BYTES

static const field feature_fields[] = {
    {MEMBER(KEPT_KEYPOINTS, siftcu_keypoint, x), FLOAT32, KEYPOINT_COLUMNS},
    {DESCRIPTORS},
};
static const field match_fields[] = {
    {MEMBER(KEPT_MATCHES, siftcu_match, index), INT32, 0},
    {MEMBER(KEPT_MATCHES, siftcu_match, distance), FLOAT32, 0},
};
static const field point_fields[] = {
    {MEMBER(KEPT_POINTS, siftcu_track_point, track), INT64, 0},
    {MEMBER(KEPT_POINTS, siftcu_track_point, keypoint), FLOAT32, KEYPOINT_COLUMNS},
    {MEMBER(KEPT_POINTS, siftcu_track_point, age), INT32, 0},
    {MEMBER(KEPT_POINTS, siftcu_track_point, previous_index), INT32, 0},
    {MEMBER(KEPT_POINTS, siftcu_track_point, previous_x), FLOAT32, 2},
    {MEMBER(KEPT_POINTS, siftcu_track_point, background), INT32, 0},
    {KEPT_ERRORS, sizeof(float), 0, FLOAT32, 0},
    {DESCRIPTORS},
};

static PyObject *extract(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *extractor;
    const siftcu_image *image;
    const siftcu_features *found;
    const siftcu_kept *kept;
    if (!PyArg_ParseTuple(arguments, "O&O&", handle_convert, &extractor, input_convert_image, &image) ||
        !CALL(siftcu_extract(extractor->object, image, &found, &err)) ||
        !CALL(siftcu_extractor_keep(extractor->object, &kept, &err)))
        return NULL;
    return output_arrays(extractor, kept, FIELDS(feature_fields));
}

static PyObject *match(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *matcher;
    PyObject *first, *second, *stream;
    if (!PyArg_ParseTuple(arguments, "O&OOO", handle_convert, &matcher, &first, &second, &stream))
        return NULL;
    siftcu_features queries, candidates;
    const siftcu_match *matches;
    const siftcu_kept *kept;
    const borrower by = {.context = matcher->context, .stream = stream};
    first = input_descriptors(&queries, by, first);
    second = first ? input_descriptors(&candidates, by, second) : NULL;
    const bool done = second && CALL(siftcu_match_features(matcher->object, &queries, &candidates, &matches, &err)) &&
                      CALL(siftcu_matcher_keep(matcher->object, &kept, &err));
    Py_XDECREF(first);
    Py_XDECREF(second);
    return done ? output_arrays(matcher, kept, FIELDS(match_fields)) : NULL;
}

/* The fit, and a flag for each of `count` pairs or queries. */
static PyObject *wrap_fitted(const siftcu_fitted *fitted, int count)
{
    PyObject *flags = PyByteArray_FromStringAndSize(NULL, count);
    if (!flags)
        return NULL;
    char *inliers = PyByteArray_AsString(flags);
    memset(inliers, 0, count);
    for (int i = 0; i < fitted->fit.pairs; i++)
        inliers[fitted->queries ? fitted->queries[i] : i] = (char)fitted->inliers[i];
    return Py_BuildValue("NN", output_fit(&fitted->fit, fitted->model), flags);
}

/* The options of both ways to fit. */
#define FIT_NAMES "model", "threshold", "simplest", NULL
#define FIT_FORMAT "|$O&fO&:fit"
#define FIT_TARGETS(params) convert_model, &(params).model, &(params).threshold, convert_bool, &(params).simplest

static PyObject *fit_pairs(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"", "", FIT_NAMES};
    const handle *fitter;
    Py_buffer pairs;
    siftcu_fit_params params = SIFTCU_FIT_DEFAULTS;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&y*" FIT_FORMAT, names, handle_convert, &fitter, &pairs,
                                     FIT_TARGETS(params)))
        return NULL;
    const int count = (int)Py_MIN(pairs.len / (Py_ssize_t)sizeof(siftcu_pair), INT_MAX);
    const siftcu_fitted *fitted;
    const bool done = CALL(siftcu_fitter_fit_pairs(fitter->object, &params, pairs.buf, count, &fitted, &err));
    PyBuffer_Release(&pairs);
    return done ? wrap_fitted(fitted, count) : NULL;
}

static PyObject *fit_matches(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"", "", "", "", "", FIT_NAMES};
    const handle *fitter;
    PyObject *first, *second, *matches, *stream;
    siftcu_fit_params params = SIFTCU_FIT_DEFAULTS;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&OOOO" FIT_FORMAT, names, handle_convert, &fitter, &first,
                                     &second, &matches, &stream, FIT_TARGETS(params)))
        return NULL;
    siftcu_features queries, candidates;
    borrowed_array index;
    const siftcu_fitted *fitted;
    const borrower by = {.context = fitter->context, .stream = stream};
    first = input_keypoints(&queries, by, first);
    second = first ? input_keypoints(&candidates, by, second) : NULL;
    matches = second ? input_matches(&index, by, matches, queries.count) : NULL;
    const bool done =
        matches && CALL(siftcu_fitter_fit_matches(fitter->object, &params, &queries, &candidates,
                                                  (const siftcu_match *)index.data, index.memory, &fitted, &err));
    Py_XDECREF(first);
    Py_XDECREF(second);
    Py_XDECREF(matches);
    return done ? wrap_fitted(fitted, queries.count) : NULL;
}

static PyObject *set_target(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *tracker;
    const siftcu_image *image;
    if (!PyArg_ParseTuple(arguments, "O&O&", handle_convert, &tracker, input_convert_image, &image) ||
        !CALL(siftcu_tracker_set_target(tracker->object, image, &err)))
        return NULL;
    Py_RETURN_NONE;
}

/* The list of images in flight changes here, where no KeyboardInterrupt can come between it and the call. */
static PyObject *submit(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *tracker;
    PyObject *in_flight, *lent;
    const siftcu_image *image;
    if (!PyArg_ParseTuple(arguments, "O&O!O", handle_convert, &tracker, &PyList_Type, &in_flight, &lent) ||
        !input_convert_image(lent, &image) || PyList_Append(in_flight, lent) != 0)
        return NULL;
    if (CALL(siftcu_tracker_submit(tracker->object, image, &err)))
        Py_RETURN_NONE;
    (void)PySequence_DelItem(in_flight, -1);
    return NULL;
}

PyObject *module_wrap_tracked(const handle *tracker, const siftcu_tracked_frame *frame)
{
    static const char *const statuses[] = {"first", "ok", "lost", "cut"};
    const siftcu_kept *kept;
    if (!CALL(siftcu_tracker_keep(tracker->object, &kept, &err)))
        return NULL;
    PyObject *points = output_arrays(tracker, kept, FIELDS(point_fields));
    if (!points)
        return NULL;
    return Py_BuildValue("NsiNNNNN", points, statuses[frame->status], frame->frames_back,
                         output_fit(&frame->motion, SIFTCU_MODEL_HOMOGRAPHY),
                         output_fit(&frame->target, SIFTCU_MODEL_HOMOGRAPHY),
                         output_bytes(frame->target_corners, sizeof frame->target_corners), chosen_wrap_points(frame),
                         chosen_wrap_surfaces(frame));
}

static PyObject *receive_frame(const handle *tracker)
{
    const siftcu_tracked_frame *frame;
    return CALL(siftcu_tracker_receive(tracker->object, &frame, &err)) ? module_wrap_tracked(tracker, frame) : NULL;
}

static PyObject *receive(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *tracker;
    PyObject *in_flight;
    if (!PyArg_ParseTuple(arguments, "O&O!", handle_convert, &tracker, &PyList_Type, &in_flight))
        return NULL;
    PyObject *oldest = PyList_GetSlice(in_flight, 0, 1);
    PyObject *frame = oldest && PyList_SetSlice(in_flight, 0, 1, NULL) == 0 ? receive_frame(tracker) : NULL;
    Py_XDECREF(oldest);
    return frame;
}

static PyObject *track(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *tracker;
    const siftcu_image *image;
    if (!PyArg_ParseTuple(arguments, "O&O&", handle_convert, &tracker, input_convert_image, &image) ||
        !CALL(siftcu_tracker_submit(tracker->object, image, &err)))
        return NULL;
    return receive_frame(tracker);
}

static PyObject *restart(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const handle *tracker;
    if (!handle_convert(capsule, &tracker))
        return NULL;
    siftcu_tracker_restart(tracker->object);
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"context", WITH_KEYWORDS(create_context), NULL},
    {"extractor", WITH_KEYWORDS(create_extractor), NULL},
    {"matcher", WITH_KEYWORDS(create_matcher), NULL},
    {"tracker", WITH_KEYWORDS(create_tracker), NULL},
    {"image", WITH_KEYWORDS(input_image), NULL},
    {"fitter", create_fitter, METH_O, NULL},
    {"fit_pairs", WITH_KEYWORDS(fit_pairs), NULL},
    {"fit_matches", WITH_KEYWORDS(fit_matches), NULL},
    {"gallery", WITH_KEYWORDS(create_gallery), NULL},
    {"set_view", gallery_set, METH_VARARGS, NULL},
    {"match_pairs", gallery_match, METH_VARARGS, NULL},
    {"is_exchangeable", borrowed_is_exchangeable, METH_O, NULL},
    {"extract", extract, METH_VARARGS, NULL},
    {"match", match, METH_VARARGS, NULL},
    {"submit", submit, METH_VARARGS, NULL},
    {"set_target", set_target, METH_VARARGS, NULL},
    {"add_points", chosen_add_points, METH_VARARGS, NULL},
    {"remove_points", chosen_remove_points, METH_VARARGS, NULL},
    {"add_region", chosen_add_region, METH_VARARGS, NULL},
    {"add_target", chosen_add_target, METH_VARARGS, NULL},
    {"remove_surface", chosen_remove_surface, METH_VARARGS, NULL},
    {"receive", receive, METH_VARARGS, NULL},
    {"track", track, METH_VARARGS, NULL},
    {"restart", restart, METH_O, NULL},
    {"project", paths_project, METH_VARARGS, NULL},
    {"cast_rays", paths_cast_rays, METH_VARARGS, NULL},
    {"solver", create_solver, METH_VARARGS, NULL},
    {"odometer", create_odometer, METH_VARARGS, NULL},
    {"add_to_solver", paths_add_to_solver, METH_VARARGS, NULL},
    {"add_to_odometer", paths_add_to_odometer, METH_VARARGS, NULL},
    {"solve", paths_solve, METH_VARARGS, NULL},
    {"choose_views", paths_choose_views, METH_VARARGS, NULL},
    {"locate", paths_locate, METH_VARARGS, NULL},
    {"stabiliser", WITH_KEYWORDS(create_stabiliser), NULL},
    {"add_to_stabiliser", steady_add, METH_VARARGS, NULL},
    {"flush", steady_flush, METH_O, NULL},
    {"warper", create_warper, METH_O, NULL},
    {"warp", steady_warp, METH_VARARGS, NULL},
    {0},
};

static bool add_real(PyObject *module, const char *name, double value)
{
    PyObject *real = PyFloat_FromDouble(value);
    const bool added = real && PyModule_AddObjectRef(module, name, real) == 0;
    Py_XDECREF(real);
    return added;
}

PyMODINIT_FUNC PyInit__binding(void);

PyMODINIT_FUNC PyInit__binding(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "siftcu._binding", .m_size = -1,
                                     .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && (!output_init(module) || PyModule_AddStringConstant(module, "version", siftcu_version()) != 0 ||
                   PyModule_AddIntConstant(module, "path_points", SIFTCU_PATH_POINTS) != 0 ||
                   PyModule_AddIntConstant(module, "steady_points", SIFTCU_STEADY_POINTS) != 0 ||
                   !add_real(module, "steady_contrast", SIFTCU_STEADY_CONTRAST) ||
                   PyModule_AddIntConstant(module, "mesh_side", SIFTCU_MESH_SIDE) != 0))
        Py_CLEAR(module);
    return module;
}
