/* NVDEC knows when it has met bad picture data, but FFmpeg does not ask it. */
#ifndef VIDEO_NVDEC_STATUS_H
#define VIDEO_NVDEC_STATUS_H

#include <libavutil/frame.h>
#include <stdbool.h>

/* Takes a frame as it left the decoder. False also where there is no way to ask. */
bool video_nvdec_met_errors(const AVFrame *surface);

#endif
