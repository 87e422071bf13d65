/* Wrong or missing bytes often end an HEVC picture early, and FFmpeg then gives it half drawn without a word. So its
 * last pixels are marked before it is decoded: a whole picture overwrites the mark. */
#ifndef VIDEO_DECODE_CANARY_H
#define VIDEO_DECODE_CANARY_H

#include <libavcodec/avcodec.h>
#include <libavutil/imgutils.h>
#include <libavutil/intreadwrite.h>
#include <stdbool.h>

/* No scene looks like it, and it is within range also as samples of 9 bits. */
#define VIDEO_CANARY UINT64_C(0x009501f9016e00d3)

/* Takes an uncropped frame. NULL for one that gets no mark. */
static inline uint8_t *video_canary_find(const AVCodecContext *codec, const AVFrame *frame)
{
    if (codec->codec_id != AV_CODEC_ID_HEVC || frame->format == AV_PIX_FMT_CUDA)
        return NULL;
    const int column = av_image_get_linesize(frame->format, frame->width, 0) - (int)sizeof(uint64_t);
    return column < 0 ? NULL : frame->data[0] + (ptrdiff_t)(frame->height - 1) * frame->linesize[0] + column;
}

static inline void video_canary_place(const AVCodecContext *codec, const AVFrame *frame)
{
    uint8_t *canary = video_canary_find(codec, frame);
    if (canary)
        AV_WN64(canary, VIDEO_CANARY);
}

static inline bool video_canary_remains(const AVCodecContext *codec, const AVFrame *frame)
{
    const uint8_t *canary = video_canary_find(codec, frame);
    return canary && AV_RN64(canary) == VIDEO_CANARY;
}

#endif
