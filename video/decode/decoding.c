#include "video/decode/decoding.h"

#include "video/decode/nvdec.h"
#include "video/error.h"
#include "video/range.h"

#include <libavutil/cpu.h>

/* Software starts sooner, so NVDEC must have enough to do. */
#define NVDEC_LEAST_FRAME_PIXELS 900000
#define NVDEC_LEAST_PIXELS 500e6
#define NVDEC_PIXELS_AT_ONCE 70e6          /* each decoder takes about 14 bytes of host memory a pixel */
#define LIVE_SOFTWARE_PIXELS (1920 * 1088) /* what one core keeps up with */

/* NVDEC gives the same samples as software for these alone. FFmpeg cannot follow a change of size in VP9 on it. */
static bool is_exact_on_nvdec(enum AVCodecID codec)
{
    return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_AV1;
}

static bool wants_nvdec(const video_container *container)
{
    const video_source_params *params = &container->request->params;
    if (params->options.decoder != VIDEO_DECODER_AUTO)
        return params->options.decoder == VIDEO_DECODER_NVDEC;
    const AVCodecParameters *codec = container->stream->codecpar;
    const double pixels = (double)codec->width * codec->height;
    const int64_t frames = video_count_wanted_frames(params, &container->info);
    if (!is_exact_on_nvdec(codec->codec_id) || pixels < NVDEC_LEAST_FRAME_PIXELS)
        return false;
    return container->info.live ? pixels > LIVE_SOFTWARE_PIXELS
                                : frames == 0 || (double)frames * pixels >= NVDEC_LEAST_PIXELS;
}

static video_decoder_params choose_decoder(const video_container *container, const AVCodecParameters *codec)
{
    const video_request *request = container->request;
    const bool nvdec = !container->info.still && !request->params.host_only && wants_nvdec(container);
    return (video_decoder_params){
        .codec = codec,
        .time_base = container->stream->time_base,
        .device = nvdec ? request->device : VIDEO_NO_DEVICE,
        .insist = nvdec && request->params.options.decoder == VIDEO_DECODER_NVDEC,
        .luma_only = !request->params.display,
        .threads = container->info.still ? 1 : 0,
        .masks = request->params.mask,
        .low_delay = container->info.live,
    };
}

static bool choose_workers(video_parallel_params *params, const video_container *container, siftcu_error *err)
{
    const video_source_params *asked = &container->request->params;
    params->most_workers = 1;
    if (asked->watched || container->info.live || container->info.still)
        return true;
    video_nvdec_capacity capacity = {.decoders = 1};
    if (params->decoder.device != VIDEO_NO_DEVICE && !video_nvdec_measure(params->decoder.device, &capacity, err))
        return false;
    const int cores = av_cpu_count();
    const double pixels = FFMAX(1, (double)params->decoder.codec->width * params->decoder.codec->height);
    const int suitable = (int)av_clipd(NVDEC_PIXELS_AT_ONCE / pixels, 1, FFMIN(capacity.decoders, cores));
    params->most_workers = asked->options.decoders ? asked->options.decoders : suitable;
    params->device_bytes = capacity.free_bytes / 4;
    if (params->decoder.device == VIDEO_NO_DEVICE && params->most_workers > 1)
        params->decoder.threads = FFMAX(1, cores / params->most_workers);
    return true;
}

bool video_decoding_start(video_decoding *decoding, const video_container *container, video_feed feed,
                          int64_t first_pts, siftcu_error *err)
{
    if (container->info.still && container->request->params.options.decoder == VIDEO_DECODER_NVDEC)
        return VIDEO_FAIL(err, "only a video can be decoded on NVDEC");
    decoding->codec = avcodec_parameters_alloc();
    if (!decoding->codec || avcodec_parameters_copy(decoding->codec, container->stream->codecpar) < 0)
        return VIDEO_FAIL(err, "out of memory");
    video_parallel_params params = {.decoder = choose_decoder(container, decoding->codec), .first_pts = first_pts};
    if (!choose_workers(&params, container, err))
        return false;
    if (params.most_workers > 1) {
        decoding->parallel = video_parallel_open(&params, feed, err);
        return decoding->parallel;
    }
    decoding->single = video_decoder_open(&params.decoder, feed, err);
    if (decoding->single && first_pts != AV_NOPTS_VALUE)
        video_decoder_jump(decoding->single, first_pts, false);
    return decoding->single;
}

void video_decoding_stop(video_decoding *decoding)
{
    video_parallel_close(decoding->parallel);
    video_decoder_close(decoding->single);
    avcodec_parameters_free(&decoding->codec);
    *decoding = (video_decoding){0};
}

video_status video_decoding_read(video_decoding *decoding, video_decoded *out, siftcu_error *err)
{
    if (decoding->parallel)
        return video_parallel_read(decoding->parallel, out, err);
    return video_decoder_read(decoding->single, out, err);
}
