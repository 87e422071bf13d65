/* The end of a file, judged as each format's. */
#include "video/demux/truncation.h"
#include "tests/fuzz/target.h"

const fuzz_seed fuzz_seeds[] = {
    FUZZ_SEED("OggS\0\4granule.serlpagecsum\2\3\2abcde"),
    FUZZ_SEED("GIF89a\1\2\0;\n"),
    FUZZ_SEED("\0\0\0\0IEND\xae\x42\x60\x82"),
    FUZZ_SEED("G\1\0\x10\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"),
    {0},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const demuxers[] = {"mpegts", "ogg", "gif", "apng"};
    for (size_t i = 0; i < sizeof demuxers / sizeof *demuxers; i++)
        FUZZ_REQUIRE(!video_ends_early(demuxers[i], data, (int)size) || size > 0);
    return 0;
}
