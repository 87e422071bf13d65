/* siftcu._video_binding: the calls of siftcu_video.h. It is a module of its own, so that FFmpeg is loaded only for a
 * video. siftcu/_video_binding.pyi gives the signatures. */
#include "python/binding/create.h"
#include "python/binding/input.h"
#include "python/binding/module.h"
#include "python/binding/output.h"

#include "siftcu_video.h"

#include <stdlib.h>

typedef struct reading {
    siftcu_video *video;
    siftcu_image mask; /* if it has a size. The caller keeps its pixels alive, unless they are in `uploaded` */
    void *uploaded;
} reading;

static bool heed_signals(void *Py_UNUSED(user))
{
    const PyGILState_STATE state = PyGILState_Ensure();
    const bool goes_on = PyErr_CheckSignals() == 0;
    PyGILState_Release(state);
    return goes_on;
}

static bool attach_mask(void *user, const siftcu_video_frame *frame)
{
    const reading *self = user;
    frame->image->mask = self->mask.size ? &self->mask : NULL;
    return true;
}

static void destroy_reading(const handle *self)
{
    reading *own = self->object;
    siftcu_video_close(own->video);
    siftcu_free(self->context, SIFTCU_MEMORY_DEVICE, own->uploaded);
    free(own);
}

static int convert_decoder(PyObject *name, void *out)
{
    return convert_choice(name, "decoder", Py_BuildValue("sss", "auto", "nvdec", "software"), out);
}

static PyObject *open_video(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"",    "",      "",      "",        "start",    "duration", "timeout",
                            "fps", "black", "white", "decoder", "decoders", NULL};
    const handle *parent; /* a context, or what is made from one */
    const char *input;
    siftcu_video_params params = SIFTCU_VIDEO_DEFAULTS;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&yO&i|$ddddffO&i:Video", names, handle_convert, &parent,
                                     &input, convert_bool, &params.colour, &params.frames_in_flight, &params.start,
                                     &params.duration, &params.timeout, &params.fps, &params.black, &params.white,
                                     convert_decoder, &params.decoder, &params.decoders))
        return NULL;
    reading *self = calloc(1, sizeof *self);
    if (!self)
        return PyErr_NoMemory();
    params.prepare = attach_mask;
    params.keep_waiting = heed_signals;
    params.user = self;
    if (!CALL(siftcu_video_open(&self->video, parent->context ? parent->context : parent->object, input, &params,
                                &err))) {
        free(self);
        return NULL;
    }
    const siftcu_video_info info = *siftcu_video_describe(self->video);
    return Py_BuildValue("N(iidddLNN)", handle_wrap(self, destroy_reading, parent), info.width, info.height,
                         info.pixel_aspect, info.fps, info.duration, (long long)info.frames,
                         PyBool_FromLong(info.seekable), PyBool_FromLong(info.live));
}

static siftcu_video *video_of(const handle *owner)
{
    return ((reading *)owner->object)->video;
}

static PyObject *reason_for_software(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const handle *owner;
    if (!handle_convert(capsule, &owner))
        return NULL;
    return Py_BuildValue("z", siftcu_video_describe(video_of(owner))->reason_for_software);
}

static element element_of(siftcu_format format)
{
    return format == SIFTCU_FORMAT_GREY16 ? UINT16 : format == SIFTCU_FORMAT_GREY_FLOAT ? FLOAT32 : UINT8;
}

static int count_channels(siftcu_format format)
{
    return siftcu_pixel_size(format) / element_bytes(element_of(format));
}

static PyObject *wrap_frame(const siftcu_video_frame *frame)
{
    const siftcu_image *image = frame->image;
    const bool bgr = image->format == SIFTCU_FORMAT_BGR8 || image->format == SIFTCU_FORMAT_BGRA8;
    return Py_BuildValue("LddN(iiisffN)", (long long)frame->index, frame->time, frame->duration,
                         PyBool_FromLong(frame->after_damage), image->height, image->width,
                         count_channels(image->format), element_names[element_of(image->format)].format, image->black,
                         image->white, PyBool_FromLong(bgr));
}

/* Passes the status on, but for that of a damaged end, whose message it keeps. */
static siftcu_status note_damage(siftcu_status status, const siftcu_error *err, siftcu_error *damage)
{
    if (status != SIFTCU_ERROR_DAMAGED)
        return status;
    *damage = *err;
    return SIFTCU_OK;
}

static PyObject *wrap_end(const siftcu_video *video, const siftcu_error *damage)
{
    const siftcu_video_info *info = siftcu_video_describe(video);
    if (!damage->message[0])
        return Py_BuildValue("OO", Py_None, Py_None);
    return Py_BuildValue("O(NLL)", Py_None, PyUnicode_DecodeFSDefault(damage->message), (long long)info->lost,
                         (long long)info->flawed);
}

static PyObject *read_frame(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const handle *owner;
    const siftcu_video_frame *frame;
    siftcu_error damage = {""};
    if (!handle_convert(capsule, &owner) ||
        !CALL(note_damage(siftcu_video_read(video_of(owner), &frame, &err), &err, &damage)))
        return NULL;
    return frame ? Py_BuildValue("NO", wrap_frame(frame), Py_None) : wrap_end(video_of(owner), &damage);
}

/* Otherwise every frame would upload it again. */
static siftcu_status upload_mask(reading *self, siftcu_context *context, siftcu_error *err)
{
    siftcu_image *mask = &self->mask;
    const ptrdiff_t last_row = (mask->stride ? mask->stride : mask->width) * (mask->height - 1);
    const ptrdiff_t lowest = Py_MIN(last_row, 0), bytes = Py_ABS(last_row) + mask->width;
    siftcu_status status = siftcu_alloc(context, SIFTCU_MEMORY_DEVICE, bytes, &self->uploaded, err);
    if (status == SIFTCU_OK)
        status = siftcu_copy(context, self->uploaded, (const char *)mask->pixels + lowest, bytes, err);
    mask->pixels = (char *)self->uploaded - lowest;
    mask->memory = SIFTCU_MEMORY_DEVICE;
    return status;
}

static PyObject *set_mask(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *owner;
    const siftcu_image *masked;
    if (!PyArg_ParseTuple(arguments, "O&O&", handle_convert, &owner, input_convert_image, &masked))
        return NULL;
    reading *self = owner->object;
    self->mask = *masked->mask;
    const bool is_on_host = self->mask.memory == SIFTCU_MEMORY_HOST && self->mask.width > 0 && self->mask.height > 0;
    return !is_on_host || CALL(upload_mask(self, owner->context, &err)) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *track(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *owner, *tracker;
    if (!PyArg_ParseTuple(arguments, "O&O&", handle_convert, &owner, handle_convert, &tracker))
        return NULL;
    const reading *self = owner->object;
    const siftcu_video_frame *frame;
    const siftcu_tracked_frame *tracked;
    siftcu_error damage = {""};
    if (!CALL(note_damage(siftcu_video_track(self->video, tracker->object, &frame, &tracked, &err), &err, &damage)))
        return NULL;
    if (!frame)
        return wrap_end(self->video, &damage);
    PyObject *points = module_wrap_tracked(tracker, tracked);
    return points ? Py_BuildValue("NN", wrap_frame(frame), points) : NULL;
}

static PyObject *drop_frames_in_flight(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const handle *tracker;
    if (!handle_convert(capsule, &tracker))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    siftcu_tracker_drain(tracker->object);
    PyEval_RestoreThread(thread);
    Py_RETURN_NONE;
}

static PyObject *seek(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *owner;
    long long index;
    double time;
    if (!PyArg_ParseTuple(arguments, "O&Ld", handle_convert, &owner, &index, &time) ||
        !CALL(siftcu_video_seek(video_of(owner), index, time, &err)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *copy(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const handle *owner;
    int rgb;
    Py_buffer out;
    if (!PyArg_ParseTuple(arguments, "O&pw*", handle_convert, &owner, &rgb, &out))
        return NULL;
    siftcu_video *video = video_of(owner);
    const bool copied =
        CALL(rgb ? siftcu_video_copy_rgb(video, out.buf, &err) : siftcu_video_copy(video, out.buf, &err));
    PyBuffer_Release(&out);
    return copied ? Py_NewRef(Py_None) : NULL;
}

static void release_frame(const handle *self)
{
    siftcu_video_release(self->object);
}

static PyObject *keep(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const handle *owner, *keeper;
    const siftcu_video_frame *kept;
    if (!handle_convert(capsule, &owner) || !CALL(siftcu_video_keep(video_of(owner), &kept, &err)))
        return NULL;
    const siftcu_image image = *kept->image;
    PyObject *held = handle_wrap((void *)kept, release_frame, owner);
    const bool complete =
        held && handle_convert(held, &keeper) && CALL(siftcu_wait_for_stream(owner->context, image.stream, &err));
    PyObject *array = complete ? output_image(keeper, &image, element_of(image.format)) : NULL;
    Py_XDECREF(held);
    return array;
}

static PyMethodDef functions[] = {
    {"open", WITH_KEYWORDS(open_video), NULL},
    {"reason_for_software", reason_for_software, METH_O, NULL},
    {"read", read_frame, METH_O, NULL},
    {"set_mask", set_mask, METH_VARARGS, NULL},
    {"track", track, METH_VARARGS, NULL},
    {"drop_frames_in_flight", drop_frames_in_flight, METH_O, NULL},
    {"seek", seek, METH_VARARGS, NULL},
    {"copy", copy, METH_VARARGS, NULL},
    {"keep", keep, METH_O, NULL},
    {0},
};

PyMODINIT_FUNC PyInit__video_binding(void);

PyMODINIT_FUNC PyInit__video_binding(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "siftcu._video_binding", .m_size = -1,
                                     .m_methods = functions};
    return PyModule_Create(&definition);
}
