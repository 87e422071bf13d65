/* A JPEG, a PNG or a WebP. Only a PNG or a WebP gains a display matrix, and a first packet is never dropped. */
#include "video/demux/photographs.h"
#include "tests/fuzz/target.h"

#include <string.h>

#define TAGS "MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0"

const fuzz_seed fuzz_seeds[] = {
    FUZZ_SEED("\x89PNG\r\n\x1a\n\0\0\0\1IDAT.....\0\0\0\032eXIf" TAGS "...."),
    FUZZ_SEED("RIFF....WEBPVP8L\1\0\0\0..EXIF\x20\0\0\0Exif\0\0" TAGS),
    FUZZ_SEED("\xff\xd8MPF\0\xb0\x01\0\4\0\0\0\1\xff\xd9\0\0\0\020ftypisomExif\0\0"),
    {0},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const enum AVCodecID codecs[] = {AV_CODEC_ID_MJPEG, AV_CODEC_ID_PNG, AV_CODEC_ID_WEBP};
    for (size_t i = 0; i < sizeof codecs / sizeof *codecs; i++) {
        AVPacket *packet = av_packet_alloc();
        FUZZ_REQUIRE(packet && av_new_packet(packet, (int)size) == 0);
        memcpy(packet->data, data, size);
        FUZZ_REQUIRE(video_photographs_take(&(video_photographs){0}, codecs[i], packet) == 0);
        FUZZ_REQUIRE(packet->size == (int)size && packet->side_data_elems <= (codecs[i] != AV_CODEC_ID_MJPEG));
        av_packet_free(&packet);
    }
    return 0;
}
