/* What the headers in a packet of H.264 or HEVC tell, without decoding it. */
#ifndef VIDEO_DEMUX_NAL_H
#define VIDEO_DEMUX_NAL_H

#include <libavcodec/avcodec.h>
#include <stdbool.h>

typedef struct video_nal_syntax {
    enum AVCodecID codec;
    bool has_units;
    int length_bytes; /* before each unit; 0 where start codes part them */
} video_nal_syntax;

typedef struct video_nal_summary {
    bool random_access; /* this picture and all that are shown after it need no earlier one */
    bool resets;        /* an H.264 IDR picture, at which a decoder forgets all before */
    bool has_zero_run;  /* a picture's data has a run of zeros, which no encoder can write */
    unsigned settings;  /* a bit for each kind of header that later packets may rely on */
} video_nal_summary;

video_nal_syntax video_nal_find_syntax(const AVCodecParameters *codec);

/* For other codecs, only random_access is set. */
video_nal_summary video_nal_summarise(const video_nal_syntax *syntax, const AVPacket *packet);

#endif
