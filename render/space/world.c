#include "render/space/world.h"

#include <stdlib.h>

#define FRAMING_EASE 0.15  /* the share of the way to its best framing that the view goes in each frame */
#define CLOSE_SUPPORT 0.04 /* radians, within which it is probably on the same surface */
#define FOOTING_REACH 0.08 /* of the picture's shorter side, within which a surface must be flat */
#define FOOTING_ANGLE 0.35 /* to so many radians */
#define MARKER_SPACING 0.3 /* of the picture's shorter side, between those that are scattered */

enum {
    LEAST_AGREEING = 3, /* of the four places round a footing */
    MOST_RETRIES = 4,   /* later, something else may be in front of the marker */
    SCATTERED_IN_VIEW = 4,
    FRAMES_TO_WAIT_FOR_DEPTH = 45, /* before scattering without it */
};

void world_destroy(world *space)
{
    if (!space)
        return;
    cloud_free(&space->points);
    thumbnail_free(&space->colours);
    free(space);
}

static double shorter_side(const world *space)
{
    return fmin(space->camera.lens.picture.width, space->camera.lens.picture.height);
}

static bool project(const world *space, vec3 point, vec2 *pixel)
{
    const siftcu_size size = space->camera.lens.picture;
    return siftcu_project_point(&space->camera.lens, &space->camera.posed.pose, point, pixel) && pixel->x >= 0 &&
           pixel->y >= 0 && pixel->x < size.width && pixel->y < size.height;
}

/* A point keeps the colour that it had when it was first seen. */
static void put_point(world *space, siftcu_scene_point placed, bool is_infill)
{
    const cloud_point *known = cloud_find(&space->points, space->camera.shot, placed.track);
    cloud_point point = {placed, space->camera.shot, known ? known->colour : (rgba){128, 128, 128, 0}, is_infill};
    vec2 pixel;
    if (point.colour.a == 0 && project(space, placed.position, &pixel))
        point.colour = thumbnail_colour(&space->colours, pixel);
    cloud_put(&space->points, point);
}

static void fill_in(world *space, const siftcu_tracked_frame *tracked)
{
    for (const siftcu_track_point *point = tracked->points; point < tracked->points + tracked->count; point++) {
        const cloud_point *known = cloud_find(&space->points, space->camera.shot, point->track);
        siftcu_scene_point placed = {.track = point->track};
        if ((!known || known->is_infill) && infill_place(&space->rays, &space->camera, point, &placed.position))
            put_point(space, placed, true);
    }
}

static bool take_points(world *space, const render_pose *pose, picture *video, const frame_store *store,
                        siftcu_error *err)
{
    if (!thumbnail_take(&space->colours, video, store, err))
        return false;
    for (int i = 0; i < pose->odometry->point_count; i++)
        put_point(space, pose->odometry->points[i], false);
    fill_in(space, pose->tracked);
    return true;
}

static siftcu_seen_points seen_points(const world *space)
{
    return (siftcu_seen_points){&space->camera.lens, space->seen, space->seen_at, space->seen_count};
}

/* The scene has been refined since the frame was first posed, so the markers would be out of place by that pose. */
static void pose_again(world *space, const siftcu_tracked_frame *tracked)
{
    space->seen_count = 0;
    for (int i = 0; i < tracked->count && space->seen_count < WORLD_MOST_SEEN; i++) {
        const siftcu_track_point *point = &tracked->points[i];
        const cloud_point *known = cloud_find(&space->points, space->camera.shot, point->track);
        if (!known || known->is_infill)
            continue;
        space->seen[space->seen_count] = known->point;
        space->seen_at[space->seen_count++] = (vec2){point->keypoint.x, point->keypoint.y};
    }
    const siftcu_seen_points seen = seen_points(space);
    siftcu_refit_pose(&seen, &space->camera.posed); /* which may leave it as it was */
}

static bool locate(const world *space, vec2 pixel, siftcu_scene_spot *spot)
{
    if (!space->is_posed)
        return false;
    if (space->odometer)
        return siftcu_odometer_locate(space->odometer, pixel, spot);
    const siftcu_seen_points seen = seen_points(space);
    const siftcu_camera_pose *pose = &space->camera.posed.pose;
    if (space->camera.has_depth)
        return siftcu_locate_pixel(&seen, pose, pixel, spot);
    const vec3 ray = siftcu_cast_ray(&space->camera.lens, pose, pixel);
    const vec3 position = vec3_step(pose->centre, SIFTCU_SCENE_DEPTH, ray);
    *spot = (siftcu_scene_spot){position, vec3_scale(-1, ray), {.track = -1, .position = position}};
    return true;
}

/* In clutter the slope at one pixel means nothing. Unless those around it agree, a marker stands upright. */
static bool find_footing(const world *space, vec2 pixel, siftcu_scene_spot *spot)
{
    static const vec2 AROUND[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    if (!locate(space, pixel, spot))
        return false;
    const double reach = FOOTING_REACH * shorter_side(space);
    int agreeing = 0;
    for (const vec2 *way = AROUND; way < AROUND + sizeof AROUND / sizeof *AROUND; way++) {
        siftcu_scene_spot beside;
        agreeing += locate(space, (vec2){pixel.x + reach * way->x, pixel.y + reach * way->y}, &beside) &&
                    vec3_dot(beside.normal, spot->normal) > cos(FOOTING_ANGLE);
    }
    const bool overhangs = vec3_dot(spot->normal, space->frame.up) < -sin(FOOTING_ANGLE);
    if (agreeing < LEAST_AGREEING || overhangs || !space->camera.has_depth)
        spot->normal = space->frame.up;
    return true;
}

static int compare_track(const void *wanted, const void *point)
{
    const int64_t a = *(const int64_t *)wanted, b = ((const siftcu_track_point *)point)->track;
    return (a > b) - (a < b);
}

/* A track is truer than a live pose and a lens that is still being found, so a marker keeps to its support's while that
 * lasts.  */
static void update_marker(world *space, marker *item, const siftcu_tracked_frame *tracked)
{
    if (item->shot != space->camera.shot)
        return;
    marker_follow(item, &space->points);
    const siftcu_track_point *seen =
        tracked->count > 0 ? bsearch(&item->support.track, tracked->points, tracked->count, sizeof *seen, compare_track)
                           : NULL;
    if (seen && seen->background && !item->is_on_point)
        marker_align(item, (vec2){seen->keypoint.x, seen->keypoint.y}, &space->camera);
}

/* Near points get their depth first, so a marker that was placed early may have been given the wrong surface. */
static void seek_nearer_support(world *space, marker *item)
{
    vec2 pixel;
    siftcu_scene_spot spot;
    if (item->shot != space->camera.shot || item->gap < CLOSE_SUPPORT || item->retries == MOST_RETRIES)
        return;
    item->retries++;
    if (project(space, item->solid.foot, &pixel) && find_footing(space, pixel, &spot) &&
        marker_gap(&spot, &space->camera) < item->gap / 2)
        marker_stand(item, &spot, &space->camera);
}

static void update_framing(world *space, bool is_new_shot)
{
    const framing best = framing_of(&space->points, &space->path, space->camera.shot, &space->camera.posed.pose);
    space->frame = is_new_shot ? best : framing_mix(&space->frame, &best, FRAMING_EASE);
}

bool world_load(world *space, const render_pose *pose, picture *video, const frame_store *store, siftcu_error *err)
{
    const siftcu_odometry *odometry = pose->odometry;
    const bool follows_gap = !space->is_posed || pose->follows_gap;
    space->is_posed = odometry->is_posed;
    space->odometer = pose->odometer;
    if (!space->is_posed)
        return true;

    const bool is_new_shot = !space->was_posed || odometry->shot != space->camera.shot;
    space->was_posed = true;
    space->frames_in_shot = is_new_shot ? 1 : space->frames_in_shot + 1;
    space->camera = *odometry;
    space->camera.point_count = 0;
    if (pose->odometer)
        route_add(&space->path, (route_knot){space->camera.posed.pose, odometry->shot, follows_gap});
    else
        pose_again(space, pose->tracked);

    if (odometry->point_count > 0 && !take_points(space, pose, video, store, err))
        return false;
    if (is_new_shot || odometry->point_count > 0)
        cloud_show(&space->points, space->camera.shot);
    update_framing(space, is_new_shot);
    for (int i = 0; i < space->pins.count; i++) {
        update_marker(space, &space->pins.items[i], pose->tracked);
        if (odometry->point_count > 0)
            seek_nearer_support(space, &space->pins.items[i]);
    }
    return true;
}

marker *world_add_marker(world *space, vec2 pixel)
{
    siftcu_scene_spot spot;
    if (!find_footing(space, pixel, &spot))
        return NULL;
    marker *item = markers_add(&space->pins);
    marker_stand(item, &spot, &space->camera);
    return item;
}

static marker *find_marker_on(world *space, int64_t id)
{
    for (marker *item = space->pins.items; item < space->pins.items + space->pins.count; item++)
        if (item->is_on_point && item->point == id && item->shot == space->camera.shot)
            return item;
    return NULL;
}

static void mark_point(world *space, int64_t id, vec2 pixel)
{
    marker *item = find_marker_on(space, id);
    if (!item && space->pins.count < MOST_MARKERS)
        item = world_add_marker(space, pixel);
    if (!item)
        return;
    item->is_on_point = true;
    item->point = id;
    marker_keep_on_point(item, pixel, &space->camera);
}

void world_mark_points(world *space, const siftcu_chosen_point *points, int count)
{
    for (int i = 0; i < count && space->is_posed; i++)
        if (points[i].sighting == SIFTCU_SIGHTING_SEEN)
            mark_point(space, points[i].id, (vec2){points[i].keypoint.x, points[i].keypoint.y});
}

/* Those of the current shot that are in the picture, and within reach of a pixel. */
static int count_markers_near(const world *space, vec2 pixel, double reach)
{
    int count = 0;
    for (const marker *item = space->pins.items; item < space->pins.items + space->pins.count; item++) {
        vec2 foot;
        count += item->shot == space->camera.shot && project(space, item->solid.foot, &foot) &&
                 hypot(foot.x - pixel.x, foot.y - pixel.y) < reach;
    }
    return count;
}

void world_scatter_markers(world *space)
{
    static const vec2 SPOTS[] = {{0.5, 0.62}, {0.26, 0.74}, {0.74, 0.76}, {0.68, 0.36},
                                 {0.3, 0.38}, {0.85, 0.55}, {0.15, 0.55}, {0.5, 0.3}};
    if (!space->is_posed || (!space->camera.has_depth && space->frames_in_shot < FRAMES_TO_WAIT_FOR_DEPTH))
        return;
    const siftcu_size size = space->camera.lens.picture;
    for (const vec2 *spot = SPOTS; spot < SPOTS + sizeof SPOTS / sizeof *SPOTS; spot++) {
        vec2 pixel = {spot->x * size.width, spot->y * size.height};
        siftcu_scene_spot nearby; /* right on one of the scene's points, a marker cannot hang in the air */
        if (count_markers_near(space, pixel, INFINITY) < SCATTERED_IN_VIEW && locate(space, pixel, &nearby) &&
            project(space, nearby.support.position, &pixel) &&
            count_markers_near(space, pixel, MARKER_SPACING * shorter_side(space)) == 0)
            world_add_marker(space, pixel);
    }
}
