/* A JPEG file's tags. Whatever they say, the camera and the place must be fit to go into a database. */
#include "app/commands/colmap/exif.h"
#include "tests/fuzz/target.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Make, model and orientation, then five tags of the lens and the sensor. */
#define TAGS(first_of_five)                                                                                            \
    "\xff\xd8\xff\xe1\0\x98"                                                                                           \
    "Exif\0\0MM\0*\0\0\0\x08\0\4"                                                                                      \
    "\1\x0f\0\2\0\0\0\4Any\0\1\x10\0\2\0\0\0\4One\0\1\x12\0\3\0\0\0\1\0\6\0\0\x87\x69\0\4\0\0\0\1\0\0\0\x3e\0\0\0\0"   \
    "\0\5" first_of_five "\x92\x0a\0\5\0\0\0\1\0\0\0\x80\xa2\x0e\0\5\0\0\0\1\0\0\0\x88"                                \
    "\xa2\x10\0\3\0\0\0\1\0\3\0\0\xa0\2\0\4\0\0\0\1\0\0\x0f\xa0\0\0\0\0"                                               \
    "\0\0\0\x23\0\0\0\1\0\0\x07\xd0\0\0\0\1\xff\xd9"

/* Latitude and longitude, each with its side, and altitude. */
#define GPS_TAGS                                                                                                       \
    "\xff\xd8\xff\xe1\0\x7c"                                                                                           \
    "Exif\0\0MM\0*\0\0\0\x08\0\1\x88\x25\0\4\0\0\0\1\0\0\0\x1a\0\0\0\0"                                                \
    "\0\5\0\1\0\2\0\0\0\2S\0\0\0\0\2\0\5\0\0\0\3\0\0\0\x5c\0\3\0\2\0\0\0\2W\0\0\0"                                     \
    "\0\4\0\5\0\0\0\3\0\0\0\x5c\0\6\0\5\0\0\0\1\0\0\0\x5c\0\0\0\0"                                                     \
    "\0\0\0\x21\0\0\0\1\0\0\0\x1e\0\0\0\1\0\0\0\x0f\0\0\0\2\xff\xd9"

const fuzz_seed fuzz_seeds[] = {
    FUZZ_SEED(TAGS("\xa4\5\0\3\0\0\0\1\0\x32\0\0")),
    FUZZ_SEED(TAGS("\xa0\3\0\3\0\0\0\1\x0b\xb8\0\0")),
    FUZZ_SEED(GPS_TAGS),
    {0},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int file = memfd_create("photograph", 0);
    FUZZ_REQUIRE(file >= 0 && write(file, data, size) == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    view_source source = {.image = {.width = 640, .height = 480}};
    exif_describe(&source, path);
    close(file);

    const view_camera *camera = &source.camera;
    FUZZ_REQUIRE(isfinite(camera->focal) && camera->focal >= 0);
    FUZZ_REQUIRE(memchr(camera->model, 0, sizeof camera->model));
    const view_place *place = &source.place;
    FUZZ_REQUIRE(!place->is_known || (fabs(place->latitude) <= 90 && fabs(place->longitude) <= 180));
    FUZZ_REQUIRE(!place->is_known || isfinite(place->altitude));
    return 0;
}
