/* What siftcu._video_binding takes from siftcu._binding, beside the library and the other headers of this folder. */
#ifndef PYTHON_BINDING_MODULE_H
#define PYTHON_BINDING_MODULE_H

#include "python/binding/handle.h"

#define WITH_KEYWORDS(function) (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS

/* The frame that the tracker has just given, as a RawFrame. */
PyObject *module_wrap_tracked(const handle *tracker, const siftcu_tracked_frame *frame);

#endif
