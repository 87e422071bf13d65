#include "core/geometry/lens.h"

#include "core/geometry/algebra.h"
#include "core/geometry/host_input.h"

enum { NEWTON_STEPS = 30, FITTED_RADII = 32 };

#define CONVERGED 1e-20 /* a squared step */
#define ROUND_TRIP 1e-4 /* in radians: a ray that comes back further off was folded into the picture */

/* Newton's method on the sphere, which suits both projections. A step that leaves what the lens sees is halved. */
siftcu_vec3 siftcu_unproject(const siftcu_lens *lens, double zoom, siftcu_vec2 pixel)
{
    const siftcu_vec2 goal = {(pixel.x - lens->cx) / (zoom * lens->fx), (pixel.y - lens->cy) / (zoom * lens->fy)};
    siftcu_vec3 ray = {0, 0, 1}, step = {goal.x, goal.y, 0};
    for (int i = 0; i < NEWTON_STEPS && siftcu_dot(step, step) > CONVERGED; i++) {
        const siftcu_vec3 next = siftcu_unit(siftcu_along(ray, step, 1));
        const siftcu_distorted seen = siftcu_distort(lens, next);
        if (!seen.is_visible) {
            step = siftcu_scaled(step, 0.5);
            continue;
        }
        ray = next;
        const siftcu_vec3 for_x = siftcu_cross(seen.y_by_ray, ray), for_y = siftcu_cross(ray, seen.x_by_ray);
        step = siftcu_scaled(siftcu_along(siftcu_scaled(for_x, goal.x - seen.at.x), for_y, goal.y - seen.at.y),
                             1 / siftcu_dot(seen.x_by_ray, for_x));
    }
    return ray;
}

double siftcu_corner_angle(const siftcu_lens *lens)
{
    const siftcu_vec2 corner = {lens->cx + lens->picture.width / 2.0, lens->cy + lens->picture.height / 2.0};
    return acos(siftcu_unproject(lens, 1, corner).z);
}

siftcu_lens siftcu_convert_lens(const siftcu_lens *lens, siftcu_projection projection)
{
    siftcu_lens converted = *lens;
    converted.projection = projection;
    memset(converted.distortion, 0, sizeof converted.distortion);
    const double widest = siftcu_corner_angle(lens);
    double squares[SIFTCU_TRIANGLE(2)] = {0}, terms[2] = {0};
    for (int i = 1; i <= FITTED_RADII; i++) {
        const double angle = widest * i / FITTED_RADII;
        const siftcu_vec3 ray = {sin(angle), 0, cos(angle)};
        const siftcu_distorted plain = siftcu_distort(&converted, ray);
        const double by_terms[] = {plain.by_k1.x, plain.by_k2.x}, error = siftcu_distort(lens, ray).at.x - plain.at.x;
        siftcu_add_square(squares, 2, by_terms, 1);
        terms[0] += by_terms[0] * error;
        terms[1] += by_terms[1] * error;
    }
    siftcu_factorise(squares, 2);
    siftcu_solve(squares, 2, terms);
    memcpy(converted.distortion, terms, sizeof terms);
    return converted;
}

siftcu_status siftcu_check_lens(const siftcu_lens *lens, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_check_picture_size(lens->picture, err));
    if ((unsigned)lens->projection > SIFTCU_PROJECTION_FISHEYE)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "%d is not a kind of projection", (int)lens->projection);
    double sum = lens->fx + lens->fy + lens->cx + lens->cy;
    for (int i = 0; i < SIFTCU_DISTORTION_TERMS; i++)
        sum += lens->distortion[i];
    if (!isfinite(sum) || lens->fx <= 0 || lens->fy <= 0)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a lens's terms must be finite, and its focal lengths above 0");
    return SIFTCU_OK;
}

bool siftcu_project_point(const siftcu_lens *lens, const siftcu_camera_pose *pose, siftcu_vec3 point,
                          siftcu_vec2 *pixel)
{
    if (!lens || !pose || !pixel)
        return false;
    const siftcu_vec3 ray = siftcu_unit(siftcu_rotate_back(&pose->rotation, siftcu_minus(point, pose->centre)));
    const siftcu_distorted seen = siftcu_distort(lens, ray);
    *pixel = (siftcu_vec2){lens->cx + pose->zoom * lens->fx * seen.at.x, lens->cy + pose->zoom * lens->fy * seen.at.y};
    return seen.is_visible && siftcu_length(siftcu_minus(siftcu_unproject(lens, pose->zoom, *pixel), ray)) < ROUND_TRIP;
}

siftcu_vec3 siftcu_cast_ray(const siftcu_lens *lens, const siftcu_camera_pose *pose, siftcu_vec2 pixel)
{
    if (!lens || !pose)
        return (siftcu_vec3){0, 0, 0};
    return siftcu_rotate(&pose->rotation, siftcu_unproject(lens, pose->zoom, pixel));
}
