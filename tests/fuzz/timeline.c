/* A transport stream's timestamps: for each packet, a byte of flags and two times. */
#include "video/demux/timeline.h"
#include "tests/fuzz/target.h"

#include <libavutil/intreadwrite.h>

#define PACKET_BYTES 17
#define PACKET(flags, time) flags "\0\0\0\0" time "\0\0\0\0\0" time "\0"

const fuzz_seed fuzz_seeds[] = {
    FUZZ_SEED(PACKET("\1", "\0\2\0") PACKET("\0", "\0\2\x0e") PACKET("\0", "\0\2\x1c") PACKET("\1", "\0\1\0")
                  PACKET("\0", "\0\1\x0e") PACKET("\0", "\x70\1\x1c") PACKET("\0", "\0\1\x2a")),
    {0},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    video_timeline timeline = video_timeline_start(av_find_input_format("mpegts"), (AVRational){1, 90000}, 0.04);
    for (; size >= PACKET_BYTES; data += PACKET_BYTES, size -= PACKET_BYTES) {
        const AVPacket read = {.flags = data[0], .pts = (int64_t)AV_RB64(data + 1), .dts = (int64_t)AV_RB64(data + 9)};
        AVPacket mended = read;
        video_timeline_mend(&timeline, &mended);
        FUZZ_REQUIRE((mended.pts == AV_NOPTS_VALUE) == (read.pts == AV_NOPTS_VALUE));
        FUZZ_REQUIRE(timeline.has_joins || (mended.pts == read.pts && mended.dts == read.dts));
    }
    return 0;
}
