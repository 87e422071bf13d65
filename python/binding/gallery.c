#include "python/binding/gallery.h"

#include "python/binding/input.h"
#include "python/binding/output.h"

static bool join_features(siftcu_features *features, const siftcu_features *described)
{
    if (features->count != described->count)
        return RAISE(PyExc_ValueError, "there are %d keypoints but %d descriptors", features->count, described->count);
    if (features->memory != described->memory)
        return RAISE(PyExc_ValueError, "keypoints and descriptors must both be on the host, or both on the GPU");
    features->descriptors = described->descriptors;
    return true;
}

PyObject *gallery_set(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *gallery;
    int view;
    PyObject *keypoints, *descriptors, *stream;
    siftcu_size picture;
    if (!PyArg_ParseTuple(arguments, "O&iOO(ii)O:add", handle_convert, &gallery, &view, &keypoints, &descriptors,
                          &picture.width, &picture.height, &stream))
        return NULL;
    siftcu_features features, described;
    const borrower by = {.context = gallery->context, .stream = stream};
    keypoints = input_keypoints(&features, by, keypoints);
    descriptors = keypoints ? input_descriptors(&described, by, descriptors) : NULL;
    const bool done = descriptors && join_features(&features, &described) &&
                      CALL(siftcu_gallery_set(gallery->object, view, &features, picture, &err));
    Py_XDECREF(keypoints);
    Py_XDECREF(descriptors);
    return done ? Py_NewRef(Py_None) : NULL;
}

static PyObject *wrap_pair(const siftcu_matched_pair *matched)
{
    const siftcu_fitted *fitted = matched->fitted;
    const size_t count = fitted->fit.pairs;
    return Py_BuildValue("NNNN", output_fit(&fitted->fit, fitted->model),
                         output_bytes(fitted->queries, count * sizeof *fitted->queries),
                         output_bytes(matched->candidates, count * sizeof *matched->candidates),
                         output_bytes(fitted->inliers, count * sizeof *fitted->inliers));
}

PyObject *gallery_match(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *gallery;
    Py_buffer pairs;
    if (!PyArg_ParseTuple(arguments, "O&y*", handle_convert, &gallery, &pairs))
        return NULL;
    const int count = (int)Py_MIN(pairs.len / (Py_ssize_t)sizeof(siftcu_view_pair), INT_MAX);
    const siftcu_matched_pair *matched;
    const bool done = CALL(siftcu_gallery_match(gallery->object, pairs.buf, count, &matched, &err));
    PyBuffer_Release(&pairs);
    PyObject *results = done ? PyList_New(count) : NULL;
    for (int i = 0; results && i < count; i++) {
        PyObject *fields = wrap_pair(&matched[i]);
        if (!fields || PyList_SetItem(results, i, fields) != 0)
            Py_CLEAR(results);
    }
    return results;
}
