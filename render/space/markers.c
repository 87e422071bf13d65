#include "render/space/markers.h"

#include <string.h>

#define HEIGHT_SHARE 0.13 /* of the picture's shorter side, in the frame where it is placed */

static const vec3 TO_LAMP = {-0.7, -0.55, -0.45}; /* in that frame's axes: from the top left */

double marker_gap(const siftcu_scene_spot *spot, const siftcu_odometry *camera)
{
    const vec3 eye = camera->posed.pose.centre;
    if (!camera->has_depth)
        return INFINITY;
    return vec3_distance(vec3_unit(vec3_between(eye, spot->position)),
                         vec3_unit(vec3_between(eye, spot->support.position)));
}

void marker_stand(marker *item, const siftcu_scene_spot *spot, const siftcu_odometry *camera)
{
    const siftcu_lens *lens = &camera->lens;
    const siftcu_camera_pose *pose = &camera->posed.pose;
    const double side = fmin(lens->picture.width / lens->fx, lens->picture.height / lens->fy) / pose->zoom;
    item->shot = camera->shot;
    item->gap = marker_gap(spot, camera);
    item->support = spot->support;
    item->anchor = spot->support.position;
    item->eye = pose->centre;
    item->solid.foot = spot->position;
    item->solid.axis = spot->normal;
    item->solid.light = vec3_unit(mat3_apply(&pose->rotation, TO_LAMP));
    item->solid.height = HEIGHT_SHARE * side * vec3_distance(pose->centre, spot->position);
}

/* A support is refined mostly in depth, so the marker and its offset grow with the support's distance. */
void marker_follow(marker *item, const cloud *points)
{
    const cloud_point *now = cloud_find(points, item->shot, item->support.track);
    if (!now || now->is_infill || vec3_distance(now->point.position, item->support.position) == 0)
        return;
    const vec3 anchor = now->point.position;
    const double growth = vec3_distance(item->eye, anchor) / vec3_distance(item->eye, item->anchor);
    item->solid.foot = vec3_step(anchor, growth, vec3_between(item->anchor, item->solid.foot));
    item->solid.height *= growth;
    item->support = now->point;
    item->anchor = anchor;
}

/* The place that is as far from the camera, but appears at the pixel. */
static vec3 swung_to(vec3 place, vec2 pixel, const siftcu_odometry *camera)
{
    const siftcu_camera_pose *pose = &camera->posed.pose;
    return vec3_step(pose->centre, vec3_distance(pose->centre, place), siftcu_cast_ray(&camera->lens, pose, pixel));
}

void marker_align(marker *item, vec2 pixel, const siftcu_odometry *camera)
{
    const vec3 shift = vec3_between(item->anchor, swung_to(item->anchor, pixel, camera));
    item->solid.foot = vec3_step(item->solid.foot, 1, shift);
    item->anchor = vec3_step(item->anchor, 1, shift);
}

void marker_keep_on_point(marker *item, vec2 pixel, const siftcu_odometry *camera)
{
    const vec3 eye = camera->posed.pose.centre;
    vec3 foot;
    item->solid.foot = swung_to(item->solid.foot, pixel, camera);
    if (!camera->has_depth || !sightline_place(&item->first_ray, camera, item->point, pixel, &foot))
        return;
    item->solid.height *= vec3_distance(eye, foot) / vec3_distance(eye, item->solid.foot);
    item->solid.foot = foot;
    item->gap = 0;
}

marker *markers_add(markers *set)
{
    static const int HUES[] = {INK_ORANGE, INK_BLUE, INK_PINK, INK_VIOLET};
    if (set->count == MOST_MARKERS)
        markers_remove(set, set->items);
    marker *item = &set->items[set->count++];
    *item = (marker){.solid.paint = INKS[HUES[set->added++ % (sizeof HUES / sizeof *HUES)]]};
    return item;
}

void markers_remove(markers *set, const marker *item)
{
    const ptrdiff_t index = item - set->items;
    set->count--;
    memmove(set->items + index, item + 1, (set->count - index) * sizeof *item);
}

int markers_list(const markers *set, int shot, vec3 eye, const marker *list[MOST_MARKERS])
{
    int count = 0;
    for (const marker *item = set->items; item < set->items + set->count; item++) {
        if (item->shot != shot)
            continue;
        int at = count++;
        for (; at > 0 && vec3_distance(eye, list[at - 1]->solid.foot) < vec3_distance(eye, item->solid.foot); at--)
            list[at] = list[at - 1];
        list[at] = item;
    }
    return count;
}
