#include "app/commands/bench/poses.h"

#include "app/cli/report.h"
#include "app/commands/bench/quantile.h"
#include "app/pipeline/masks.h"
#include "app/pipeline/path_params.h"
#include "video/clock.h"

#define WARM_UP_FRAMES 3 /* in which the tracker takes its memory */
#define LIVE_FRAMES 300
#define MAX_FRAMES 100000

typedef struct pose_rig {
    job work;
    masks masks;
    siftcu_tracker *tracker;
    siftcu_odometer *odometer;
    double *times_ms;
    int frames, posed;
} pose_rig;

static bool track(pose_rig *rig, const siftcu_image *image, const siftcu_tracked_frame **tracked)
{
    job *work = &rig->work;
    return job_check(work, 0, siftcu_tracker_submit(rig->tracker, image, &work->err)) &&
           job_check(work, 0, siftcu_tracker_receive(rig->tracker, tracked, &work->err));
}

static bool warm_up(pose_rig *rig, const video_frame *first, const siftcu_image *image)
{
    job *work = &rig->work;
    siftcu_tracker_params params = SIFTCU_TRACKER_DEFAULTS;
    params.extraction = &work->opts->extraction;
    params.ratio = work->opts->ratio;
    params.frames_in_flight = 1;
    params.describe_points = true;
    if (!job_check(work, 0, siftcu_tracker_create(&rig->tracker, work->context, &params, &work->err)))
        return false;
    const siftcu_tracked_frame *tracked = NULL;
    for (int i = 0; i < WARM_UP_FRAMES; i++)
        if (!track(rig, image, &tracked))
            return false;
    siftcu_tracker_restart(rig->tracker);
    work->failed = !path_create_odometer(&rig->odometer, work->context, work->opts, first);
    return !work->failed;
}

static bool time_frame(pose_rig *rig, const video_frame *frame)
{
    job *work = &rig->work;
    siftcu_image image = frame->image;
    if (!masks_attach(&rig->masks, frame->index, &image) || (!rig->tracker && !warm_up(rig, frame, &image)))
        return false;
    const siftcu_size picture = {frame->width, frame->height};
    const siftcu_tracked_frame *tracked = NULL;
    const siftcu_odometry *odometry = NULL;
    const double start = clock_seconds();
    if (!track(rig, &image, &tracked) ||
        !job_check(work, 0, siftcu_odometer_add(rig->odometer, tracked, picture, &odometry, &work->err)))
        return false;
    rig->times_ms[rig->frames++] = 1000 * (clock_seconds() - start);
    rig->posed += odometry->is_posed;
    return true;
}

static void time_frames(pose_rig *rig)
{
    job *work = &rig->work;
    const int most = job_describe_input(work)->live && !work->opts->frames ? LIVE_FRAMES : MAX_FRAMES;
    rig->times_ms = calloc(most, sizeof *rig->times_ms);
    if (!rig->times_ms) {
        job_fail_for_memory(work);
        return;
    }
    for (const video_frame *frame; rig->frames < most && (frame = job_read(work, 0)) && time_frame(rig, frame);)
        video_source_release(work->sources[0]);
}

static void sum_up(pose_rig *rig, bench_figures *figures)
{
    figures->pose_frames = rig->frames;
    figures->posed = rig->posed;
    for (int i = 0; i < rig->frames; i++)
        figures->pose_mean_ms += rig->times_ms[i] / rig->frames;
    figures->pose_p99_ms = bench_quantile(rig->times_ms, rig->frames, 0.99);
}

int bench_time_poses(const options *opts, bench_figures *figures)
{
    if (!opts->poses && !opts->camera && opts->focal == 0)
        return STATUS_DONE;
    const options suited = path_options(opts);
    const video_source_params source = {.frames_held = 1, .max_frames = opts->frames, .host_only = true};
    pose_rig rig = {0};
    if (job_open(&rig.work, &suited, source) && masks_open(&rig.masks, &rig.work, 1))
        time_frames(&rig);
    if (rig.frames > 0)
        sum_up(&rig, figures);
    free(rig.times_ms);
    siftcu_odometer_destroy(rig.odometer);
    siftcu_tracker_destroy(rig.tracker);
    masks_close(&rig.masks);
    return job_close(&rig.work);
}
