/* The headers of TIFF, JPEG, PNG, WebP, HEIC and AVIF. */
#include "video/readers/image_header.h"
#include "tests/fuzz/target.h"

#define EXIF "MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0"
#define WIDTH "\0\1\3\0\1\0\0\0\x40\0\0\0"

const fuzz_seed fuzz_seeds[] = {
    FUZZ_SEED("II*\0\x08\0\0\0\3\0" WIDTH "\2\1\3\0\3\0\0\0\x08\0\0\0\x53\1\4\0\1\0\0\0\3\0\0\0\x34\0\0\0\0\0"
              "\1\0" WIDTH "\0\0\0\0"),
    FUZZ_SEED("\xff\xd8\xff\xe0\0\4JF\xff\xc0\0\x0b\x08\0\x30\0\x40\1\1\x11\0"),
    FUZZ_SEED("\xff\xd8\xff\xe2\0\x48MPF\0MM\0*\0\0\0\x08\0\2\xb0\1\0\4\0\0\0\1\0\0\0\2"
              "\xb0\2\0\7\0\0\0\x20\0\0\0\x26\0\0\0\0first picture...size....\0\0\1\0...."),
    FUZZ_SEED("\x89PNG\r\n\x1a\n\0\0\0\1IHDR\0....\0\0\0\x1a"
              "eXIf" EXIF),
    FUZZ_SEED("RIFF\0\0\0\0WEBPANIM\1\0\0\0\0\0EXIF\x20\0\0\0Exif\0\0" EXIF),
    FUZZ_SEED("\0\0\0\x0c"
              "ftypavif\0\0\0\x60meta\0\0\0\0\0\0\0\x22iinf\0\0\0\0\0\1\0\0\0\x14infe\2\0\0\0\0\1\0\0grid"
              "\0\0\0\x22iprp\0\0\0\x1aipco\0\0\0\x09irot\1\0\0\0\x09imir\1"),
    {0},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const video_image_header header = video_image_header_read(data, size);
    siftcu_error err = {""};
    FUZZ_REQUIRE(video_image_header_check(&header, &err) == !err.message[0]);
    FUZZ_REQUIRE(header.variant || !header.misread);
    FUZZ_REQUIRE(header.further_pages >= 0 && (size_t)header.further_pages <= size);
    return 0;
}
