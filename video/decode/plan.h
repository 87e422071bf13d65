/* Chooses how a container's packets are decoded: on NVDEC or in software, and by one decoder or several. */
#ifndef VIDEO_DECODE_PLAN_H
#define VIDEO_DECODE_PLAN_H

#include "video/decode/decoder.h"
#include "video/demux/container.h"

typedef struct video_decoding_plan {
    video_decoder_params decoder;
    int most_workers;
    size_t device_bytes; /* that waiting frames may take */
} video_decoding_plan;

bool video_plan_decoding(video_decoding_plan *plan, const video_container *container, siftcu_error *err);

#endif
