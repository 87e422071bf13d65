/* Poses each frame as it comes, by the points of the last keyframes. */
#include "core/arguments.h"
#include "core/solving/mapping.h"
#include "core/solving/optics.h"
#include "core/solving/reopening.h"
#include "core/solving/revisit.h"
#include "core/solving/spot.h"

#include <stdlib.h>

/* What it remembers: some tens of seconds of a moving camera. */
enum { KEPT_VIEWS = 256, KEPT_POINTS = 1 << 17, KEPT_WORLDS = 8 };

enum { MAX_MISSES = 2 };   /* frames with points but no pose, after which the tracks are not coming back */
enum { FEW_INLIERS = 24 }; /* with fewer, a frame is made a keyframe, to bring in more points */

#define NEW_PLACE 0.6 /* the share of its tracks that a keyframe may have of the last place's, to be one too */

struct siftcu_odometer {
    siftcu_intake intake;
    siftcu_map map;
    siftcu_world worlds[KEPT_WORLDS]; /* a ring, by id */
    siftcu_world *world;              /* NULL before the first */
    int last_id, misses;
    siftcu_camera_pose pose;  /* the last that was found */
    siftcu_place_list places; /* of other worlds, to get back to */

    siftcu_odometry result;
    siftcu_scene_point points[2 * SIFTCU_ACTIVE_POINTS]; /* a frame may add two keyframes */
};

siftcu_status siftcu_odometer_create(siftcu_odometer **out, siftcu_context *context, const siftcu_path_params *params,
                                     siftcu_error *err)
{
    SIFTCU_REQUIRE(out, err);
    *out = NULL;
    SIFTCU_REQUIRE(context, err);
    siftcu_odometer *odometer;
    SIFTCU_TRY(siftcu_calloc(&odometer, 1, sizeof *odometer, err));
    odometer->places.context = context;
    odometer->pose = siftcu_first_pose();
    siftcu_status status = siftcu_intake_init(&odometer->intake, params, err);
    if (status == SIFTCU_OK)
        status = siftcu_map_init(&odometer->map, KEPT_VIEWS, KEPT_POINTS, NULL, err);
    if (status == SIFTCU_OK)
        *out = odometer;
    else
        siftcu_odometer_destroy(odometer);
    return status;
}

void siftcu_odometer_destroy(siftcu_odometer *odometer)
{
    if (!odometer)
        return;
    siftcu_place_list_uninit(&odometer->places);
    siftcu_map_uninit(&odometer->map);
    siftcu_intake_uninit(&odometer->intake);
    free(odometer);
}

/* NULL if it is forgotten, or has been joined to another. */
static siftcu_world *world_of(siftcu_odometer *odometer, int view)
{
    const int id = siftcu_map_view(&odometer->map, view)->world;
    siftcu_world *world = &odometer->worlds[id % KEPT_WORLDS];
    return id != SIFTCU_NO_WORLD && world->id == id && world->view_count ? world : NULL;
}

static siftcu_status list_earlier_places(siftcu_odometer *odometer, siftcu_error *err)
{
    const siftcu_map *map = &odometer->map;
    siftcu_place_list_uninit(&odometer->places);
    const siftcu_view *last = NULL;
    for (int number = map->first_view; number < map->end_view; number++) {
        const siftcu_world *world = world_of(odometer, number);
        const siftcu_view *view = siftcu_map_view(map, number);
        if (!world || world->id >= odometer->world->id ||
            (last && number + 1 < world->end_view && siftcu_count_shared(view, last) > NEW_PLACE * view->count))
            continue;
        SIFTCU_TRY(siftcu_list_place(&odometer->places, map, number, err));
        last = view;
    }
    return SIFTCU_OK;
}

/* A cut or a loss does not change the camera, as far as is known, so the lens and the scale go on. */
static siftcu_status begin_world(siftcu_odometer *odometer, int view, siftcu_error *err)
{
    const siftcu_size picture = siftcu_map_view(&odometer->map, view)->picture;
    const siftcu_world *last = odometer->world;
    siftcu_world world = {
        .id = ++odometer->last_id, .free_pose = SIFTCU_FREE_TURN | SIFTCU_FREE_SHIFT, .is_live = true};
    siftcu_assume_optics(&world, &odometer->intake, picture);
    world.first_inverse_depth = last ? last->inverse_depth : 1 / SIFTCU_SCENE_DEPTH;
    if (last && siftcu_is_same_size(last->optics.lens.picture, picture))
        world.optics = last->optics;
    siftcu_begin_world(&odometer->map, &world, view, odometer->pose);
    odometer->world = &odometer->worlds[world.id % KEPT_WORLDS];
    *odometer->world = world;
    return list_earlier_places(odometer, err);
}

static siftcu_status seek_earlier_world(siftcu_odometer *odometer, int view, siftcu_error *err)
{
    int likely[SIFTCU_LIKELY_PLACES];
    SIFTCU_TRY(siftcu_find_places(&odometer->places, &odometer->map, view, view, likely, err));
    for (int n = 0; n < SIFTCU_LIKELY_PLACES && likely[n] >= 0; n++) {
        siftcu_world *earlier = world_of(odometer, likely[n]);
        if (!earlier)
            continue;
        siftcu_revisit revisit;
        SIFTCU_TRY(siftcu_verify_revisit(&revisit, &odometer->places, &odometer->map, earlier, likely[n], view, err));
        if (!revisit.found)
            continue;
        siftcu_move_world(&odometer->map, odometer->world, &revisit.move, earlier);
        siftcu_merge_revisit(&revisit, &odometer->map);
        odometer->world = earlier;
        odometer->result.point_count = odometer->map.bundle.point_count = 0;
        return list_earlier_places(odometer, err);
    }
    return SIFTCU_OK;
}

static void report_points(siftcu_odometer *odometer)
{
    const siftcu_bundle *bundle = &odometer->map.bundle;
    for (int i = 0; i < bundle->point_count && odometer->world->has_depth; i++) {
        const siftcu_map_point *point = siftcu_bundled_point(&odometer->map, &bundle->points[i]);
        if (siftcu_is_in_cloud(point, odometer->world))
            odometer->points[odometer->result.point_count++] = (siftcu_scene_point){
                siftcu_track_id(&odometer->intake, point->track), siftcu_position_of(&point->at), point->error};
    }
}

static siftcu_status calibrate(siftcu_map *map, siftcu_world *world, siftcu_error *err)
{
    if (!world->free_optics)
        return siftcu_trim_optics(map, world, err);
    const unsigned free = SIFTCU_FREE_FOCAL | SIFTCU_FREE_DISTORTION | SIFTCU_FREE_READOUT;
    SIFTCU_TRY(siftcu_calibrate_world(map, world, free, err));
    return siftcu_contest_lens(map, world, free, err);
}

static siftcu_status add_keyframe(siftcu_odometer *odometer, siftcu_view *view, bool may_begin, siftcu_error *err)
{
    siftcu_map *map = &odometer->map;
    const int number = map->end_view;
    view->is_keyframe = true;
    view->pose = odometer->pose;
    view->world = SIFTCU_NO_WORLD;
    SIFTCU_TRY(siftcu_map_copy_view(map, view, err));
    const siftcu_view *kept = siftcu_map_view(map, number);
    const bool may_extend = odometer->world && !view->follows_cut && odometer->world->end_view > map->first_view;
    if (may_extend)
        SIFTCU_TRY(siftcu_extend_world(map, odometer->world, number, err));
    if (may_extend && kept->world != SIFTCU_NO_WORLD)
        report_points(odometer);
    else if (may_begin)
        SIFTCU_TRY(begin_world(odometer, number, err));
    else
        return SIFTCU_OK;
    if (siftcu_is_due_to_calibrate(odometer->world))
        SIFTCU_TRY(calibrate(map, odometer->world, err));
    if (kept->world == SIFTCU_NO_WORLD)
        return SIFTCU_OK;
    SIFTCU_TRY(seek_earlier_world(odometer, number, err));
    view->world = kept->world;
    odometer->pose = kept->pose;
    return SIFTCU_OK;
}

/* A keyframe was kept before its velocities were complete, and a rolling shutter is measured by those. */
static void complete_last_keyframe(siftcu_odometer *odometer)
{
    const siftcu_view *previous = &odometer->intake.previous;
    siftcu_view *last = siftcu_map_view(&odometer->map, odometer->map.end_view - 1);
    if (odometer->map.end_view && last->frame == previous->frame)
        memcpy(last->marks, previous->marks, last->count * sizeof *last->marks);
}

static siftcu_status pose_frame(siftcu_odometer *odometer, siftcu_error *err)
{
    siftcu_intake *intake = &odometer->intake;
    siftcu_view *view = &intake->current;
    siftcu_posed_frame *posed = &odometer->result.posed;
    complete_last_keyframe(odometer);
    if (intake->promotes_previous && !view->follows_cut)
        SIFTCU_TRY(add_keyframe(odometer, &intake->previous, false, err));

    siftcu_resection resection;
    if (!view->is_keyframe && odometer->world) {
        siftcu_camera_pose pose = odometer->pose;
        siftcu_correspond(&resection, &odometer->map, odometer->world, view);
        if (siftcu_resect(&resection, &pose) && resection.inliers >= siftcu_min(FEW_INLIERS, view->count / 2)) {
            view->world = odometer->world->id;
            odometer->pose = pose;
        }
    }
    if (view->world == SIFTCU_NO_WORLD) {
        SIFTCU_TRY(
            add_keyframe(odometer, view, !odometer->world || view->follows_cut || odometer->misses >= MAX_MISSES, err));
        siftcu_correspond(&resection, &odometer->map, odometer->world, view);
        siftcu_judge_pose(&resection, &odometer->pose);
    }
    odometer->result.is_posed = view->world != SIFTCU_NO_WORLD;
    odometer->misses = odometer->result.is_posed ? 0 : odometer->misses + 1;
    if (odometer->result.is_posed)
        *posed = (siftcu_posed_frame){view->frame, odometer->pose, resection.inliers, (float)resection.error,
                                      view->is_keyframe};
    return SIFTCU_OK;
}

siftcu_status siftcu_odometer_add(siftcu_odometer *odometer, const siftcu_tracked_frame *frame, siftcu_size picture,
                                  const siftcu_odometry **odometry, siftcu_error *err)
{
    SIFTCU_REQUIRE(odometry, err);
    *odometry = NULL;
    SIFTCU_REQUIRE(odometer, err);
    siftcu_odometry *result = &odometer->result;
    *result = (siftcu_odometry){.posed.frame = odometer->intake.frames, .points = odometer->points};
    odometer->intake.is_eager = odometer->world && !odometer->world->has_baseline;
    SIFTCU_TRY(siftcu_intake_prepare(&odometer->intake, frame, picture, err));
    siftcu_intake_commit(&odometer->intake, frame);
    if (odometer->intake.is_usable)
        SIFTCU_TRY(pose_frame(odometer, err));

    siftcu_world assumed = {.id = SIFTCU_NO_WORLD + 1};
    siftcu_assume_optics(&assumed, &odometer->intake, picture);
    const siftcu_world *world = odometer->world ? odometer->world : &assumed;
    result->shot = world->id - 1;
    result->has_depth = world->has_depth;
    result->lens = world->optics.lens;
    result->lens_source = siftcu_lens_source_of(world);
    *odometry = result;
    return SIFTCU_OK;
}

bool siftcu_odometer_locate(const siftcu_odometer *odometer, siftcu_vec2 pixel, siftcu_scene_spot *spot)
{
    if (!odometer || !spot || !odometer->result.is_posed ||
        !siftcu_locate_spot(spot, &odometer->map, odometer->world, &odometer->intake.current, &odometer->pose, pixel))
        return false;
    spot->support.track = siftcu_track_id(&odometer->intake, (unsigned)spot->support.track);
    return true;
}
