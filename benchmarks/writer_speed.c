/* Times the writers of `siftcu track` alone, on made-up frames of 4000 points, of which 400 are tracks of one row.
 *
 *     writer-speed FRAMES [--tracks F.csv|F.npy] [--motion F.csv] [--features DIR] [--min-length N]
 *
 * The first run adds frames as fast as they are written. The second adds 2500 a second, and tells how much of that
 * time the caller spends in adding. */
#include "app/cli/option_values.h"
#include "app/cli/report.h"
#include "app/commands/track/writer.h"
#include "app/output/changes.h"
#include "video/clock.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { POINTS = 4000, NEW_POINTS = 400, PACED_FPS = 2500 };

static siftcu_track_point points[POINTS];

static track_record make_record(const options *opts)
{
    static float errors[POINTS];
    static uint8_t descriptors[POINTS * SIFTCU_DESCRIPTOR_BYTES];
    for (int i = 0; i < POINTS; i++) {
        const siftcu_keypoint keypoint = {1920 * drand48(), 1080 * drand48(), 1 / (0.05 + drand48()), 6 * drand48() - 3,
                                          0.1 * drand48()};
        points[i] = (siftcu_track_point){.track = 100000 + 7 * i, .keypoint = keypoint, .background = drand48() < 0.9};
        errors[i] = (float)(0.02 + drand48());
    }
    const bool writes_points = opts->tracks || opts->features;
    const siftcu_tracked_frame tracked = {
        .count = POINTS,
        .points = writes_points ? points : NULL,
        .errors = writes_points ? errors : NULL,
        .descriptors = opts->features ? descriptors : NULL,
        .status = SIFTCU_MOTION_OK,
        .frames_back = 1,
        .motion = {true, POINTS, POINTS, 0.1f, {1.0001, 1e-3, 2.5, -1e-3, 0.9999, -1.25, 1e-7, -1e-7, 1}},
    };
    return (track_record){.tracked = tracked};
}

/* Returns the seconds spent in adding. */
static double add_frames(track_writer *writer, track_record record, int frames, double period)
{
    const double start = clock_seconds();
    double adding = 0;
    for (bool sound = true; sound && record.frame < frames; record.frame++) {
        record.time = (double)record.frame / 30;
        for (int i = POINTS - NEW_POINTS; i < POINTS; i++)
            points[i].track = points[POINTS - NEW_POINTS - 1].track + record.frame * NEW_POINTS + i;
        double now = clock_seconds();
        while (now < start + period * (double)record.frame)
            now = clock_seconds();
        sound = track_writer_add(writer, &record);
        adding += clock_seconds() - now;
    }
    return adding;
}

static bool time_run(const options *opts, int frames, double period)
{
    output_set outputs = {.opts = opts};
    track_files files;
    track_files_open(&files, &outputs);
    track_writer *writer = outputs.failed ? NULL : track_writer_start(&files);
    const double start = clock_seconds();
    const double adding = writer ? add_frames(writer, make_record(opts), frames, period) : 0;
    const bool sound = writer && track_writer_stop(writer);
    const double written = clock_seconds();
    const bool kept = output_set_close(&outputs, sound ? STATUS_DONE : STATUS_FAILED) == STATUS_DONE;
    changes_settle(kept);
    if (!kept)
        return false;
    const double seconds = written - start;
    printf("%.0f fps, %.1f million points a second, %.1f%% of the time in adding; then %.3f s to close\n",
           frames / seconds, 1e-6 * frames * POINTS / seconds, 100 * adding / seconds, clock_seconds() - written);
    return true;
}

int main(int argc, char **argv)
{
    options opts = {0};
    int frames = 0;
    bool valid = argc >= 4 && argc % 2 == 0 && option_read_whole("frames", argv[1], 1, INT_MAX, &frames);
    for (int i = 2; valid && i < argc; i += 2) {
        if (strcmp(argv[i], "--min-length") == 0) {
            valid = option_read_whole("min-length", argv[i + 1], 1, OPTIONS_LARGEST_MIN_LENGTH, &opts.min_length);
            continue;
        }
        const char **name = strcmp(argv[i], "--tracks") == 0     ? &opts.tracks
                            : strcmp(argv[i], "--motion") == 0   ? &opts.motion
                            : strcmp(argv[i], "--features") == 0 ? &opts.features
                                                                 : NULL;
        valid = name != NULL;
        if (valid)
            *name = argv[i + 1];
    }
    if (!valid) {
        report_error(
            "usage: writer-speed FRAMES [--tracks F.csv|F.npy] [--motion F.csv] [--features DIR] [--min-length N]");
        return STATUS_USAGE;
    }
    return time_run(&opts, frames, 0) && time_run(&opts, frames, 1.0 / PACED_FPS) ? STATUS_DONE : STATUS_FAILED;
}
