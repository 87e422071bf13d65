/* A packet of H.264 or HEVC. The first byte chooses the codec, and how units are parted. */
#include "video/demux/nal.h"
#include "tests/fuzz/target.h"

const fuzz_seed fuzz_seeds[] = {
    FUZZ_SEED("\0\0\0\0\1\x67\x64\0\x0a\0\0\1\x68\xee\x3c\0\0\1\x06\x06\x01\xc4\x2f\x03\0\0\3\1\x80\0\0\1\x65\x88\x84"),
    FUZZ_SEED("\1\0\0\1\x40\1\x0c\0\0\1\x42\1\1\0\0\1\x44\1\xc1\0\0\1\x4e\1\xff\5\1\7\x80\0\0\1\x26\1\xaf\0\0"),
    FUZZ_SEED("\x08\0\0\0\5\x06\x06\x01\xc4\x80\0\0\0\x0c\x41\x9a\0\0\0\0\0\0\0\0\1\2"),
    FUZZ_SEED("\5\0\6\x4e\1\x2f\1\0\x80\0\4\x2a\1\xac\x10"),
    {0},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const AVCodecParameters codec = {
        .codec_id = data[0] & 1 ? AV_CODEC_ID_HEVC : AV_CODEC_ID_H264,
        .extradata = (uint8_t *)data + 1,
        .extradata_size = (int)size - 1,
    };
    video_nal_syntax syntax = video_nal_find_syntax(&codec);
    FUZZ_REQUIRE(syntax.has_units && syntax.length_bytes <= 4);
    syntax.length_bytes = data[0] / 2 % 5;
    const video_nal_summary summary =
        video_nal_summarise(&syntax, &(AVPacket){.data = codec.extradata, .size = codec.extradata_size});
    FUZZ_REQUIRE(summary.random_access || !summary.resets);
    return 0;
}
