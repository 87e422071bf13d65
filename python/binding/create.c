#include "python/binding/create.h"

#include "python/binding/paths.h"

int convert_choice(PyObject *name, const char *what, PyObject *choices, void *out)
{
    if (!choices)
        return false;
    const int index = (int)PySequence_Index(choices, name);
    if (index < 0) {
        PyErr_Clear();
        PyErr_Format(PyExc_ValueError, "%s must be one of %R, not %R", what, choices, name);
    }
    Py_DECREF(choices);
    *(int *)out = index;
    return index >= 0;
}

static int convert_backend(PyObject *name, void *out)
{
    return convert_choice(name, "backend", Py_BuildValue("sss", "auto", "cuda", "cpu"), out);
}

static int convert_upscale(PyObject *name, void *out)
{
    return convert_choice(name, "upscale", Py_BuildValue("ssss", "auto", "on", "off", "photo"), out);
}

static int convert_descriptor(PyObject *name, void *out)
{
    return convert_choice(name, "descriptor", Py_BuildValue("ss", "root", "classic"), out);
}

static int convert_memory(PyObject *name, void *out)
{
    return convert_choice(name, "results", Py_BuildValue("ss", "host", "device"), out);
}

int convert_model(PyObject *name, void *out)
{
    return convert_choice(name, "model", Py_BuildValue("ss", "homography", "fundamental"), out);
}

int convert_bool(PyObject *value, void *out)
{
    const int truth = PyObject_IsTrue(value);
    *(bool *)out = truth > 0;
    return truth >= 0;
}

static void destroy_context(const handle *self)
{
    siftcu_context_destroy(self->object);
}

PyObject *create_context(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"backend", "device", "threads", NULL};
    siftcu_context_params params = SIFTCU_CONTEXT_DEFAULTS;
    siftcu_context *context;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&ii:Context", names, convert_backend, &params.backend,
                                     &params.device, &params.threads) ||
        !CALL(siftcu_context_create(&context, &params, &err)))
        return NULL;
    const siftcu_context_info info = *siftcu_context_describe(context);
    return Py_BuildValue("Nsiiss", handle_wrap(context, destroy_context, NULL),
                         info.backend == SIFTCU_BACKEND_CUDA ? "cuda" : "cpu", info.device, info.threads, info.name,
                         info.reason_for_cpu);
}

/* The arguments that an extractor and a tracker share. */
#define EXTRACTION_NAMES "", "", "max_features", "upscale", "descriptor", "contrast", "edge"
#define EXTRACTION_FORMAT "O&O&|$iO&O&ff"
#define EXTRACTION_TARGETS(context, params)                                                                            \
    handle_convert, &(context), convert_memory, &(params).results, &(params).max_features, convert_upscale,            \
        &(params).upscale, convert_descriptor, &(params).descriptor, &(params).contrast, &(params).edge

static void destroy_extractor(const handle *self)
{
    siftcu_extractor_destroy(self->object);
}

PyObject *create_extractor(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {EXTRACTION_NAMES, "max_orientations", NULL};
    const handle *context;
    siftcu_extractor_params params = SIFTCU_EXTRACTOR_DEFAULTS;
    siftcu_extractor *extractor;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, EXTRACTION_FORMAT "i:Extractor", names,
                                     EXTRACTION_TARGETS(context, params), &params.max_orientations) ||
        !CALL(siftcu_extractor_create(&extractor, context->object, &params, &err)))
        return NULL;
    return handle_wrap(extractor, destroy_extractor, context);
}

static void destroy_matcher(const handle *self)
{
    siftcu_matcher_destroy(self->object);
}

PyObject *create_matcher(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"", "", "ratio", "mutual", NULL};
    const handle *context;
    siftcu_matcher_params params = SIFTCU_MATCHER_DEFAULTS;
    siftcu_matcher *matcher;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&O&|$fO&:Matcher", names, handle_convert, &context,
                                     convert_memory, &params.results, &params.ratio, convert_bool, &params.mutual) ||
        !CALL(siftcu_matcher_create(&matcher, context->object, &params, &err)))
        return NULL;
    return handle_wrap(matcher, destroy_matcher, context);
}

static void destroy_fitter(const handle *self)
{
    siftcu_fitter_destroy(self->object);
}

PyObject *create_fitter(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const handle *context;
    siftcu_fitter *fitter;
    if (!handle_convert(capsule, &context) || !CALL(siftcu_fitter_create(&fitter, context->object, NULL, &err)))
        return NULL;
    return handle_wrap(fitter, destroy_fitter, context);
}

static void destroy_gallery(const handle *self)
{
    siftcu_gallery_destroy(self->object);
}

PyObject *create_gallery(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"", "ratio", "threshold", NULL};
    const handle *context;
    siftcu_gallery_params params = SIFTCU_GALLERY_DEFAULTS;
    siftcu_gallery *gallery;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&|$ff:Gallery", names, handle_convert, &context,
                                     &params.ratio, &params.threshold) ||
        !CALL(siftcu_gallery_create(&gallery, context->object, &params, &err)))
        return NULL;
    return handle_wrap(gallery, destroy_gallery, context);
}

static void destroy_tracker(const handle *self)
{
    siftcu_tracker_destroy(self->object);
}

PyObject *create_tracker(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {EXTRACTION_NAMES, "ratio", "frames_in_flight", "describe_points", NULL};
    const handle *context;
    siftcu_extractor_params extraction = SIFTCU_EXTRACTOR_DEFAULTS;
    siftcu_tracker_params params = SIFTCU_TRACKER_DEFAULTS;
    params.extraction = &extraction;
    siftcu_tracker *tracker;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, EXTRACTION_FORMAT "fiO&:Tracker", names,
                                     EXTRACTION_TARGETS(context, extraction), &params.ratio, &params.frames_in_flight,
                                     convert_bool, &params.describe_points) ||
        !CALL(siftcu_tracker_create(&tracker, context->object, &params, &err)))
        return NULL;
    return handle_wrap(tracker, destroy_tracker, context);
}

/* The arguments that a solver and an odometer share. `lens` holds the one that the parameters point to. */
static bool parse_path(PyObject *arguments, const handle **context, siftcu_path_params *params, siftcu_lens *lens)
{
    PyObject *fields;
    *params = (siftcu_path_params)SIFTCU_PATH_DEFAULTS;
    if (!PyArg_ParseTuple(arguments, "O&Odd", handle_convert, context, &fields, &params->pixel_aspect, &params->focal))
        return false;
    params->lens = fields == Py_None ? NULL : lens;
    return !params->lens || paths_convert_lens(fields, lens);
}

static void destroy_solver(const handle *self)
{
    siftcu_solver_destroy(self->object);
}

PyObject *create_solver(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *context;
    siftcu_path_params params;
    siftcu_lens lens;
    siftcu_solver *solver;
    if (!parse_path(arguments, &context, &params, &lens) ||
        !CALL(siftcu_solver_create(&solver, context->object, &params, &err)))
        return NULL;
    return handle_wrap(solver, destroy_solver, context);
}

static void destroy_odometer(const handle *self)
{
    siftcu_odometer_destroy(self->object);
}

PyObject *create_odometer(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *context;
    siftcu_path_params params;
    siftcu_lens lens;
    siftcu_odometer *odometer;
    if (!parse_path(arguments, &context, &params, &lens) ||
        !CALL(siftcu_odometer_create(&odometer, context->object, &params, &err)))
        return NULL;
    return handle_wrap(odometer, destroy_odometer, context);
}

static void destroy_stabiliser(const handle *self)
{
    siftcu_stabiliser_destroy(self->object);
}

PyObject *create_stabiliser(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"smoothing", "keep", "look_ahead", "pixel_aspect", "lock", NULL};
    siftcu_stabiliser_params params = SIFTCU_STABILISER_DEFAULTS;
    siftcu_stabiliser *stabiliser;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|$ddddO&:Stabiliser", names, &params.smoothing, &params.keep,
                                     &params.look_ahead, &params.pixel_aspect, convert_bool, &params.lock) ||
        !CALL(siftcu_stabiliser_create(&stabiliser, &params, &err)))
        return NULL;
    return handle_wrap(stabiliser, destroy_stabiliser, NULL);
}

static void destroy_warper(const handle *self)
{
    siftcu_warper_destroy(self->object);
}

PyObject *create_warper(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const handle *context;
    siftcu_warper *warper;
    if (!handle_convert(capsule, &context) || !CALL(siftcu_warper_create(&warper, context->object, &err)))
        return NULL;
    return handle_wrap(warper, destroy_warper, context);
}
