/* What FFmpeg needs in order to decode on NVDEC, in the CUDA context that the library uses. */
#ifndef VIDEO_DECODE_NVDEC_H
#define VIDEO_DECODE_NVDEC_H

#include "siftcu.h"

#include <libavcodec/avcodec.h>

typedef struct video_nvdec_capacity {
    int decoders; /* that keep the GPU's engines busy */
    size_t free_bytes;
} video_nvdec_capacity;

/* NULL if FFmpeg has none that can use NVDEC. */
const AVCodec *video_nvdec_find_decoder(enum AVCodecID id);

#if HAVE_CUDA
bool video_nvdec_measure(int device, video_nvdec_capacity *capacity, siftcu_error *err);

/* Makes a codec's hw_device_ctx, with a CUDA stream of its own, for use on the calling thread. */
bool video_nvdec_open(AVBufferRef **out, int device, siftcu_error *err);

/* A decoder has few surfaces, so this replaces one by a finished copy in device memory. The copy has the surface's
 * plain format, such as NV12. */
bool video_nvdec_detach(AVFrame **frame, bool luma_only, siftcu_error *err);
#else
/* Without CUDA no request names a device. */
#define video_nvdec_measure(device, capacity, err) ((void)(err), false)
#define video_nvdec_open(out, device, err) false
#define video_nvdec_detach(frame, luma_only, err) false
#endif

#endif
