#include "app/pipeline/poser.h"

#include "app/cli/report.h"
#include "app/pipeline/path_params.h"

#include <stdlib.h>
#include <sys/param.h>

enum { LOGGED_FRAMES = 1 << 15, LOGGED_SHOTS = 1 << 10 };

typedef struct logged_pose {
    bool exists, is_posed;
    int shot;
    int64_t index;
    siftcu_posed_frame posed;
} logged_pose;

/* Rings, by a frame's index and by a shot's number. */
typedef struct pose_log {
    logged_pose frames[LOGGED_FRAMES];
    siftcu_odometry shots[LOGGED_SHOTS]; /* the latest of each, which has its best lens */
} pose_log;

static bool start(poser *poses, const pipeline *pipe, const video_frame *first)
{
    if (!path_create_odometer(&poses->odometer, pipeline_context(pipe), pipeline_job(pipe)->opts, first))
        return false;
    if (!pipeline_keeps_tracks(pipe))
        return true;
    poses->log = calloc(1, sizeof *poses->log);
    if (!poses->log)
        return report_error("out of memory");
    return true;
}

static bool renumber(poser *poses, const siftcu_tracked_frame *tracked)
{
    poses->tracked = *tracked;
    if (tracked->count > 0)
        poses->end_track = MAX(poses->end_track, poses->first_track + tracked->points[tracked->count - 1].track + 1);
    if (poses->first_track == 0)
        return true;
    if (tracked->count > poses->capacity) {
        free(poses->points);
        poses->points = malloc(sizeof *poses->points * 2 * tracked->count);
        poses->capacity = poses->points ? 2 * tracked->count : 0;
        if (!poses->points)
            return report_error("out of memory");
    }
    for (int i = 0; i < tracked->count; i++) {
        poses->points[i] = tracked->points[i];
        poses->points[i].track += poses->first_track;
    }
    poses->tracked.points = poses->points;
    return true;
}

static void log_pose(pose_log *log, int64_t index, const siftcu_odometry *odometry)
{
    log->frames[index % LOGGED_FRAMES] =
        (logged_pose){true, odometry->is_posed, odometry->shot, index, odometry->posed};
    if (odometry->is_posed)
        log->shots[odometry->shot % LOGGED_SHOTS] = *odometry;
}

static bool recall_pose(const pose_log *log, int64_t index, siftcu_odometry *odometry)
{
    const logged_pose *kept = &log->frames[index % LOGGED_FRAMES];
    if (!kept->exists || kept->index != index)
        return false;
    *odometry = kept->is_posed ? log->shots[kept->shot % LOGGED_SHOTS] : (siftcu_odometry){.shot = kept->shot};
    odometry->posed = kept->posed;
    odometry->point_count = 0;
    return odometry->shot == kept->shot;
}

/* Indices may have gaps, so a frame also comes next if it is the very next step. */
static bool comes_next(const poser *poses, const pipeline_step *step)
{
    return step->frame->index == poses->last_index + 1 || (poses->had_last_step && !step->jumped);
}

bool poser_add(poser *poses, const pipeline *pipe, const pipeline_step *step, render_pose *pose)
{
    const video_frame *frame = step->frame;
    if ((!poses->odometer && !start(poses, pipe, frame)) || !renumber(poses, step->tracked))
        return false;
    *pose = (render_pose){.odometry = &poses->recalled, .tracked = &poses->tracked};
    if (step->recalled && poses->log && recall_pose(poses->log, frame->index, &poses->recalled)) {
        poses->had_last_step = false;
        return true;
    }

    if (!comes_next(poses, step))
        poses->tracked.status = SIFTCU_MOTION_FIRST;
    pose->odometer = poses->odometer;
    pose->follows_gap = poses->tracked.status == SIFTCU_MOTION_FIRST || poses->tracked.status == SIFTCU_MOTION_CUT;
    poses->last_index = frame->index;
    poses->had_last_step = true;
    siftcu_error err;
    const siftcu_size picture = {frame->width, frame->height};
    if (siftcu_odometer_add(poses->odometer, &poses->tracked, picture, &pose->odometry, &err) != SIFTCU_OK)
        return report_error("%s: %s", pipeline_job(pipe)->opts->inputs[0], err.message);
    if (poses->log)
        log_pose(poses->log, frame->index, pose->odometry);
    return true;
}

void poser_expect_new_tracks(poser *poses)
{
    poses->first_track = poses->end_track;
}

void poser_close(const poser *poses)
{
    siftcu_odometer_destroy(poses->odometer);
    free(poses->log);
    free(poses->points);
}
