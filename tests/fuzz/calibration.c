/* A calibration file. It gives either one message, or a lens that suits the picture. */
#include "app/pipeline/camera_file.h"
#include "tests/fuzz/reports.h"
#include "tests/fuzz/target.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

const fuzz_seed fuzz_seeds[] = {
    FUZZ_SEED("%YAML:1.0\n---\nimage_width: 640\nimage_height: 480\ncamera_matrix: !!opencv-matrix\n   rows: 3\n"
              "   data: [ 5.0e+02, 0., 320.5, 0., 501,\n      240, 0., 0., 1. ]\n"
              "distortion_coefficients: !!opencv-matrix\n   data: [ -0.2, 0.05, 0.001, 0., 0.01 ]\n"),
    FUZZ_SEED("K: [[500, 0, 320], [0, 500, 240], [0, 0, 1]]\nD: [0.1, 0, 0, 0]\ndistortion_model: equidistant\n"),
    FUZZ_SEED("{\"mtx\": {\"data\": [500,0,320,0,500,240,0,0,1]}, \"dist\": [], \"image_size\": [640, 480]}"),
    FUZZ_SEED("a: &a [0, 0, 0, 0]\nK: [500, 0, 320, 0, 500, 240, 0, 0, 1]\nD: [*a, *a]\nfisheye_model: 0\n"),
    {0},
};

static void check_lens(const siftcu_lens *lens)
{
    FUZZ_REQUIRE(lens->picture.width == 640 && lens->picture.height == 480);
    FUZZ_REQUIRE(lens->fx > 0 && lens->fy > 0 && isfinite(lens->fx) && isfinite(lens->fy));
    FUZZ_REQUIRE(lens->cx > 0 && lens->cx < 640 && lens->cy > 0 && lens->cy < 480);
    for (int i = 0; i < SIFTCU_DISTORTION_TERMS; i++)
        FUZZ_REQUIRE(isfinite(lens->distortion[i]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int file = memfd_create("calibration", 0);
    FUZZ_REQUIRE(file >= 0 && write(file, data, size) == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    siftcu_lens lens;
    fuzz_errors = 0;
    const bool sound = camera_file_read(&lens, path) && camera_file_check_size(&lens, path, (siftcu_size){640, 480});
    close(file);
    FUZZ_REQUIRE(fuzz_errors == !sound);
    if (sound)
        check_lens(&lens);
    return 0;
}
