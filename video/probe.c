#include "video/probe.h"

#include <libavformat/avformat.h>

_Static_assert(VIDEO_PROBE_PADDING >= AVPROBE_PADDING_SIZE, "probes read that far past the end");

bool video_probe(const void *bytes, int count)
{
    const AVProbeData data = {.filename = "", .buf = (unsigned char *)bytes, .buf_size = count};
    int score = AVPROBE_SCORE_EXTENSION - 1; /* up to this, it is a guess, such as that rows of numbers are AMR sound */
    return av_probe_input_format2(&data, true, &score) != NULL;
}
