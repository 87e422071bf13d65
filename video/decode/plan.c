#include "video/decode/plan.h"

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
    if (params->options.decoder != SIFTCU_DECODER_AUTO)
        return params->options.decoder == SIFTCU_DECODER_NVDEC;
    const AVCodecParameters *codec = container->codec;
    const double pixels = (double)codec->width * codec->height;
    const int64_t frames = video_count_wanted_frames(params, &container->info);
    if (!is_exact_on_nvdec(codec->codec_id) || pixels < NVDEC_LEAST_FRAME_PIXELS)
        return false;
    return container->info.live ? pixels > LIVE_SOFTWARE_PIXELS
                                : frames == 0 || (double)frames * pixels >= NVDEC_LEAST_PIXELS;
}

static video_decoder_params choose_decoder(const video_container *container)
{
    const video_request *request = container->request;
    const bool nvdec = !container->info.still && !request->params.host_only && wants_nvdec(container);
    return (video_decoder_params){
        .codec = container->codec,
        .photographs = container->photographs,
        .time_base = container->stream->time_base,
        .device = nvdec ? request->device : VIDEO_NO_DEVICE,
        .insist = nvdec && request->params.options.decoder == SIFTCU_DECODER_NVDEC,
        .luma_only = !request->params.display && !request->params.native,
        .threads = container->info.still ? 1 : 0,
        .masks = request->params.mask,
        .low_delay = container->info.live,
        .fell_back = request->params.fell_back,
    };
}

bool video_plan_decoding(video_decoding_plan *plan, const video_container *container, siftcu_error *err)
{
    const video_source_params *asked = &container->request->params;
    *plan = (video_decoding_plan){.decoder = choose_decoder(container), .most_workers = 1};
    if (asked->watched || container->info.live || container->info.still)
        return true;
    video_nvdec_capacity capacity = {.decoders = 1};
    if (plan->decoder.device != VIDEO_NO_DEVICE && !video_nvdec_measure(plan->decoder.device, &capacity, err))
        return false;
    const int cores = av_cpu_count();
    const double pixels = FFMAX(1, (double)plan->decoder.codec->width * plan->decoder.codec->height);
    const int suitable = (int)av_clipd(NVDEC_PIXELS_AT_ONCE / pixels, 1, FFMIN(capacity.decoders, cores));
    plan->most_workers = asked->options.decoders ? asked->options.decoders : suitable;
    plan->device_bytes = capacity.free_bytes / 4;
    if (plan->decoder.device == VIDEO_NO_DEVICE && plan->most_workers > 1)
        plan->decoder.threads = FFMAX(1, cores / plan->most_workers);
    return true;
}
