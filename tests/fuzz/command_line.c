/* Arguments, one to a line. They give either one printable message, or options that are all in range. */
#include "app/cli/command_line.h"
#include "app/cli/printable.h"
#include "app/cli/report.h"
#include "app/commands/commands.h"
#include "tests/fuzz/target.h"

#include <getopt.h>
#include <stdarg.h>
#include <string.h>

enum { MAX_ARGUMENTS = 64 };

const fuzz_seed fuzz_seeds[] = {
    FUZZ_SEED(
        "track\nin.mp4\n--start\n1:02:03.5\n--duration=10\n--frames\n7\n--tracks\n-\n--video\nv.mp4\n--view\ndog"),
    FUZZ_SEED("camera\n--size\n1280x720\n--fps\n30000/1001\n--format\nmjpeg\n--timeout\n.5\n--screenshot\ns.png"),
    FUZZ_SEED("match\na\nb\n-om.csv\n--ratio\n0.6\n--contrast\n1e-3\n--edge\n12\n--model\nfundamental"),
    FUZZ_SEED("colmap\n--focal\n900.5\n--max-frames\n20\n--max-features\n0\n--threads\n2\n-o\nscene\n--\n-in"),
    FUZZ_SEED("solve\nv\n-o\nscene\n--images\nall\n--camera\nc.yaml"),
    FUZZ_SEED("stabilise\nv\n-o\ns.mp4\n--keep\n0.7\n--smoothing\n1.5\n--encoder\nffv1"),
    FUZZ_SEED("bench\n--backend\ncpu\n--device\n1\n--decoders\n4\n--upscale\noff\n--max_feature=5"),
    FUZZ_SEED("track\nv\n--points\np.csv\n--region\n7:0,-1.5,9e1,0, 90,70,0,70\n--target=t.png\n--corners\nc.ae.txt"),
    FUZZ_SEED("--mask=http://[::1]:80/a?b=c@d e\n--view\nsrt://me:p/w@cam.lan:9"),
    FUZZ_SEED("rtsp://me:secret@host/caf\xc3\xa9\xc2\x9b\x1b"),
    {0},
};

#define COMMAND(name)                                                                                                  \
    int command_##name(const options *opts)                                                                            \
    {                                                                                                                  \
        return opts == NULL;                                                                                           \
    }
COMMAND(play)
COMMAND(camera)
COMMAND(track)
COMMAND(bench)
COMMAND(extract)
COMMAND(match)
COMMAND(colmap)
COMMAND(solve)
COMMAND(stabilise)
COMMAND(devices)
COMMAND(help)
COMMAND(version)

static int errors;

bool report_error(const char *format, ...)
{
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    printable_hide_secrets(line);
    printable_clean(line);
    FUZZ_REQUIRE(!strpbrk(line, "\n\r\x1b\x7f\xc0\xff") && !strstr(line, "\xc2\x9b"));
    errors++;
    return false;
}

static bool is_within(double value, double least, double most)
{
    return value >= least && value <= most;
}

static void check_ranges(const options *opts)
{
    const siftcu_extractor_params *extraction = &opts->extraction;
    const video_options *video = &opts->video;
    FUZZ_REQUIRE(is_within(extraction->max_features, 0, SIFTCU_MAX_FEATURES) && is_within(extraction->contrast, 0, 1));
    FUZZ_REQUIRE(extraction->edge > 1 && opts->ratio > 0 && opts->ratio <= 1 && is_within(opts->focal, 0, 1e6));
    FUZZ_REQUIRE(is_within(video->start, 0, 1e9) && is_within(video->duration, 0, 1e9));
    FUZZ_REQUIRE(is_within(video->timeout, 0, 1e9) && is_within(video->mode.fps, 0, 1e6));
    FUZZ_REQUIRE(is_within(video->mode.width, 0, SIFTCU_MAX_SIDE) && !video->mode.width == !video->mode.height);
    FUZZ_REQUIRE(is_within(video->decoders, 0, SIFTCU_MAX_DECODERS) && is_within(opts->view, 0, VIEW_COUNT - 1));
    FUZZ_REQUIRE(opts->frames >= 0 && opts->context.threads >= 0 && opts->context.device >= 0 && opts->inputs[0]);
    FUZZ_REQUIRE(is_within(opts->surfaces.count, 0, SIFTCU_MAX_SURFACES));
    for (int i = 0; i < opts->surfaces.count; i++) {
        const surface_choice *surface = &opts->surfaces.items[i];
        FUZZ_REQUIRE(surface->id == i && surface->frame >= 0);
        for (int j = 0; j < 8; j++)
            FUZZ_REQUIRE(is_within(surface->corners[j], -1e6, 1e6));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size), *rest = text, *arguments[MAX_ARGUMENTS + 1] = {"siftcu"};
    int count = 1;
    while (rest && count < MAX_ARGUMENTS)
        arguments[count++] = strsep(&rest, "\n");

    options opts;
    errors = optind = 0;
    const bool accepted = command_line_parse(count, arguments, &opts);
    FUZZ_REQUIRE(errors == !accepted);
    if (accepted)
        check_ranges(&opts);
    free(text);
    return 0;
}
