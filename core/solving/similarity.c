#include "core/solving/similarity.h"

double siftcu_rotation_angle(siftcu_mat3 rotation)
{
    return acos(fmax(fmin((siftcu_trace_3x3(rotation) - 1) / 2, 1), -1));
}

siftcu_similarity_3d siftcu_move_between(const siftcu_camera_pose *from, const siftcu_camera_pose *to)
{
    return (siftcu_similarity_3d){from->centre, to->centre,
                                  siftcu_multiply_3x3(to->rotation, siftcu_transpose_3x3(from->rotation)), 1};
}

static siftcu_vec3 moved(const siftcu_similarity_3d *move, siftcu_vec3 position)
{
    return siftcu_along(move->to, siftcu_rotate(&move->rotation, siftcu_minus(position, move->from)), move->scale);
}

/* The map's stamp keeps a point from being moved twice. */
static void move_view(siftcu_map *map, siftcu_view *view, const siftcu_similarity_3d *move, int new_world)
{
    for (int i = 0; i < view->count; i++) {
        siftcu_map_point *point = siftcu_placed_point(map, &view->marks[i], view->world);
        if (!point || point->stamp == map->stamp)
            continue;
        point->stamp = map->stamp;
        point->world = new_world;
        point->at =
            (siftcu_ray_point){moved(move, point->at.origin), siftcu_rotate(&move->rotation, point->at.direction),
                               point->at.inverse_depth / move->scale};
        point->variance /= (float)(move->scale * move->scale);
        point->usual /= (float)move->scale;
    }
    view->world = new_world;
    view->pose.rotation = siftcu_multiply_3x3(move->rotation, view->pose.rotation);
    view->pose.centre = moved(move, view->pose.centre);
}

void siftcu_move_world(siftcu_map *map, siftcu_world *world, const siftcu_similarity_3d *move, siftcu_world *into)
{
    map->stamp++;
    for (int number = siftcu_max(world->first_view, map->first_view); number < world->end_view; number++)
        if (siftcu_map_view(map, number)->world == world->id)
            move_view(map, siftcu_map_view(map, number), move, into->id);
    into->inverse_depth = world->inverse_depth / move->scale;
    if (into == world)
        return;
    into->first_view = siftcu_min(into->first_view, world->first_view);
    into->end_view = siftcu_max(into->end_view, world->end_view);
    into->is_joined = true;
    into->view_count += world->view_count;
    into->revisits += world->revisits;
    world->view_count = 0;
}

/* Its rotation must be well short of half a turn. */
static siftcu_similarity_3d share_of(const siftcu_similarity_3d *move, double share)
{
    double quaternion[4];
    siftcu_mat3_to_quaternion(move->rotation, quaternion);
    const double half = acos(fmin(quaternion[3], 1)), factor = half > 0 ? 2 * tan(share * half) / sin(half) : 0;
    const double vector[] = {factor * quaternion[0], factor * quaternion[1], factor * quaternion[2]};
    return (siftcu_similarity_3d){.rotation = siftcu_cayley_rotation(vector), .scale = pow(move->scale, share)};
}

/* Each step from a view to the next is turned and scaled by its share. What that leaves of the gap is spread evenly. */
static siftcu_vec3 walk(siftcu_map *map, const siftcu_world *world, const siftcu_similarity_3d *move, int first,
                        int last, const siftcu_vec3 *gap)
{
    siftcu_vec3 before = siftcu_map_view(map, first)->pose.centre, after = before;
    for (int number = first + 1; number < (gap ? world->end_view : last + 1); number++) {
        siftcu_view *view = siftcu_map_view(map, number);
        if (view->world != world->id)
            continue;
        const double share = fmin((double)(number - first) / (last - first), 1);
        siftcu_similarity_3d own = share_of(move, share);
        own.from = before;
        own.to = after;
        before = view->pose.centre;
        after = moved(&own, before);
        if (gap) {
            own.to = siftcu_along(own.to, *gap, share);
            move_view(map, view, &own, world->id);
        }
    }
    return after;
}

void siftcu_bend_world(siftcu_map *map, const siftcu_world *world, const siftcu_similarity_3d *move, int first,
                       int last)
{
    map->stamp++;
    for (int number = world->first_view; number <= first; number++) {
        const siftcu_view *view = siftcu_map_view(map, number);
        for (int i = 0; i < view->count; i++) {
            siftcu_map_point *staying = siftcu_placed_point(map, &view->marks[i], world->id);
            if (staying)
                staying->stamp = map->stamp;
        }
    }
    const siftcu_vec3 gap = siftcu_minus(move->to, walk(map, world, move, first, last, NULL));
    walk(map, world, move, first, last, &gap);
}
