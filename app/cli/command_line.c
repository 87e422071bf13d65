#include "app/cli/command_line.h"

#include "app/cli/option_table.h"
#include "app/cli/option_values.h"
#include "app/cli/printable.h"
#include "app/cli/report.h"
#include "app/cli/spelling.h"
#include "app/commands/commands.h"
#include "video/readers/camera_device.h"
#include "video/readers/sequence.h"

#include <getopt.h>
#include <limits.h>
#include <string.h>

#define SEE_HELP "; see siftcu --help"
#define FIRST_LONG_OPTION 256 /* getopt_long() gives this plus the row in the table, and less for a letter */

/* Endings that promise a format. A table under another's would mislead every program that opens it. Any ending that is
 * not here, such as .txt, .dat or a date, promises nothing. */
#define FORMAT_ENDINGS                                                                                                 \
    ".csv|.key|.npy|.tsv|.json|.jsonl|.ndjson|.geojson|.xml|.yaml|.yml|.toml|.html|.htm|.pdf|.doc|.docx|"              \
    ".xls|.xlsx|.xlsm|.ods|.parquet|.feather|.arrow|.orc|.avro|.npz|.mat|.h5|.hdf|.hdf5|.nc|.pkl|.pickle|.pt|.pth|"    \
    ".rds|.db|.sqlite|.sqlite3|.msgpack|.pb|.ply|.obj|.fbx|.gz|.bz2|.xz|.zst|.lz4|.zip|.7z|.tar|.tgz|"                 \
    ".png|.jpg|.jpeg|.tif|.tiff|.bmp|.gif|.webp|.heic|.heif|.avif|.jxl|.exr|.dng|.svg|.pgm|.ppm|.pnm|"                 \
    ".mp4|.m4v|.mov|.mkv|.webm|.avi|.wmv|.flv|.mpg|.mpeg|.ts|.mts|.m2ts|.mxf|.y4m|.yuv|.m3u8|.sdp"

#define EXPORTS "or a file for Blender (.py), Nuke (.nk) or After Effects (.ae.txt)"

typedef struct command {
    const char *name, *arguments;
    command_function run;
    int least_inputs, most_inputs; /* INT_MAX where several make a sequence */
    int takes;                     /* the options that have this bit */
} command;

/* The first is the default. */
static const command commands[] = {
    {"play", " [INPUT]", command_play, 0, INT_MAX, FOR_PLAY},
    {"camera", " [DEVICE] [--list]", command_camera, 0, 1, FOR_CAMERA},
    {"track", " INPUT [--tracks F.csv]", command_track, 1, INT_MAX, FOR_TRACK},
    {"solve", " INPUT -o DIR", command_solve, 1, INT_MAX, FOR_SOLVE},
    {"stabilise", " INPUT -o F.mp4", command_stabilise, 1, INT_MAX, FOR_STABILISE},
    {"stabilize", " INPUT -o F.mp4", command_stabilise, 1, INT_MAX, FOR_STABILISE},
    {"bench", " [INPUT] [--json]", command_bench, 0, INT_MAX, FOR_BENCH},
    {"extract", " IMAGE -o F.key", command_extract, 1, 1, FOR_EXTRACT},
    {"match", " A B [-o F.csv]", command_match, 2, 2, FOR_MATCH},
    {"colmap", " INPUT -o DIR", command_colmap, 1, INT_MAX, FOR_COLMAP},
    {"devices", "", command_devices, 0, 0, FOR_OTHERS},
    {"help", " [COMMAND]", command_help, 0, 1, FOR_OTHERS},
};

static int row_of(const char *option)
{
    int row = 0;
    while (strcmp(option_table[row].name, option) != 0)
        row++;
    return row;
}

static bool report_bad_option(int result, const char *argument)
{
    if (result == ':')
        return report_error("%s needs a value" SEE_HELP, argument);
    if (optopt >= FIRST_LONG_OPTION)
        return report_error("--%s takes no value" SEE_HELP, option_table[optopt - FIRST_LONG_OPTION].name);
    if (optopt)
        return report_error("unknown option '-%c'" SEE_HELP, optopt);
    spelling guess = {.typed = argument + strlen("--")};
    for (int row = 0; row < OPTION_COUNT; row++)
        spelling_consider(&guess, option_table[row].name);
    if (guess.nearest)
        return report_error("unknown option '%s'; did you mean --%s?", argument, guess.nearest);
    return report_error("unknown option '%s'" SEE_HELP, argument);
}

/* Whether one wildcard could have given both: images of one kind in one folder. */
static bool are_siblings(const char *a, const char *b)
{
    const size_t folder = basename(a) - a;
    return video_is_image_name(a) && video_is_image_name(b) && basename(b) == b + folder &&
           strncmp(a, b, folder) == 0 && strcmp(strrchr(a, '.'), strrchr(b, '.')) == 0;
}

/* `wildcard_option` gets the name of an option whose value is followed by a sibling. */
static bool read_options(int argc, char **argv, options *opts, bool given[OPTION_COUNT], const char **wildcard_option)
{
    struct option known[OPTION_COUNT + 1] = {0};
    for (int row = 0; row < OPTION_COUNT; row++) {
        const int argument = option_table[row].kind == OPTION_FLAG ? no_argument : required_argument;
        known[row] = (struct option){option_table[row].name, argument, NULL, FIRST_LONG_OPTION + row};
    }
    for (int result; (result = getopt_long(argc, argv, ":o:h", known, NULL)) != -1;) {
        if (result == '?' || result == ':')
            return report_bad_option(result, argv[optind - 1]);
        if (optarg == argv[optind - 1] && strncmp(optarg, "--", 2) == 0) /* the next option, not a file's name */
            return report_bad_option(':', argv[optind - 2]);
        const int row = result == 'o' ? row_of("output") : result == 'h' ? row_of("help") : result - FIRST_LONG_OPTION;
        if (!option_apply(&option_table[row], optarg, opts))
            return false;
        given[row] = true;
        if (optarg && optind < argc && are_siblings(optarg, argv[optind]))
            *wildcard_option = option_table[row].name;
    }
    opts->look_ahead_given = given[row_of("look-ahead")];
    opts->contrast_given = given[row_of("contrast")];
    opts->max_features_given = given[row_of("max-features")];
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

static bool check_ending(const char *option, const char *name, const char *endings, const char *content)
{
    if (option_has_extension(name, FORMAT_ENDINGS) && !option_has_extension(name, endings))
        return report_error("--%s writes %s, so '%s' would be misnamed", option, content, name);
    return true;
}

static bool check_endings(const options *opts, const command *chosen)
{
    if (!check_ending("tracks", opts->tracks, ".csv|.npy", "CSV (.csv) or a NumPy array (.npy), " EXPORTS) ||
        !check_ending("motion", opts->motion, ".csv", "CSV (.csv)") ||
        !check_ending("path", opts->path, ".txt", "TUM's text format (.txt)") ||
        !check_ending("corners", opts->corners, ".csv", "CSV (.csv), " EXPORTS))
        return false;
    if (chosen->takes == FOR_EXTRACT)
        return check_ending("output", opts->output, ".key", "Lowe's text format (.key)");
    return chosen->takes & (FOR_FOLDERS | FOR_STABILISE) || check_ending("output", opts->output, ".csv", "CSV (.csv)");
}

static bool check_usage(const options *opts, const command *chosen, int inputs, const bool given[OPTION_COUNT])
{
    for (int row = 0; row < OPTION_COUNT; row++)
        if (given[row] && !(option_table[row].commands & chosen->takes))
            return report_error("%s does not take --%s" SEE_HELP, chosen->name, option_table[row].name);
    const bool lacks_output = chosen->takes & (FOR_EXTRACT | FOR_FOLDERS | FOR_STABILISE) && !opts->output;
    if (inputs < chosen->least_inputs || inputs > chosen->most_inputs || lacks_output)
        return report_error("usage: siftcu %s%s" SEE_HELP, chosen->name, chosen->arguments);
    if (chosen->takes & FOR_FOLDERS && strcmp(opts->output, "-") == 0)
        return report_error("%s writes a folder, which cannot go to standard output", chosen->name);
    const video_level black = opts->video.black, white = opts->video.white;
    if (black.given && white.given && white.value <= black.value)
        return report_error("--white must be above --black" SEE_HELP);
    if (opts->camera && opts->focal > 0)
        return report_error("--focal does not go with --camera" SEE_HELP);
    if (chosen->takes == FOR_TRACK && (opts->camera || opts->focal > 0) && !opts->path && !opts->recording)
        return report_error("--%s needs --path or --video" SEE_HELP, opts->camera ? "camera" : "focal");
    if (opts->corners && opts->surfaces.count == 0)
        return report_error("--corners needs --target or --region" SEE_HELP);
    if (opts->points && (opts->features || given[row_of("min-length")]))
        return report_error("--%s does not go with --points" SEE_HELP, opts->features ? "features" : "min-length");
    if (opts->min_length > 1 && !opts->tracks && !opts->features)
        return report_error("--min-length needs --tracks or --features" SEE_HELP);
    for (int row = 0; row < OPTION_COUNT; row++)
        if (given[row] && option_table[row].commands == FOR_STEADYING && chosen->takes == FOR_TRACK &&
            opts->view != VIEW_STEADY)
            return report_error("--%s needs --view steady" SEE_HELP, option_table[row].name);
    if (chosen->takes == FOR_TRACK && given[row_of("view")] && !opts->recording)
        return report_error("--view needs --video" SEE_HELP);
    return true;
}

static bool take_sequence(options *opts, const command *chosen, char **images, int count, const char *wildcard_option)
{
    if (wildcard_option)
        return report_error(
            "--%s takes one name, so the images after it would be frames; quote its wildcard, or give it last",
            wildcard_option);
    for (int i = 0; i < count; i++)
        if (!video_is_image_name(images[i]))
            return report_error("usage: siftcu %s%s; several inputs must all be images, and '%s' is no image",
                                chosen->name, chosen->arguments, images[i]);
    opts->inputs[0] = images[0];
    opts->video.images = images;
    opts->video.image_count = count;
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
        .encoding.quality = VIDEO_DEFAULT_QUALITY,
        .steadying = SIFTCU_STABILISER_DEFAULTS,
        .ratio = tracking.ratio,
        .min_length = 1,
    };
    printable_set_arguments(argv);
    bool given[OPTION_COUNT] = {0};
    const char *wildcard_option = NULL;
    if (!check_lengths(argc, argv) || !read_options(argc, argv, opts, given, &wildcard_option))
        return NULL;
    if (opts->help || opts->version)
        return opts->help ? command_help : command_version;

    opts->no_command = optind == argc;
    const command *chosen = optind < argc ? find_command(argv[optind++]) : &commands[0];
    if (!chosen || !check_endings(opts, chosen) || !check_usage(opts, chosen, argc - optind, given))
        return NULL;
    if (chosen->run == command_camera)
        opts->inputs[0] = VIDEO_FIRST_CAMERA;
    if (chosen->most_inputs == INT_MAX && argc - optind > 1)
        return take_sequence(opts, chosen, argv + optind, argc - optind, wildcard_option) ? chosen->run : NULL;
    for (int i = optind; i < argc; i++)
        opts->inputs[i - optind] = argv[i];
    return chosen->run;
}
