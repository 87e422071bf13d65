#include "render/space/framing.h"

#include <stdlib.h>

#define FOCAL 1.4        /* in heights of the screen */
#define SIDE_ANGLE 0.6   /* radians round from straight behind the camera */
#define STRAY_SHARE 0.03 /* of the points, which may lie beyond each side */
#define HALF_WIDTH 0.37  /* tangents of the angles within which the subject is kept */
#define HALF_HEIGHT 0.31
#define LEAST_ASPECT 1.25 /* on a narrower screen, the view widens */
#define UP_PRIOR 0.004    /* the variance of heading at which the camera's turns count as much as its own up */
#define FIRST_HEADING 0.3 /* the weight of the first frame's heading, which settles that of a full circle */

enum { SAMPLES = 1024 };

typedef struct poses {
    const siftcu_camera_pose *items[ROUTE_KNOTS + 1];
    int count;
} poses;

/* A camera is seldom rolled, so up is the direction at right angles to all its rightward axes. Where those leave it
 * open, it is the mean of the camera's own. */
static void find_up_and_heading(framing *frame, const poses *all)
{
    vec3 scatter[3] = {{0}}, up = {0}, ahead = {0};
    for (int i = 0; i < all->count; i++) {
        const siftcu_mat3 *rotation = &all->items[i]->rotation;
        const vec3 right = mat3_column(rotation, AXIS_RIGHT);
        scatter[0] = vec3_step(scatter[0], right.x, right);
        scatter[1] = vec3_step(scatter[1], right.y, right);
        scatter[2] = vec3_step(scatter[2], right.z, right);
        up = vec3_step(up, -1, mat3_column(rotation, AXIS_DOWN));
        ahead = vec3_step(ahead, i == 0 ? 1 + FIRST_HEADING * all->count : 1, mat3_column(rotation, AXIS_AHEAD));
    }
    siftcu_mat3 cost = mat3_from_columns(scatter[0], scatter[1], scatter[2]);
    for (int i = 0; i < 9; i += 4)
        cost.m[i] += UP_PRIOR * all->count;
    const siftcu_mat3 inverse = siftcu_mat3_invert(cost);
    frame->up = vec3_unit(mat3_apply(&inverse, up));
    frame->heading = vec3_across(frame->up, ahead);
}

static siftcu_mat3 rotation_of(const framing *frame, const orbit *user)
{
    const double turn = SIDE_ANGLE + user->turn, dip = ORBIT_USUAL_DIP + user->tilt;
    const vec3 level =
        vec3_step(vec3_scale(cos(turn), frame->heading), sin(turn), vec3_cross(frame->up, frame->heading));
    const vec3 ahead = vec3_step(vec3_scale(cos(dip), level), -sin(dip), frame->up);
    const vec3 right = vec3_cross(level, frame->up);
    return mat3_from_columns(right, vec3_cross(ahead, right), ahead);
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

typedef struct range {
    double low, high;
} range;

static range range_of_points(const cloud *points, vec3 axis)
{
    double along[SAMPLES];
    const int count = points->dot_count < SAMPLES ? points->dot_count : SAMPLES;
    if (count == 0)
        return (range){INFINITY, -INFINITY};
    for (int i = 0; i < count; i++) {
        const cloud_dot *dot = &points->dots[(int64_t)i * points->dot_count / count];
        along[i] = vec3_dot(axis, (vec3){dot->x, dot->y, dot->z});
    }
    qsort(along, count, sizeof *along, ascending);
    const int strays = (int)(STRAY_SHARE * count);
    return (range){along[strays], along[count - 1 - strays]};
}

static range range_along(const cloud *points, const poses *all, vec3 axis)
{
    const double room_for_camera = SIFTCU_SCENE_DEPTH / 15;
    range span = range_of_points(points, axis);
    for (int i = 0; i < all->count; i++) {
        const double along = vec3_dot(axis, all->items[i]->centre);
        span = (range){fmin(span.low, along - room_for_camera), fmax(span.high, along + room_for_camera)};
    }
    return span;
}

typedef struct apex {
    double offset, depth;
} apex;

/* Of the nearest wedge that opens ahead, at a slope to each side, and holds the subject. */
static apex enclose(const cloud *points, const poses *all, vec3 side, vec3 ahead, double slope)
{
    const double high = range_along(points, all, vec3_step(side, -slope, ahead)).high;
    const double low = range_along(points, all, vec3_step(side, slope, ahead)).low;
    return (apex){(high + low) / 2, (low - high) / (2 * slope)};
}

framing framing_of(const cloud *points, const route *path, int shot, const siftcu_camera_pose *pose)
{
    poses all;
    all.count = 0;
    for (const route_knot *knot = path->knots; knot < path->knots + path->count; knot++)
        if (knot->shot == shot)
            all.items[all.count++] = &knot->pose;
    all.items[all.count++] = pose;

    framing frame = {0};
    find_up_and_heading(&frame, &all);
    const siftcu_mat3 axes = rotation_of(&frame, &(orbit){0});
    const vec3 right = mat3_column(&axes, AXIS_RIGHT), down = mat3_column(&axes, AXIS_DOWN);
    const vec3 ahead = mat3_column(&axes, AXIS_AHEAD);
    const apex across = enclose(points, &all, right, ahead, HALF_WIDTH);
    const apex upright = enclose(points, &all, down, ahead, HALF_HEIGHT);
    const range depths = range_along(points, &all, ahead);
    const double eye_depth = fmin(across.depth, upright.depth);
    const double pivot_depth = (depths.low + depths.high) / 2;
    frame.centre = mat3_apply(&axes, (vec3){across.offset, upright.offset, pivot_depth});
    frame.distance = pivot_depth - eye_depth;
    return frame;
}

framing framing_mix(const framing *from, const framing *to, double share)
{
    const vec3 up = vec3_unit(vec3_mix(from->up, to->up, share));
    return (framing){
        .up = up,
        .heading = vec3_across(up, vec3_mix(from->heading, to->heading, share)),
        .centre = vec3_mix(from->centre, to->centre, share),
        .distance = from->distance + share * (to->distance - from->distance),
    };
}

viewpoint framing_viewpoint(const framing *frame, const orbit *user, const placement *screen)
{
    const vec2 size = screen->viewport;
    const siftcu_mat3 rotation = rotation_of(frame, user);
    const double focal = FOCAL * fmin(size.y, size.x / LEAST_ASPECT), height = frame->distance * size.y / focal;
    const vec3 offset = {-user->pan.x * height, -user->pan.y * height, -frame->distance / exp(user->zoom)};
    return (viewpoint){
        .lens = {.picture = {(int)size.x, (int)size.y}, .fx = focal, .fy = focal, .cx = size.x / 2, .cy = size.y / 2},
        .pose = {rotation, vec3_step(frame->centre, 1, mat3_apply(&rotation, offset)), 1},
        .place = *screen,
    };
}
