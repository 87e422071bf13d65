/* The calls of a gallery. */
#ifndef PYTHON_BINDING_GALLERY_H
#define PYTHON_BINDING_GALLERY_H

#include "python/binding/handle.h"

/* (gallery, view, keypoints, descriptors, size, stream) */
PyObject *gallery_set(PyObject *module, PyObject *arguments);

/* (gallery, packed siftcu_view_pair) -> a (fit, queries, candidates, inliers) for each */
PyObject *gallery_match(PyObject *module, PyObject *arguments);

#endif
