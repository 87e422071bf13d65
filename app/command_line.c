#include "app/command_line.h"

#include "app/commands.h"
#include "app/option_values.h"
#include "app/report.h"
#include "app/spelling.h"
#include "video/camera_device.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define SEE_HELP "; see siftcu --help"
#define MAX_THREADS 1024
#define MAX_DEVICE 255
#define MAX_EDGE 10000
#define MAX_VIEWS 1000000
#define MAX_FOCAL 1000000

/* Above the values that getopt_long() gives for letters. */
enum option_id {
    BACKEND = 256,
    DEVICE,
    THREADS,
    MAX_FEATURES,
    UPSCALE,
    DESCRIPTOR,
    CONTRAST,
    EDGE,
    RATIO,
    FRAMES,
    START,
    DURATION,
    TIMEOUT,
    DECODER,
    DECODERS,
    SIZE,
    FPS,
    FORMAT,
    LIST,
    LOOP,
    OUTPUT,
    TRACKS,
    MOTION,
    CORNERS,
    FEATURES,
    MASK,
    TARGET,
    MODEL,
    JSON,
    QUIET,
    HELP,
    VERSION,
    SCREENSHOT,
    VIEW,
    VIDEO,
    PICTURE,
    MAX_FRAMES,
    FOCAL,
    OVERWRITE,
};

typedef uint64_t option_set;

#define BIT(id) ((option_set)1 << ((id)-BACKEND))
#define READING (BIT(START) | BIT(TIMEOUT) | BIT(DECODER) | BIT(SIZE) | BIT(FPS) | BIT(FORMAT))
#define EXTRACTING                                                                                                     \
    (BIT(BACKEND) | BIT(DEVICE) | BIT(THREADS) | BIT(MAX_FEATURES) | BIT(UPSCALE) | BIT(DESCRIPTOR) | BIT(CONTRAST) |  \
     BIT(EDGE) | BIT(MASK) | BIT(QUIET) | READING)
#define TRACKING (EXTRACTING | BIT(RATIO) | BIT(TARGET) | BIT(FRAMES) | BIT(DURATION) | BIT(DECODERS))
#define TRACK_FILES (BIT(TRACKS) | BIT(MOTION) | BIT(CORNERS) | BIT(FEATURES) | BIT(VIDEO) | BIT(VIEW))

static const struct option long_options[] = {
    {"backend", required_argument, NULL, BACKEND},
    {"device", required_argument, NULL, DEVICE},
    {"threads", required_argument, NULL, THREADS},
    {"max-features", required_argument, NULL, MAX_FEATURES},
    {"upscale", required_argument, NULL, UPSCALE},
    {"descriptor", required_argument, NULL, DESCRIPTOR},
    {"contrast", required_argument, NULL, CONTRAST},
    {"edge", required_argument, NULL, EDGE},
    {"ratio", required_argument, NULL, RATIO},
    {"frames", required_argument, NULL, FRAMES},
    {"start", required_argument, NULL, START},
    {"duration", required_argument, NULL, DURATION},
    {"timeout", required_argument, NULL, TIMEOUT},
    {"decoder", required_argument, NULL, DECODER},
    {"decoders", required_argument, NULL, DECODERS},
    {"size", required_argument, NULL, SIZE},
    {"fps", required_argument, NULL, FPS},
    {"format", required_argument, NULL, FORMAT},
    {"list", no_argument, NULL, LIST},
    {"loop", no_argument, NULL, LOOP},
    {"output", required_argument, NULL, OUTPUT},
    {"tracks", required_argument, NULL, TRACKS},
    {"motion", required_argument, NULL, MOTION},
    {"corners", required_argument, NULL, CORNERS},
    {"features", required_argument, NULL, FEATURES},
    {"mask", required_argument, NULL, MASK},
    {"target", required_argument, NULL, TARGET},
    {"model", required_argument, NULL, MODEL},
    {"screenshot", required_argument, NULL, SCREENSHOT},
    {"view", required_argument, NULL, VIEW},
    {"video", required_argument, NULL, VIDEO},
    {"picture", required_argument, NULL, PICTURE},
    {"max-frames", required_argument, NULL, MAX_FRAMES},
    {"focal", required_argument, NULL, FOCAL},
    {"overwrite", no_argument, NULL, OVERWRITE},
    {"json", no_argument, NULL, JSON},
    {"quiet", no_argument, NULL, QUIET},
    {"help", no_argument, NULL, HELP},
    {"version", no_argument, NULL, VERSION},
    {0},
};

typedef struct command {
    const char *name, *arguments;
    command_function run;
    int least_inputs, most_inputs;
    option_set allowed, required;
} command;

/* The first is the default. */
static const command commands[] = {
    {"play", " [INPUT]", command_play, 0, 1, TRACKING | BIT(LOOP) | BIT(SCREENSHOT) | BIT(VIEW), 0},
    {"camera", " [DEVICE] [--list]", command_camera, 0, 1, TRACKING | BIT(LIST) | BIT(SCREENSHOT) | BIT(VIEW), 0},
    {"track", " INPUT [--tracks F.csv]", command_track, 1, 1, TRACKING | BIT(LOOP) | TRACK_FILES, 0},
    {"bench", " [INPUT] [--json]", command_bench, 0, 1, TRACKING | BIT(JSON), 0},
    {"extract", " IMAGE -o F.key", command_extract, 1, 1, EXTRACTING | BIT(OUTPUT), BIT(OUTPUT)},
    {"match", " A B [-o F.csv]", command_match, 2, 2, EXTRACTING | BIT(RATIO) | BIT(MODEL) | BIT(OUTPUT) | BIT(PICTURE),
     0},
    {"colmap", " INPUT -o DIR", command_colmap, 1, 1,
     (TRACKING & ~BIT(TARGET)) | BIT(OUTPUT) | BIT(MAX_FRAMES) | BIT(FOCAL) | BIT(OVERWRITE), BIT(OUTPUT)},
    {"devices", "", command_devices, 0, 0, BIT(QUIET), 0},
    {"help", " [COMMAND]", command_help, 0, 1, BIT(QUIET), 0},
};

/* Of several options, the first. */
static const char *option_name(option_set ids)
{
    const struct option *option = long_options;
    while (option->name && !(BIT(option->val) & ids))
        option++;
    return option->name;
}

static bool read_output_name(const char *name, const char *text, const char **value)
{
    *value = text;
    return text[0] || report_error("--%s takes a file's name, or - for standard output", name);
}

static bool read_text_output_name(const char *name, const char *text, const char **value)
{
    if (option_has_extension(text, ".npy"))
        return report_error("--%s writes text, which '%s' would misname", name, text);
    return read_output_name(name, text, value);
}

/* `what` is what the path must name. */
static bool read_path(const char *name, const char *text, const char *what, const char **value)
{
    *value = text;
    return (text[0] && strcmp(text, "-") != 0) || report_error("--%s takes %s, not '%s'", name, what, text);
}

static bool read_png_name(const char *name, const char *text, const char **value)
{
    *value = text;
    return option_has_extension(text, ".png") ||
           report_error("--%s takes a name that ends in .png, not '%s'", name, text);
}

static bool read_video_name(const char *name, const char *text, const char **value)
{
    *value = text;
    return option_has_extension(text, ".mp4") || option_has_extension(text, ".mov") ||
           option_has_extension(text, ".mkv") ||
           report_error("--%s takes a name that ends in .mp4, .mov or .mkv, not '%s'", name, text);
}

static bool read_video_option(int id, const char *name, const char *text, video_options *video)
{
    video_camera_mode *mode = &video->mode;
    int number = 0;
    bool valid = true;
    switch (id) {
    case START:
        return option_read_time(name, text, true, &video->start);
    case DURATION:
        return option_read_time(name, text, false, &video->duration);
    case TIMEOUT:
        return option_read_time(name, text, false, &video->timeout);
    case DECODER:
        valid = option_read_choice(name, text, "auto|nvdec|software", &number);
        video->decoder = number;
        return valid;
    case DECODERS:
        return option_read_whole(name, text, 0, VIDEO_MAX_DECODERS, &video->decoders);
    case SIZE:
        return option_read_size(name, text, &mode->width, &mode->height);
    case FPS:
        return option_read_rate(name, text, &mode->fps);
    case FORMAT:
        return (text[0] && snprintf(mode->format, sizeof mode->format, "%s", text) < (int)sizeof mode->format) ||
               report_error("--%s takes a format that camera --list shows, not '%s'", name, text);
    default: /* a flag */
        return true;
    }
}

static bool read_option(int id, const char *text, options *opts)
{
    const char *name = option_name(BIT(id));
    siftcu_extractor_params *extraction = &opts->extraction;
    int number = 0;
    bool valid = true;
    switch (id) {
    case BACKEND:
        valid = option_read_choice(name, text, "auto|cuda|cpu", &number);
        opts->context.backend = number;
        return valid;
    case UPSCALE:
        valid = option_read_choice(name, text, "auto|on|off", &number);
        extraction->upscale = number;
        return valid;
    case DESCRIPTOR:
        valid = option_read_choice(name, text, "root|classic", &number);
        extraction->descriptor = number;
        return valid;
    case FRAMES:
        valid = option_read_whole(name, text, 1, INT_MAX, &number);
        opts->frames = number;
        return valid;
    case DEVICE:
        return option_read_whole(name, text, 0, MAX_DEVICE, &opts->context.device);
    case THREADS:
        return option_read_whole(name, text, 0, MAX_THREADS, &opts->context.threads);
    case MAX_FEATURES:
        return option_read_whole(name, text, 0, SIFTCU_MAX_FEATURES, &extraction->max_features);
    case MAX_FRAMES:
        return option_read_whole(name, text, 2, MAX_VIEWS, &opts->max_views);
    case FOCAL:
        return option_read_real(name, text, 0, false, MAX_FOCAL, &opts->focal);
    case CONTRAST:
        return option_read_real(name, text, 0, true, 1, &extraction->contrast);
    case EDGE:
        return option_read_real(name, text, 1, false, MAX_EDGE, &extraction->edge);
    case RATIO:
        return option_read_real(name, text, 0, false, 1, &opts->ratio);
    case MODEL:
        valid = option_read_choice(name, text, "homography|fundamental", &number);
        opts->model = number;
        return valid;
    case MASK:
        return read_path(name, text, "an image or a folder", &opts->mask);
    case TARGET:
        return read_path(name, text, "an image", &opts->target);
    case FEATURES:
        return read_path(name, text, "a folder", &opts->features);
    case TRACKS:
        return read_output_name(name, text, &opts->tracks);
    case MOTION:
        return read_text_output_name(name, text, &opts->motion);
    case CORNERS:
        return read_text_output_name(name, text, &opts->corners);
    case OUTPUT:
        return read_text_output_name(name, text, &opts->output);
    case SCREENSHOT:
        return read_png_name(name, text, &opts->output);
    case PICTURE:
        return read_png_name(name, text, &opts->picture);
    case VIDEO:
        return read_video_name(name, text, &opts->recording);
    case VIEW:
        valid = option_read_choice(name, text, VIEW_NAMES, &number);
        opts->view = number;
        return valid;
    default:
        return read_video_option(id, name, text, &opts->video);
    }
}

static bool report_bad_option(int result, const char *argument)
{
    if (result == ':')
        return report_error("%s needs a value" SEE_HELP, argument);
    if (optopt >= BACKEND)
        return report_error("--%s takes no value" SEE_HELP, option_name(BIT(optopt)));
    if (optopt)
        return report_error("unknown option '-%c'" SEE_HELP, optopt);
    spelling guess = {.typed = argument + strlen("--")};
    for (const struct option *option = long_options; option->name; option++)
        spelling_consider(&guess, option->name);
    if (guess.nearest)
        return report_error("unknown option '%s'; did you mean --%s?", argument, guess.nearest);
    return report_error("unknown option '%s'" SEE_HELP, argument);
}

static bool read_options(int argc, char **argv, options *opts, option_set *given)
{
    for (int result; (result = getopt_long(argc, argv, ":o:h", long_options, NULL)) != -1;) {
        if (result == '?' || result == ':')
            return report_bad_option(result, argv[optind - 1]);
        const int id = result == 'o' ? OUTPUT : result == 'h' ? HELP : result;
        if (optarg == argv[optind - 1] && strncmp(optarg, "--", 2) == 0) /* the next option, not a file's name */
            return report_bad_option(':', argv[optind - 2]);
        if (!read_option(id, optarg, opts))
            return false;
        *given |= BIT(id);
    }
    opts->max_features_given = *given & BIT(MAX_FEATURES);
    opts->loop = *given & BIT(LOOP);
    opts->list = *given & BIT(LIST);
    opts->json = *given & BIT(JSON);
    opts->overwrite = *given & BIT(OVERWRITE);
    opts->quiet = *given & BIT(QUIET);
    return true;
}

static const command *find_command(const char *name)
{
    spelling guess = {.typed = name};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
        spelling_consider(&guess, commands[i].name);
    }
    if (guess.nearest)
        report_error("unknown command '%s'; did you mean %s?", name, guess.nearest);
    else
        report_error("unknown command '%s'; to play a file, use: siftcu play FILE" SEE_HELP, name);
    return NULL;
}

static bool check_usage(const command *chosen, int inputs, option_set given)
{
    if (given & ~chosen->allowed)
        return report_error("%s does not take --%s" SEE_HELP, chosen->name, option_name(given & ~chosen->allowed));
    if (inputs < chosen->least_inputs || inputs > chosen->most_inputs || chosen->required & ~given)
        return report_error("usage: siftcu %s%s" SEE_HELP, chosen->name, chosen->arguments);
    if (given & BIT(CORNERS) && !(given & BIT(TARGET)))
        return report_error("--corners needs --target" SEE_HELP);
    if (given & BIT(VIEW) && chosen->allowed & ~given & BIT(VIDEO))
        return report_error("--view needs --video" SEE_HELP);
    return true;
}

static bool check_lengths(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strlen(argv[i]) >= PATH_MAX)
            return report_error("the argument after '%s' is longer than %d bytes", argv[i - 1], PATH_MAX - 1);
    return true;
}

command_function command_line_parse(int argc, char **argv, options *opts)
{
    const siftcu_tracker_params tracking = SIFTCU_TRACKER_DEFAULTS;
    *opts = (options){
        .inputs = {"demo"},
        .context = SIFTCU_CONTEXT_DEFAULTS,
        .extraction = SIFTCU_EXTRACTOR_DEFAULTS,
        .ratio = tracking.ratio,
    };
    option_set given = 0;
    if (!check_lengths(argc, argv) || !read_options(argc, argv, opts, &given))
        return NULL;
    if (given & (BIT(HELP) | BIT(VERSION)))
        return given & BIT(HELP) ? command_help : command_version;

    opts->no_command = optind == argc;
    const command *chosen = optind < argc ? find_command(argv[optind++]) : &commands[0];
    if (!chosen || !check_usage(chosen, argc - optind, given))
        return NULL;
    if (chosen->run == command_camera)
        opts->inputs[0] = VIDEO_FIRST_CAMERA;
    for (int i = optind; i < argc; i++)
        opts->inputs[i - optind] = argv[i];
    return chosen->run;
}
