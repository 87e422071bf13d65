/* Tells what kind of input a name stands for. */
#include "video/demux/network.h"
#include "video/error.h"
#include "video/readers/camera_device.h"
#include "video/readers/reader.h"
#include "video/readers/sequence.h"

static video_reader *open_recording(const video_request *request, siftcu_error *err)
{
    const char *name = request->params.input;
    if (strcmp(name, "demo") == 0)
        return video_open_demo(err);
    if (video_is_sequence(name, &request->params.options))
        return video_open_sequence(request, err);
    if (video_is_url(name))
        return video_open_stream(request, err);
    return video_open_file(request, name, err);
}

video_reader *video_open_input(const video_request *request, siftcu_error *err)
{
    const char *name = request->params.input;
    const video_options *options = &request->params.options;
    const bool camera = options->camera || video_is_camera(name), demo = strcmp(name, "demo") == 0;
    if (options->decoder == VIDEO_DECODER_NVDEC && (camera || demo))
        return VIDEO_FAIL_AS(NULL, err, "only a video can be decoded on NVDEC");
    if (camera)
        return video_open_camera(request, err);
    if (options->mode.width > 0 || options->mode.format[0])
        return VIDEO_FAIL_AS(NULL, err, "only a camera's size and format can be chosen");
    video_reader *reader = open_recording(request, err);
    if (!reader || options->mode.fps == 0 || reader->info.stills)
        return reader;
    reader->close(reader);
    return VIDEO_FAIL_AS(NULL, err, "only a camera's or a folder's frame rate can be chosen");
}
