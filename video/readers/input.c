/* Tells what kind of input a name stands for. */
#include "video/demux/network.h"
#include "video/error.h"
#include "video/readers/camera_device.h"
#include "video/readers/reader.h"

#include <sys/stat.h>

video_reader *video_open_input(const video_request *request, siftcu_error *err)
{
    const char *name = request->params.input;
    const video_options *options = &request->params.options;
    struct stat status;
    const bool camera = options->camera || video_is_camera(name), demo = strcmp(name, "demo") == 0;
    const bool folder = !demo && strcmp(name, "-") != 0 && stat(name, &status) == 0 && S_ISDIR(status.st_mode);
    if (options->decoder == VIDEO_DECODER_NVDEC && (camera || demo || folder))
        return VIDEO_FAIL_AS(NULL, err, "only a video can be decoded on NVDEC");
    if (camera)
        return video_open_camera(request, err);
    if (options->mode.width > 0 || options->mode.format[0])
        return VIDEO_FAIL_AS(NULL, err, "only a camera's size and format can be chosen");
    if (options->mode.fps > 0 && !folder)
        return VIDEO_FAIL_AS(NULL, err, "only a camera's or a folder's frame rate can be chosen");
    if (demo)
        return video_open_demo(err);
    if (folder)
        return video_open_folder(request, err);
    return video_is_url(name) ? video_open_stream(request, err) : video_open_file(request, name, err);
}
