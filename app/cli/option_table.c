#include "app/cli/option_table.h"

#include "app/cli/option_values.h"
#include "app/cli/report.h"
#include "video/encode/encoder.h"

#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

enum {
    WATCHING = FOR_PLAY | FOR_CAMERA,
    FOLLOWING = WATCHING | FOR_TRACK | FOR_BENCH,
    POSING = FOLLOWING | FOR_FOLDERS,
    TRACKING = POSING | FOR_STABILISE,
    EXTRACTING = TRACKING | FOR_EXTRACT | FOR_MATCH,
    ALL = EXTRACTING | FOR_OTHERS,
};

#define LEAST_SHARE 0.25f
#define INTO(field) .offset = offsetof(options, field)

const option_rule option_table[] = {
    {"backend", EXTRACTING, OPTION_CHOICE, INTO(context.backend), .words = "auto|cuda|cpu"},
    {"device", EXTRACTING, OPTION_WHOLE, INTO(context.device), 0, 255},
    {"threads", EXTRACTING, OPTION_WHOLE, INTO(context.threads), 0, 1024},
    {"max-features", EXTRACTING, OPTION_WHOLE, INTO(extraction.max_features), 0, SIFTCU_MAX_FEATURES},
    {"upscale", EXTRACTING, OPTION_CHOICE, INTO(extraction.upscale), .words = "auto|on|off|photo"},
    {"descriptor", EXTRACTING, OPTION_CHOICE, INTO(extraction.descriptor), .words = "root|classic"},
    {"contrast", EXTRACTING, OPTION_REAL, INTO(extraction.contrast), 0, 1},
    {"edge", EXTRACTING, OPTION_REAL_ABOVE, INTO(extraction.edge), 1, 10000},
    {"black", EXTRACTING, OPTION_LEVEL, INTO(video.black)},
    {"white", EXTRACTING, OPTION_LEVEL, INTO(video.white)},
    {"mask", EXTRACTING, OPTION_PATH, INTO(mask), .words = "an image or a folder"},
    {"ratio", TRACKING | FOR_MATCH, OPTION_REAL_ABOVE, INTO(ratio), 0, 1},
    {"points", FOLLOWING, OPTION_PATH, INTO(points), .words = "a CSV file"},
    {"region", FOLLOWING, OPTION_REGION, INTO(surfaces)},
    {"target", FOLLOWING, OPTION_TARGET, INTO(surfaces), .words = "an image"},
    {"frames", TRACKING, OPTION_WHOLE, INTO(frames), 1, INT_MAX},
    {"loop", FOR_PLAY | FOR_TRACK, OPTION_FLAG, INTO(loop)},
    {"start", EXTRACTING, OPTION_TIME, INTO(video.start)},
    {"duration", TRACKING, OPTION_DURATION, INTO(video.duration)},
    {"timeout", EXTRACTING, OPTION_DURATION, INTO(video.timeout)},
    {"decoder", EXTRACTING, OPTION_CHOICE, INTO(video.decoder), .words = "auto|nvdec|software"},
    {"decoders", TRACKING, OPTION_WHOLE, INTO(video.decoders), 0, SIFTCU_MAX_DECODERS},
    {"size", EXTRACTING, OPTION_SIZE, INTO(video.mode)},
    {"fps", EXTRACTING, OPTION_RATE, INTO(video.mode.fps)},
    {"format", EXTRACTING, OPTION_FORMAT, INTO(video.mode)},
    {"output", FOR_EXTRACT | FOR_MATCH | FOR_FOLDERS | FOR_STABILISE, OPTION_OUTPUT, INTO(output)},
    {"tracks", FOR_TRACK, OPTION_OUTPUT, INTO(tracks)},
    {"motion", FOR_TRACK, OPTION_OUTPUT, INTO(motion)},
    {"corners", FOR_TRACK, OPTION_OUTPUT, INTO(corners)},
    {"path", FOR_TRACK, OPTION_OUTPUT, INTO(path)},
    {"features", FOR_TRACK, OPTION_PATH, INTO(features), .words = "a folder"},
    {"min-length", FOR_TRACK, OPTION_WHOLE, INTO(min_length), 1, OPTIONS_LARGEST_MIN_LENGTH},
    {"video", FOR_TRACK, OPTION_OUTPUT, INTO(recording), .words = VIDEO_ENCODER_ENDINGS},
    {"view", WATCHING | FOR_TRACK, OPTION_CHOICE, INTO(view), .words = VIEW_NAMES},
    {"screenshot", WATCHING, OPTION_OUTPUT, INTO(screenshot), .words = ".png"},
    {"picture", FOR_MATCH, OPTION_OUTPUT, INTO(picture), .words = ".png"},
    {"model", FOR_MATCH, OPTION_CHOICE, INTO(model), .words = "homography|fundamental"},
    {"max-frames", FOR_COLMAP, OPTION_WHOLE, INTO(max_views), 2, 1000000},
    {"images", FOR_FOLDERS, OPTION_WHOLE_OR_ALL, INTO(images), 2, 1000000},
    {"camera", POSING, OPTION_PATH, INTO(camera), .words = "a calibration file"},
    {"focal", POSING, OPTION_REAL, INTO(focal), 1, 1000000},
    {"smoothing", FOR_STEADYING, OPTION_TIME, INTO(steadying.smoothing)},
    {"look-ahead", FOR_STEADYING, OPTION_TIME, INTO(steadying.look_ahead)},
    {"lock", FOR_STEADYING, OPTION_FLAG, INTO(steadying.lock)},
    {"keep", FOR_STEADYING, OPTION_SHARE, INTO(steadying.keep)},
    {"encoder", FOR_STABILISE, OPTION_PATH, INTO(encoding.encoder), .words = "one of FFmpeg's encoders"},
    {"quality", FOR_STABILISE, OPTION_REAL, INTO(encoding.quality), 0, 255},
    {"overwrite", EXTRACTING & ~FOR_BENCH, OPTION_FLAG, INTO(overwrite)},
    {"list", FOR_CAMERA, OPTION_FLAG, INTO(list)},
    {"json", FOR_BENCH, OPTION_FLAG, INTO(json)},
    {"poses", FOR_BENCH, OPTION_FLAG, INTO(poses)},
    {"quiet", ALL, OPTION_FLAG, INTO(quiet)},
    {"help", ALL, OPTION_FLAG, INTO(help)},
    {"version", ALL, OPTION_FLAG, INTO(version)},
};

static bool read_format(const char *name, const char *text, video_camera_mode *mode)
{
    if (!text[0] || snprintf(mode->format, sizeof mode->format, "%s", text) >= (int)sizeof mode->format)
        return report_error("--%s takes a format that camera --list shows, not '%s'", name, text);
    return true;
}

static bool read_share(const char *name, const char *text, double *share)
{
    float value = 0;
    const bool is_valid = option_read_real(name, text, LEAST_SHARE, true, 1, &value);
    *share = value;
    return is_valid;
}

static bool check_output_name(const option_rule *rule, const char *text)
{
    if (rule->words && !option_has_extension(text, rule->words))
        return report_error("--%s takes a name that ends in %s, not '%s'", rule->name, rule->words, text);
    if (!text[0])
        return report_error("--%s takes a file's name, or - for standard output", rule->name);
    return true;
}

static bool check_path(const option_rule *rule, const char *text)
{
    if (!text[0] || strcmp(text, "-") == 0)
        return report_error("--%s takes %s, not '%s'", rule->name, rule->words, text);
    return true;
}

static bool add_surface(const option_rule *rule, const char *text, surface_choices *surfaces)
{
    if (surfaces->count == SIFTCU_MAX_SURFACES)
        return report_error("--region and --target may be given at most %d times in all", SIFTCU_MAX_SURFACES);
    surface_choice *surface = &surfaces->items[surfaces->count];
    *surface = (surface_choice){.id = surfaces->count++};
    if (rule->kind == OPTION_REGION)
        return option_read_region(rule->name, text, &surface->frame, surface->corners);
    surface->target = text;
    return check_path(rule, text);
}

bool option_apply(const option_rule *rule, const char *text, options *opts)
{
    const char *name = rule->name;
    void *value = (char *)opts + rule->offset;
    switch (rule->kind) {
    case OPTION_FLAG:
        *(bool *)value = true;
        return true;
    case OPTION_WHOLE:
        return option_read_whole(name, text, rule->least, rule->most, value);
    case OPTION_WHOLE_OR_ALL:
        return option_read_whole_or_all(name, text, rule->least, rule->most, value);
    case OPTION_REAL:
    case OPTION_REAL_ABOVE:
        return option_read_real(name, text, rule->least, rule->kind == OPTION_REAL, rule->most, value);
    case OPTION_SHARE:
        return read_share(name, text, value);
    case OPTION_LEVEL:
        return option_read_level(name, text, value);
    case OPTION_TIME:
    case OPTION_DURATION:
        return option_read_time(name, text, rule->kind == OPTION_TIME, value);
    case OPTION_RATE:
        return option_read_rate(name, text, value);
    case OPTION_SIZE:
        return option_read_size(name, text, value);
    case OPTION_FORMAT:
        return read_format(name, text, value);
    case OPTION_CHOICE:
        return option_read_choice(name, text, rule->words, value);
    case OPTION_PATH:
        *(const char **)value = text;
        return check_path(rule, text);
    case OPTION_TARGET:
    case OPTION_REGION:
        return add_surface(rule, text, value);
    case OPTION_OUTPUT:
        *(const char **)value = text;
        return check_output_name(rule, text);
    }
    return false;
}
