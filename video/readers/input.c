/* Tells what kind of input a name stands for. */
#include "video/error.h"
#include "video/readers/camera_device.h"
#include "video/readers/still.h"

bool video_open_input(video_reader **out, const video_request *request, siftcu_error *err)
{
    const char *name = request->params.input;
    const video_options *options = &request->params.options;
    const bool camera = options->camera || video_is_camera(name), demo = strcmp(name, "demo") == 0;
    if (!camera && (options->mode.width > 0 || options->mode.format[0]))
        return VIDEO_FAIL(err, "only a camera's size and format can be chosen");
    bool opened;
    if (camera)
        opened = video_open_camera(out, request, err);
    else if (demo || video_is_sequence(name, options))
        opened = video_open_stills(out, request, NULL, err);
    else
        opened = video_open_stream(out, request, err);
    if (!opened)
        return false;
    const video_info *info = &(*out)->info;
    if (options->decoder == SIFTCU_DECODER_NVDEC && (camera || info->still || info->stills))
        return VIDEO_FAIL(err, "only a video can be decoded on NVDEC");
    if (options->mode.fps > 0 && !camera && (demo || !info->stills))
        return VIDEO_FAIL(err, "only a camera's or a folder's frame rate can be chosen");
    return true;
}
