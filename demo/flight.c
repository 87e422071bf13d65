#include "demo/flight.h"

#include <math.h>

#include "demo/scene.h"

#define FOCAL 1000.0

double flight_phase(int frame)
{
    return 2 * M_PI * (frame % DEMO_FRAMES) / DEMO_FRAMES;
}

siftcu_lens demo_scene_lens(void)
{
    return (siftcu_lens){.picture = {DEMO_WIDTH, DEMO_HEIGHT},
                         .fx = FOCAL,
                         .fy = FOCAL,
                         .cx = (DEMO_WIDTH - 1) / 2.0,
                         .cy = (DEMO_HEIGHT - 1) / 2.0};
}

/* It swings to and fro round the largest town, on an oval. The view stays within the
 * coast's picture, and a pixel covers about 0.6 to 1.8 of that one's, which its smoothing suits. */
siftcu_camera_pose demo_scene_pose(int frame)
{
    const double t = flight_phase(frame);
    const siftcu_vec3 subject = {1160 + 110 * sin(t), -770 - 40 * cos(t), 0};
    const double heading = 0.5 * sin(t), dip = 0.93 - 0.04 * cos(t), range = 790 + 40 * cos(t);
    const siftcu_vec3 right = {cos(heading), sin(heading), 0};
    const siftcu_vec3 ahead = {-right.y * cos(dip), right.x * cos(dip), -sin(dip)};
    const siftcu_vec3 down = {right.y * sin(dip), -right.x * sin(dip), -cos(dip)};
    return (siftcu_camera_pose){
        .rotation = {{right.x, down.x, ahead.x, right.y, down.y, ahead.y, right.z, down.z, ahead.z}},
        .centre = {subject.x - range * ahead.x, subject.y - range * ahead.y, -range * ahead.z},
        .zoom = 1,
    };
}

camera camera_at(int frame)
{
    const siftcu_camera_pose pose = demo_scene_pose(frame);
    const siftcu_lens lens = demo_scene_lens();
    const siftcu_mat3 intrinsics = {{lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1}};
    return (camera){pose.centre, siftcu_mat3_multiply(intrinsics, siftcu_mat3_invert(pose.rotation))};
}

siftcu_mat3 camera_view_of_plane(const camera *view, siftcu_vec3 origin, siftcu_vec3 across, siftcu_vec3 down)
{
    const siftcu_vec3 to = {origin.x - view->centre.x, origin.y - view->centre.y, origin.z - view->centre.z};
    const siftcu_mat3 directions = {{across.x, down.x, to.x, across.y, down.y, to.y, across.z, down.z, to.z}};
    return siftcu_mat3_multiply(view->projection, directions);
}

/* Every point of the scene is below the camera, so a direction's z is never 0. */
siftcu_vec2 camera_project(const camera *view, siftcu_vec3 point)
{
    const double drop = point.z - view->centre.z;
    return siftcu_mat3_project(view->projection,
                               (siftcu_vec2){(point.x - view->centre.x) / drop, (point.y - view->centre.y) / drop});
}
