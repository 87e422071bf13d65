/* The odometer's resection and its search for a surface, on points that the caller has kept. */
#include "core/solving/resection.h"
#include "core/solving/spot.h"

enum { MOST_POINTS = 1024, WORLD = 0 };

/* A map in which one view sees every point. A point's track is its index. */
typedef struct single_view {
    siftcu_map map;
    siftcu_world world;
    siftcu_view view;
    siftcu_map_point points[MOST_POINTS];
    siftcu_mark marks[MOST_POINTS];
    int stride; /* through the caller's points */
} single_view;

static bool init(single_view *out, const siftcu_seen_points *seen, const siftcu_camera_pose *pose)
{
    if (!seen || !seen->lens || !seen->points || !seen->pixels || seen->count <= 0)
        return false;
    out->map = (siftcu_map){.points = out->points, .point_capacity = MOST_POINTS};
    out->world = (siftcu_world){
        .id = WORLD, .free_pose = SIFTCU_FREE_TURN | SIFTCU_FREE_SHIFT, .has_depth = true, .optics.lens = *seen->lens};
    out->view = (siftcu_view){.picture = seen->lens->picture, .marks = out->marks};
    out->stride = (seen->count - 1) / MOST_POINTS + 1;
    for (int64_t from = 0; from < seen->count; from += out->stride) {
        const int i = out->view.count++;
        const siftcu_ray_point at = {seen->points[from].position, {0, 0, 0}, 1};
        const siftcu_vec2 pixel = seen->pixels[from];
        out->points[i] =
            (siftcu_map_point){.track = i, .same_as = i, .world = WORLD, .at = siftcu_move_origin(&at, pose->centre)};
        out->marks[i] = (siftcu_mark){.track = i, .measured = {.x = (float)pixel.x, .y = (float)pixel.y, .weight = 1}};
    }
    return true;
}

bool siftcu_refit_pose(const siftcu_seen_points *seen, siftcu_posed_frame *posed)
{
    single_view scene;
    if (!posed || !init(&scene, seen, &posed->pose))
        return false;
    siftcu_resection resection;
    siftcu_camera_pose pose = posed->pose;
    siftcu_correspond(&resection, &scene.map, &scene.world, &scene.view);
    if (!siftcu_resect(&resection, &pose))
        return false;
    posed->pose = pose;
    posed->inliers = resection.inliers;
    posed->error = (float)resection.error;
    return true;
}

bool siftcu_locate_pixel(const siftcu_seen_points *seen, const siftcu_camera_pose *pose, siftcu_vec2 pixel,
                         siftcu_scene_spot *spot)
{
    single_view scene;
    if (!pose || !spot || !init(&scene, seen, pose) ||
        !siftcu_locate_spot(spot, &scene.map, &scene.world, &scene.view, pose, pixel))
        return false;
    spot->support = seen->points[spot->support.track * scene.stride];
    return true;
}
