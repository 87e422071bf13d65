#include "render/space/route.h"

#define PATH_WIDTH 2.5 /* in points */
#define FRUSTUM_WIDTH 2.0

static void thin(route *path)
{
    for (int kept = 0, i = 0; i < ROUTE_KNOTS; kept++, i += 2) {
        const bool follows_gap = path->knots[i].follows_gap || path->knots[i + 1].follows_gap;
        path->knots[kept] = path->knots[i + 1];
        path->knots[kept].follows_gap = follows_gap;
    }
    path->count = ROUTE_KNOTS / 2;
    path->skips = 2 * path->skips + 1;
}

void route_add(route *path, route_knot knot)
{
    const route_knot *last = path->count > 0 ? &path->knots[path->count - 1] : NULL;
    knot.follows_gap |= !last || last->shot != knot.shot;
    if (!knot.follows_gap && path->skipped++ < path->skips)
        return;
    if (path->count == ROUTE_KNOTS)
        thin(path);
    path->knots[path->count++] = knot;
    path->skipped = 0;
}

static void draw_line(vec3 from, vec3 to, double width, ink paint, const viewpoint *eye, sketch *pad)
{
    vec2 a, b;
    if (viewpoint_project(eye, from, &a) && viewpoint_project(eye, to, &b))
        sketch_line(pad, a, b, width * eye->place.unit, paint);
}

void route_draw(const route *path, int shot, const viewpoint *eye, sketch *pad)
{
    for (const route_knot *knot = path->knots + 1; knot < path->knots + path->count; knot++)
        if (knot->shot == shot && !knot->follows_gap)
            draw_line(knot[-1].pose.centre, knot->pose.centre, PATH_WIDTH, INKS[INK_CYAN], eye, pad);
}

/* A frustum, with a peak on its top edge. */
void route_draw_camera(const siftcu_lens *lens, const siftcu_camera_pose *pose, double size, ink paint,
                       const viewpoint *eye, sketch *pad)
{
    const double right = lens->picture.width - 1, bottom = lens->picture.height - 1;
    const vec2 pixels[] = {{0, 0}, {right, 0}, {right, bottom}, {0, bottom}};
    vec3 corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] = vec3_step(pose->centre, size, siftcu_cast_ray(lens, pose, pixels[i]));
    for (int i = 0; i < 4; i++) { /* dark edges, to stand out from a bright cloud */
        draw_line(pose->centre, corners[i], 1.5 * FRUSTUM_WIDTH, INK_PANEL, eye, pad);
        draw_line(corners[i], corners[(i + 1) % 4], 2 * FRUSTUM_WIDTH, INK_PANEL, eye, pad);
    }
    for (int i = 0; i < 4; i++) {
        draw_line(pose->centre, corners[i], FRUSTUM_WIDTH / 2, paint, eye, pad);
        draw_line(corners[i], corners[(i + 1) % 4], FRUSTUM_WIDTH, paint, eye, pad);
    }
    const vec3 peak =
        vec3_step(vec3_mix(corners[0], corners[1], 0.5), -size / 8, mat3_column(&pose->rotation, AXIS_DOWN));
    draw_line(vec3_mix(corners[0], corners[1], 0.35), peak, FRUSTUM_WIDTH, paint, eye, pad);
    draw_line(vec3_mix(corners[0], corners[1], 0.65), peak, FRUSTUM_WIDTH, paint, eye, pad);
}
