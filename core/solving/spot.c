#include "core/solving/spot.h"

#include "core/geometry/algebra.h"
#include "core/solving/bundle.h"

enum { NEIGHBOURS = 12, REWEIGHTINGS = 5 };

/* Shares of the picture's longer side: how near the nearest point must be, and within what all count alike. */
#define REACH 0.15
#define CLOSE_BY 0.03

/* The share of its inverse depth by which a point may be off the plane, at first and as a share of the last. */
#define FIRST_ROUGHNESS 0.3
#define ROUGHNESS_SHRINK 0.5

#define FACING_PRIOR 1e-5 /* in square radians: where the points leave a slope open, the surface faces the camera */

typedef struct neighbour {
    double distance; /* in pixels */
    const siftcu_map_point *point;
} neighbour;

/* The nearest first. Gives how many. */
static int find_neighbours(neighbour *nearest, const siftcu_map *map, const siftcu_world *world,
                           const siftcu_view *view, siftcu_vec2 pixel)
{
    int count = 0;
    for (const siftcu_mark *mark = view->marks; mark < view->marks + view->count; mark++) {
        const neighbour next = {hypot(mark->measured.x - pixel.x, mark->measured.y - pixel.y),
                                siftcu_placed_point(map, mark, world->id)};
        if (!next.point || !(next.point->at.inverse_depth > 0) ||
            (world->has_depth && !siftcu_is_in_cloud(next.point, world)))
            continue;
        int place = count;
        for (; place > 0 && next.distance < nearest[place - 1].distance; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = next;
        count = siftcu_min(count + 1, NEIGHBOURS);
    }
    return count;
}

/* A plane's inverse depth is linear in the ray. This is its vector, in the frame of the pixel's ray and its tangents.
 * It starts from the nearest point, so that it keeps to that one's side of an edge. */
static void fit_plane(double plane[3], const neighbour *nearest, int count, siftcu_vec3 centre, siftcu_vec3 ray,
                      double close_by)
{
    const siftcu_tangents across = siftcu_tangents_of(ray);
    const double first = siftcu_move_origin(&nearest->point->at, centre).inverse_depth;
    plane[0] = first;
    plane[1] = plane[2] = 0;
    double roughness = FIRST_ROUGHNESS;
    for (int round = 0; round < REWEIGHTINGS; round++) {
        double squares[SIFTCU_TRIANGLE(3)] = {0, 0, FACING_PRIOR, 0, 0, FACING_PRIOR}, sums[3] = {0};
        for (const neighbour *other = nearest; other < nearest + count; other++) {
            const siftcu_ray_point seen = siftcu_move_origin(&other->point->at, centre);
            const double row[] = {siftcu_dot(seen.direction, ray), siftcu_dot(seen.direction, across.first),
                                  siftcu_dot(seen.direction, across.second)};
            const double miss =
                (plane[0] * row[0] + plane[1] * row[1] + plane[2] * row[2] - seen.inverse_depth) / first;
            const double weight = siftcu_cauchy_weight(miss * miss, roughness) *
                                  siftcu_cauchy_weight(other->distance * other->distance, close_by + nearest->distance);
            siftcu_add_square(squares, 3, row, weight);
            for (int k = 0; k < 3; k++)
                sums[k] += weight * row[k] * seen.inverse_depth;
        }
        siftcu_factorise(squares, 3);
        siftcu_solve(squares, 3, sums);
        memcpy(plane, sums, sizeof sums);
        roughness *= ROUGHNESS_SHRINK;
    }
}

bool siftcu_locate_spot(siftcu_scene_spot *spot, const siftcu_map *map, const siftcu_world *world,
                        const siftcu_view *view, const siftcu_camera_pose *pose, siftcu_vec2 pixel)
{
    neighbour nearest[NEIGHBOURS + 1];
    const int count = find_neighbours(nearest, map, world, view, pixel),
              side = siftcu_max(view->picture.width, view->picture.height);
    if (!count || !(nearest->distance < REACH * side))
        return false;
    const siftcu_vec3 ray = siftcu_cast_ray(&world->optics.lens, pose, pixel);
    const siftcu_tangents across = siftcu_tangents_of(ray);
    double plane[3];
    fit_plane(plane, nearest, count, pose->centre, ray, CLOSE_BY * side);
    if (!(plane[0] > 0))
        return false;
    const siftcu_vec3 away =
        siftcu_along(siftcu_along(siftcu_scaled(ray, plane[0]), across.first, plane[1]), across.second, plane[2]);
    const siftcu_map_point *support = nearest->point;
    *spot = (siftcu_scene_spot){siftcu_along(pose->centre, ray, 1 / plane[0]),
                                siftcu_scaled(siftcu_unit(away), -1),
                                {support->track, siftcu_position_of(&support->at), support->error}};
    return true;
}
