#include "tests/library/takes.h"

const box hall[] = {
    {{-12, -12, 0}, {12, 12, 6}, .points = 3000, .layout = 1, .looks = 1},
    {{-2, -1, 0}, {0, 1, 2.5}, .points = 150, .layout = 2, .looks = 2},
    {{1, -2, 0}, {2.5, -0.5, 1.2}, .points = 100, .layout = 3, .looks = 3},
    {{2, 3, 0}, {4, 5, 4}, .points = 150, .layout = 4, .looks = 4},
    {.points = 0},
};

const box other_hall[] = {
    {{-12, -12, 0}, {12, 12, 6}, .points = 3000, .layout = 11, .looks = 11},
    {{-3, -1, 0}, {2, 2, 2}, .points = 400, .layout = 12, .looks = 12},
    {.points = 0},
};

camera orbit(double time)
{
    const double angle = time * DEGREE;
    return (camera){{7 * sin(angle), -7 * cos(angle), 2 + 0.4 * sin(time / 9)},
                    .pan = angle + 0.05 * sin(time / 7),
                    .tilt = -0.15 + 0.06 * sin(time / 11)};
}

camera later_orbit(double time)
{
    return orbit(time + 45);
}

camera shaking(double time)
{
    camera view = orbit(time);
    view.pan += 0.12 * sin(time / 4);
    view.tilt += 0.08 * sin(time / 3);
    return view;
}

camera sideways(double time)
{
    return (camera){{0.1 * time - 3, -7, 1.6 + 0.1 * sin(time / 5)},
                    .pan = 0.15 * sin(time / 10),
                    .tilt = 0.08 * sin(time / 7),
                    .roll = 0.02 * sin(time / 4)};
}

camera winding(double time)
{
    return (camera){
        {-4 + 1.2 * sin(time / 14), 0.15 * time - 10, 1.6}, .pan = -0.5 * cos(time / 14), .tilt = 0.06 * sin(time / 6)};
}

camera panning(double time)
{
    return (camera){{0, -7, 1.6}, .pan = (time - 30) * DEGREE, .tilt = 0.12 * sin(time / 12)};
}

siftcu_path_params with_lens(const siftcu_lens *lens)
{
    siftcu_path_params params = SIFTCU_PATH_DEFAULTS;
    params.lens = lens;
    return params;
}

/* Twice the sine of its angle, along its axis. */
static siftcu_vec3 axis_of(siftcu_mat3 turn)
{
    return (siftcu_vec3){turn.m[7] - turn.m[5], turn.m[2] - turn.m[6], turn.m[3] - turn.m[1]};
}

static siftcu_mat3 turn_between(siftcu_mat3 from, siftcu_mat3 to)
{
    return siftcu_multiply_3x3(to, siftcu_transpose_3x3(from));
}

double degrees_between(siftcu_mat3 first, siftcu_mat3 second)
{
    const siftcu_mat3 turn = turn_between(first, second);
    return atan2(siftcu_length(axis_of(turn)), siftcu_trace_3x3(turn) - 1) / DEGREE;
}

static const siftcu_camera_pose *truth_of(const footage *film, const siftcu_posed_frame *posed)
{
    require(posed->frame >= 0 && posed->frame < film->count, "there is no frame %lld", (long long)posed->frame);
    return &film->frames[posed->frame].truth;
}

/* By the cameras' axes, which a straight path's centres would leave open. */
static siftcu_mat3 mean_turn(const footage *film, const siftcu_posed_frame *frames, int count)
{
    const siftcu_mat3 first = turn_between(frames->pose.rotation, truth_of(film, frames)->rotation);
    siftcu_vec3 mean = {0, 0, 0};
    for (const siftcu_posed_frame *posed = frames; posed < frames + count; posed++) {
        const siftcu_mat3 turn = turn_between(posed->pose.rotation, truth_of(film, posed)->rotation);
        mean = siftcu_along(mean, axis_of(turn_between(first, turn)), 0.5 / count);
    }
    return siftcu_multiply_3x3(siftcu_cayley_rotation((double[]){mean.x, mean.y, mean.z}), first);
}

siftcu_vec3 to_truth(const alignment *found, siftcu_vec3 point)
{
    return siftcu_along(found->motion.translation, siftcu_rotate(&found->motion.rotation, point), found->scale);
}

static void fit_centres(alignment *found, const footage *film, const siftcu_posed_frame *frames, int count)
{
    siftcu_vec3 mean = {0, 0, 0}, true_mean = mean;
    double products = 0, squares = 0;
    for (const siftcu_posed_frame *posed = frames; posed < frames + count; posed++) {
        const siftcu_vec3 centre = siftcu_rotate(&found->motion.rotation, posed->pose.centre);
        mean = siftcu_along(mean, centre, 1.0 / count);
        true_mean = siftcu_along(true_mean, truth_of(film, posed)->centre, 1.0 / count);
        products += siftcu_dot(centre, truth_of(film, posed)->centre) / count;
        squares += siftcu_dot(centre, centre) / count;
    }
    const double variance = squares - siftcu_dot(mean, mean);
    found->scale = variance > 0 ? (products - siftcu_dot(mean, true_mean)) / variance : 1;
    found->motion.translation = siftcu_along(true_mean, mean, -found->scale);
}

alignment align_path(const footage *film, const siftcu_posed_frame *frames, int count)
{
    ck_assert_int_gt(count, 0);
    alignment found = {.motion.rotation = mean_turn(film, frames, count)};
    fit_centres(&found, film, frames, count);
    double length = 0, squares = 0;
    for (const siftcu_posed_frame *posed = frames; posed < frames + count; posed++) {
        const siftcu_camera_pose *truth = truth_of(film, posed);
        const double miss = siftcu_length(siftcu_minus(to_truth(&found, posed->pose.centre), truth->centre)),
                     turn = degrees_between(siftcu_multiply_3x3(found.motion.rotation, posed->pose.rotation),
                                            truth->rotation);
        require(isfinite(miss + turn), "frame %lld has a pose that is not finite", (long long)posed->frame);
        squares += miss * miss;
        found.rotation_error = fmax(found.rotation_error, turn);
        if (posed > frames)
            length += siftcu_length(siftcu_minus(truth->centre, truth_of(film, posed - 1)->centre));
    }
    found.position_error = length > 0 ? sqrt(squares / count) / length : 0;
    return found;
}

double share_in_place(const footage *film, const alignment *found, const siftcu_scene_point *points, int count,
                      double metres)
{
    int placed = 0;
    for (const siftcu_scene_point *point = points; point < points + count; point++)
        placed +=
            siftcu_length(siftcu_minus(to_truth(found, point->position), true_position(film, point->track))) < metres;
    return (double)placed / siftcu_max(count, 1);
}

void require_path(const char *name, const alignment *found, double position_error, double rotation_error)
{
    require(found->scale > 0 && found->position_error < position_error && found->rotation_error < rotation_error,
            "%s: positions are off by %.3f%% of the path, and rotations by %.3f degrees, at a scale of %g", name,
            100 * found->position_error, found->rotation_error, found->scale);
}

static uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        digest = digest * 1000003 + ((const uint8_t *)bytes)[i];
    return digest;
}

/* Up to a member, since what follows the last is padding. */
#define BYTES_THROUGH(type, member) (offsetof(type, member) + sizeof((type *)NULL)->member)

uint64_t digest_frames(uint64_t digest, const siftcu_posed_frame *frames, int count)
{
    for (int i = 0; i < count; i++)
        digest = digest_bytes(digest, &frames[i], BYTES_THROUGH(siftcu_posed_frame, is_keyframe));
    return digest;
}

uint64_t digest_points(uint64_t digest, const siftcu_scene_point *points, int count)
{
    for (int i = 0; i < count; i++)
        digest = digest_bytes(digest, &points[i], BYTES_THROUGH(siftcu_scene_point, error));
    return digest;
}

uint64_t digest_shot(const siftcu_shot *shot)
{
    uint64_t digest = digest_bytes(shot->kind, &shot->lens.fx, sizeof shot->lens - offsetof(siftcu_lens, fx));
    digest = digest_bytes(digest, &shot->readout, sizeof shot->readout);
    digest = digest_bytes(digest, &shot->focal_deviation, sizeof shot->focal_deviation);
    return digest_points(digest_frames(digest, shot->frames, shot->frame_count), shot->points, shot->point_count);
}
