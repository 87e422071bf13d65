#include "video/decode/trim.h"

#include "video/error.h"

#include <libavutil/intreadwrite.h>

/* As the ffmpeg command does, from the version that reads them. HEIC needs them for any odd size. */
static void add_container_margins(AVFrame *frame, const AVCodecParameters *codec)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 10, 100)
    const AVPacketSideData *side =
        av_packet_side_data_get(codec->coded_side_data, codec->nb_coded_side_data, AV_PKT_DATA_FRAME_CROPPING);
    if (!side || side->size < 16)
        return;
    const size_t top = frame->crop_top + AV_RL32(side->data), bottom = frame->crop_bottom + AV_RL32(side->data + 4);
    const size_t left = frame->crop_left + AV_RL32(side->data + 8),
                 right = frame->crop_right + AV_RL32(side->data + 12);
    if (top + bottom >= (size_t)frame->height || left + right >= (size_t)frame->width)
        return;
    frame->crop_top = top;
    frame->crop_bottom = bottom;
    frame->crop_left = left;
    frame->crop_right = right;
#else
    (void)frame;
    (void)codec;
#endif
}

/* PFM is stored bottom row first. FFmpeg 5.1 leaves it so; later versions turn it by a negative stride. */
static void turn_pfm_over(AVFrame *frame, const AVCodecParameters *codec)
{
    for (int i = 0; codec->codec_id == AV_CODEC_ID_PFM && frame->linesize[i] > 0; i++) {
        frame->data[i] += (ptrdiff_t)(frame->height - 1) * frame->linesize[i];
        frame->linesize[i] = -frame->linesize[i];
    }
}

bool video_trim_frame(AVFrame **frame, const AVCodecParameters *codec, siftcu_error *err)
{
    add_container_margins(*frame, codec);
    const int result = av_frame_apply_cropping(*frame, AV_FRAME_CROP_UNALIGNED);
    if (result < 0)
        return VIDEO_FAIL(err, "cannot crop a frame: %s", av_err2str(result));
    turn_pfm_over(*frame, codec);
    return true;
}
