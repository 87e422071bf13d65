#include "core/solving/shot.h"

#include "core/geometry/algebra.h"
#include "core/geometry/median.h"
#include "core/solving/optics.h"
#include "core/solving/resection.h"
#include "core/solving/similarity.h"

#include <stdlib.h>

/* Cameras are held level from side to side far more surely than they face the horizon. This is the variance of their
 * roll, in square radians. The second is for one that looks straight down. */
#define ROLL_VARIANCE 0.005
#define DOWNWARD_BIAS 0.01

#define STILL_SHARE 0.002 /* of the picture's longer side: a camera that turns it by less is still */

/* What the slip of tracks and the lens's finer terms leave, however long the shot. Errors that are more than noise, as
 * in a blurred turn, have some cause that the model lacks, and leave the second. */
#define LEAST_FOCAL_DEVIATION 0.01
#define LEAST_MISFIT_DEVIATION 0.04

enum { FRAMES_PER_TASK = 8 };

static siftcu_vec3 axis_of(const siftcu_mat3 *rotation, int axis)
{
    return (siftcu_vec3){rotation->m[axis], rotation->m[3 + axis], rotation->m[6 + axis]};
}

static siftcu_vec3 find_up(const siftcu_map *map, const siftcu_world *world)
{
    const double least = ROLL_VARIANCE * world->view_count;
    double squares[SIFTCU_TRIANGLE(3)] = {least, 0, least, 0, 0, least};
    siftcu_vec3 sum = {0, 0, 0};
    for (int number = world->first_view; number < world->end_view; number++) {
        const siftcu_view *view = siftcu_map_view(map, number);
        if (view->world != world->id)
            continue;
        const siftcu_vec3 right = axis_of(&view->pose.rotation, 0);
        siftcu_add_square(squares, 3, (double[]){right.x, right.y, right.z}, 1);
        sum = siftcu_along(siftcu_minus(sum, axis_of(&view->pose.rotation, 1)), axis_of(&view->pose.rotation, 2),
                           -DOWNWARD_BIAS);
    }
    double up[] = {sum.x, sum.y, sum.z};
    siftcu_factorise(squares, 3);
    siftcu_solve(squares, 3, up);
    return siftcu_unit((siftcu_vec3){up[0], up[1], up[2]});
}

static siftcu_status find_scale(double *scale, const siftcu_map *map, const siftcu_world *world, siftcu_error *err)
{
    const siftcu_span tracks = siftcu_tracks_of(map, world);
    double *inverse_depths;
    SIFTCU_TRY(siftcu_calloc(&inverse_depths, tracks.count, sizeof *inverse_depths, err));
    int count = 0;
    for (int i = 0; i < tracks.count; i++)
        if (siftcu_is_in_cloud(siftcu_point_in_span(map, tracks, i), world))
            inverse_depths[count++] = siftcu_point_in_span(map, tracks, i)->at.inverse_depth;
    *scale = count ? SIFTCU_SCENE_DEPTH * siftcu_median(inverse_depths, count) : 1;
    free(inverse_depths);
    return SIFTCU_OK;
}

siftcu_status siftcu_level_world(siftcu_map *map, siftcu_world *world, siftcu_error *err)
{
    const siftcu_camera_pose *first = &siftcu_map_view(map, world->first_view)->pose;
    const siftcu_vec3 z = find_up(map, world), y = siftcu_unit(siftcu_cross(z, axis_of(&first->rotation, 0))),
                      x = siftcu_cross(y, z);
    siftcu_similarity_3d move = {first->centre, {0, 0, 0}, {{x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z}}, 1};
    if (!isfinite(siftcu_determinant_3x3(move.rotation)))
        move.rotation = (siftcu_mat3)SIFTCU_MAT3_IDENTITY;
    SIFTCU_TRY(find_scale(&move.scale, map, world, err));
    siftcu_move_world(map, world, &move, world);
    return SIFTCU_OK;
}

typedef struct posing {
    const siftcu_footage *footage;
    const siftcu_map *map;
    const siftcu_world *worlds;
} posing;

/* The first whose frame is later. */
static int find_keyframe_after(const siftcu_map *map, int64_t frame)
{
    int low = 0, high = map->end_view;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (siftcu_map_view(map, middle)->frame > frame)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* In a scene with depth, one frame cannot tell a zoom from a step forwards, so it takes its keyframes'. */
static double zoom_between(const siftcu_map *map, int before, int64_t frame)
{
    const siftcu_view *from = siftcu_map_view(map, before), *to = siftcu_map_view(map, before + 1);
    if (before + 1 == map->end_view || to->world != from->world || frame < from->frame || frame > to->frame)
        return from->pose.zoom;
    return from->pose.zoom *
           pow(to->pose.zoom / from->pose.zoom, (double)(frame - from->frame) / (double)(to->frame - from->frame));
}

static bool pose_from(const posing *job, int index, int keyframe)
{
    const siftcu_view *near = siftcu_map_view(job->map, keyframe);
    if (keyframe < 0 || keyframe >= job->map->end_view || near->world == SIFTCU_NO_WORLD)
        return false;
    siftcu_view *view = &job->footage->views[index];
    siftcu_resection resection;
    siftcu_correspond(&resection, job->map, &job->worlds[near->world], view);
    siftcu_camera_pose pose = near->pose;
    pose.zoom = zoom_between(job->map, keyframe, view->frame);
    if (resection.free & SIFTCU_FREE_SHIFT)
        resection.free &= ~SIFTCU_FREE_ZOOM;
    if (!siftcu_resect(&resection, &pose))
        return false;
    view->world = near->world;
    view->pose = pose;
    job->footage->posed[index] =
        (siftcu_posed_frame){view->frame, pose, resection.inliers, (float)resection.error, near->frame == view->frame};
    return true;
}

static void pose_frames(const void *argument, siftcu_task task)
{
    enum { TRIED = 8 }; /* keyframes, by turns before and after, since some are in no world */
    const posing *job = argument;
    for (int index = task.first; index < task.end; index++) {
        const int after = find_keyframe_after(job->map, job->footage->views[index].frame);
        job->footage->views[index].world = SIFTCU_NO_WORLD;
        for (int n = 0; n < TRIED && !pose_from(job, index, n % 2 ? after + n / 2 : after - 1 - n / 2); n++)
            continue;
    }
}

void siftcu_pose_footage(const siftcu_footage *footage, const siftcu_map *map, const siftcu_world *worlds)
{
    siftcu_pool_run(map->bundle.pool, pose_frames, &(posing){footage, map, worlds}, footage->count, FRAMES_PER_TASK);
}

static siftcu_shot_kind kind_of(const siftcu_shot *shot, const siftcu_world *world)
{
    if (siftcu_may_move(world))
        return SIFTCU_SHOT_MOVING;
    const siftcu_lens *lens = &shot->lens;
    const double least = STILL_SHARE * siftcu_max(lens->picture.width, lens->picture.height) / lens->fy;
    for (int i = 1; i < shot->frame_count; i++) {
        const siftcu_mat3 turn =
            siftcu_multiply_3x3(siftcu_transpose_3x3(shot->frames[0].pose.rotation), shot->frames[i].pose.rotation);
        if (shot->zooms || siftcu_rotation_angle(turn) > least)
            return SIFTCU_SHOT_TURNING;
    }
    return SIFTCU_SHOT_STILL;
}

static siftcu_status list_frames(siftcu_shot *shot, const siftcu_footage *footage, int world, siftcu_error *err)
{
    int count = 0;
    for (int i = 0; i < footage->count; i++)
        count += footage->views[i].world == world;
    siftcu_posed_frame *frames;
    SIFTCU_TRY(siftcu_calloc(&frames, count + 1, sizeof *frames, err));
    shot->frames = frames;
    double sum = 0, inliers = 0;
    for (int i = 0; i < footage->count; i++) {
        if (footage->views[i].world != world)
            continue;
        frames[shot->frame_count++] = footage->posed[i];
        sum += (double)footage->posed[i].error * footage->posed[i].inliers;
        inliers += footage->posed[i].inliers;
    }
    shot->error = (float)(sum / fmax(inliers, 1));
    return SIFTCU_OK;
}

static siftcu_status list_points(siftcu_shot *shot, const siftcu_map *map, const siftcu_world *world,
                                 const siftcu_intake *intake, siftcu_error *err)
{
    const siftcu_span tracks = siftcu_tracks_of(map, world);
    siftcu_scene_point *points;
    SIFTCU_TRY(siftcu_calloc(&points, tracks.count, sizeof *points, err));
    shot->points = points;
    for (int i = 0; i < tracks.count; i++) {
        const siftcu_map_point *point = siftcu_point_in_span(map, tracks, i);
        if (siftcu_is_in_cloud(point, world))
            points[shot->point_count++] = (siftcu_scene_point){siftcu_track_id(intake, point->track),
                                                               siftcu_position_of(&point->at), point->error};
    }
    return SIFTCU_OK;
}

siftcu_status siftcu_describe_shot(siftcu_solved_shot *solved, const siftcu_footage *footage, const siftcu_map *map,
                                   const siftcu_intake *intake, siftcu_error *err)
{
    const siftcu_world *world = solved->world;
    const double least_deviation = world->exceeds_noise ? LEAST_MISFIT_DEVIATION : LEAST_FOCAL_DEVIATION;
    siftcu_shot *shot = &solved->shot;
    *shot = (siftcu_shot){
        .revisits = world->revisits,
        .lens = world->optics.lens,
        .lens_source = siftcu_lens_source_of(world),
        .focal_deviation = world->free_optics ? hypot(world->focal_deviation, least_deviation) : 0,
        .zooms = world->free_pose & SIFTCU_FREE_ZOOM,
        .readout = world->optics.readout,
        .outlier_share = world->outlier_share,
        .weak_frame = world->weak_frame,
    };
    SIFTCU_TRY(list_frames(shot, footage, world->id, err));
    shot->kind = kind_of(shot, world);
    return list_points(shot, map, world, intake, err);
}

void siftcu_release_shot(siftcu_solved_shot *solved)
{
    free((void *)solved->shot.frames);
    free((void *)solved->shot.points);
}
