#include "core/solving/mapping.h"

#include "core/solving/resection.h"
#include "core/solving/similarity.h"
#include "core/solving/triangulation.h"
#include "core/solving/two_views.h"

/* Of a window: its keyframes, and the last of them that are free. */
#define WINDOW_VIEWS 8
#define FREE_VIEWS 3

/* A window is adjusted again with each keyframe, so it need not converge. */
#define STEPS 1
#define STEPS_IN_DOUBT 6
#define TOLERANCE 0.01

enum { MAX_FAILURES = 2 };

/* The share of inliers that leaves no doubt of a pose, and the points that one needs if no resection vouches for it. */
#define AMPLE_INLIERS 0.6
#define DOUBTFUL_MISFIT 1.2 /* of the last window, which may be slipping into the mirror image of the scene */
enum { LEAST_UNGUIDED_POINTS = 24 };

/* A depth is known if its deviation is under the first share of the usual, and a world has a baseline once the second
 * share of a keyframe's points have. */
#define KNOWN_DEPTH 0.1
#define KNOWN_SHARE 0.5
#define YOUNG_VIEWS 6 /* so many cannot yet tell the two motions that a plane allows */

/* A scene has relief if the last share of its points are further from the usual inverse depth than the first share of
 * that, and so many deviations. */
#define RELIEF 0.15
#define RELIEF_DEVIATIONS 2.0
#define RELIEF_SHARE 0.15

#define LONG_WAY 0.3 /* of the scene's depth: further than a wrong lens feigns */

#define FRESH_START_GAIN 0.9 /* of the cost: less is no other minimum */

/* Views a frame apart, with points in under the first share of the picture, can hardly tell a step from a step and a
 * turn, and the turn has more freedom to fit their errors. So if the lens is known, a start that turns less than half
 * as far wins at up to the second share of the cost. With more of the picture that would favour its mirror image. */
#define NARROW_COVER 0.35
#define UNTURNED_ALLOWANCE 1.6

#define LARGEST_DEPTH_RATIO 5.0 /* a point that is nearer than usual by more does not raise the usual further */

enum { GRID_SIDE = 8, CELLS = GRID_SIDE * GRID_SIDE };

siftcu_camera_pose siftcu_first_pose(void)
{
    return (siftcu_camera_pose){{{1, 0, 0, 0, 0, 1, 0, -1, 0}}, {0, 0, 0}, 1};
}

void siftcu_begin_world(siftcu_map *map, siftcu_world *world, int view, siftcu_camera_pose pose)
{
    world->first_view = view;
    world->end_view = view + 1;
    world->view_count = 1;
    world->misfit = 0;
    world->first_focal = world->optics.lens.fy;
    world->has_baseline = world->has_depth = false;
    world->inverse_depth = world->first_inverse_depth;
    siftcu_map_view(map, view)->world = world->id;
    siftcu_map_view(map, view)->pose = pose;
}

static int cell_of(const siftcu_view *view, siftcu_measurement at)
{
    const int column = (int)(at.x * GRID_SIDE / (float)view->picture.width),
              row = (int)(at.y * GRID_SIDE / (float)view->picture.height);
    return siftcu_clamp(row, 0, GRID_SIDE - 1) * GRID_SIDE + siftcu_clamp(column, 0, GRID_SIDE - 1);
}

/* NULL if it cannot take part. */
static siftcu_map_point *candidate(const siftcu_map *map, const siftcu_world *world, const siftcu_view *view, int mark)
{
    if (view->earlier[mark].view < map->bundled_view || view->marks[mark].is_foreground)
        return NULL;
    siftcu_map_point *point = siftcu_map_point_of(map, view->marks[mark].track);
    return point && siftcu_may_place(point, world) && point->failures < MAX_FAILURES ? point : NULL;
}

/* The most that a cell may have, so that all together have no more than take part. */
static int find_quota(const int *counts)
{
    int quota = 0;
    for (int total = 0; total <= SIFTCU_ACTIVE_POINTS && quota <= SIFTCU_ACTIVE_POINTS; quota++)
        for (int cell = 0; cell < CELLS; cell++)
            total += counts[cell] > quota;
    return quota - 1;
}

/* Evenly over the picture: first those that are placed, and then the oldest tracks. */
static void bundle_points(siftcu_map *map, const siftcu_world *world, int number)
{
    const siftcu_view *view = siftcu_map_view(map, number);
    int counts[CELLS] = {0}, taken[CELLS] = {0};
    for (int i = 0; i < view->count; i++)
        counts[cell_of(view, view->marks[i].measured)] += candidate(map, world, view, i) != NULL;
    const int quota = find_quota(counts);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < view->count; i++) {
            const int cell = cell_of(view, view->marks[i].measured);
            siftcu_map_point *point = taken[cell] < quota ? candidate(map, world, view, i) : NULL;
            if (point && (point->world == world->id) == (round == 0))
                taken[cell] += siftcu_map_bundle_point(map, world, point, (siftcu_link){number, i}) != NULL;
        }
    }
}

/* From a point's first observation and its last but so many. */
static void triangulate_new_points(siftcu_bundle *bundle, int left_out)
{
    for (siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++)
        if (!point->is_placed)
            siftcu_triangulate(bundle, point, point->first, point->end - 1 - left_out);
}

static bool knows_depths(const siftcu_bundle *bundle)
{
    int known = 0;
    for (const siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++)
        known += point->variance < pow(KNOWN_DEPTH * point->expected, 2);
    return known > KNOWN_SHARE * bundle->point_count;
}

/* With a wrong focal length, a turn on the spot looks like a step before a scene that is all equally far. */
static bool has_relief(const siftcu_bundle *bundle)
{
    int standing_out = 0;
    for (const siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++)
        standing_out += fabs(point->at.inverse_depth - point->expected) >
                        RELIEF * point->expected + RELIEF_DEVIATIONS * sqrt(point->variance);
    return standing_out > RELIEF_SHARE * bundle->point_count;
}

static bool has_travelled(const siftcu_map *map, const siftcu_world *world)
{
    const siftcu_vec3 from = siftcu_map_view(map, siftcu_max(world->first_view, map->first_view))->pose.centre,
                      to = map->bundle.cameras[map->bundle.camera_count - 1].pose.centre;
    return siftcu_length(siftcu_minus(to, from)) * world->inverse_depth > LONG_WAY;
}

/* From the first camera to the last. */
static double turn_of(const siftcu_bundle *bundle)
{
    const siftcu_mat3 first = bundle->cameras[0].pose.rotation,
                      last = bundle->cameras[bundle->camera_count - 1].pose.rotation;
    return siftcu_rotation_angle(siftcu_multiply_3x3(siftcu_transpose_3x3(first), last));
}

static bool has_narrow_cover(const siftcu_map *map)
{
    const siftcu_bundle *bundle = &map->bundle;
    const siftcu_view *view = siftcu_map_view(map, map->bundled_view + bundle->camera_count - 1);
    uint64_t cells = 0;
    for (const siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++)
        cells |= UINT64_C(1) << cell_of(view, bundle->observations[point->end - 1].measured);
    return __builtin_popcountll(cells) < NARROW_COVER * CELLS;
}

static siftcu_status try_fresh_start(siftcu_map *map, const siftcu_world *world, bool may_turn, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_bundle_copy(&map->trial, &map->bundle, err));
    if (!siftcu_start_from_two_views(&map->trial, may_turn))
        return SIFTCU_OK;
    SIFTCU_TRY(siftcu_adjust_bundle(&map->trial, STEPS_IN_DOUBT, TOLERANCE, err));
    const bool is_plainer = !may_turn && world->is_live && !world->free_optics && has_narrow_cover(map) &&
                            2 * turn_of(&map->trial) < turn_of(&map->bundle);
    if (map->trial.cost < (is_plainer ? UNTURNED_ALLOWANCE : FRESH_START_GAIN) * map->bundle.cost)
        return siftcu_bundle_copy(&map->bundle, &map->trial, err);
    return SIFTCU_OK;
}

/* A point that does not fit the last keyframe loses its place, and may be placed again from its other marks. */
static void review_points(siftcu_map *map, siftcu_world *world)
{
    const siftcu_bundle *bundle = &map->bundle;
    const siftcu_camera_pose *pose = &bundle->cameras[bundle->camera_count - 1].pose;
    double sum = world->inverse_depth;
    int count = 1;
    for (const siftcu_bundle_point *bundled = bundle->points; bundled < bundle->points + bundle->point_count;
         bundled++) {
        siftcu_map_point *point = siftcu_bundled_point(map, bundled);
        const siftcu_measurement last = bundle->observations[bundled->end - 1].measured;
        point->error = (float)siftcu_reprojection_error(&world->optics, pose, &point->at, last);
        if (point->error > siftcu_outlier_error(&world->optics.lens, last)) {
            point->failures++;
            point->world = SIFTCU_NO_WORLD;
            continue;
        }
        sum += fmin(siftcu_move_origin(&point->at, pose->centre).inverse_depth,
                    LARGEST_DEPTH_RATIO * world->inverse_depth);
        count++;
    }
    world->inverse_depth = (sum + world->inverse_depth) / (count + 1);
}

/* Depths that are only guessed may be too far off for a resection, and then two views must do. */
static siftcu_status pose_last_view(siftcu_map *map, const siftcu_world *world, bool is_young, bool *is_posed,
                                    siftcu_error *err)
{
    siftcu_bundle *bundle = &map->bundle;
    const int last = bundle->camera_count - 1;
    siftcu_resection resection;
    triangulate_new_points(bundle, 1);
    siftcu_correspond_in_bundle(&resection, bundle, last);
    siftcu_camera_pose pose = bundle->cameras[last].pose;
    *is_posed = siftcu_resect(&resection, &pose);
    if (*is_posed)
        bundle->cameras[last].pose = pose;
    else if (!siftcu_may_move(world) || resection.count < LEAST_UNGUIDED_POINTS)
        return SIFTCU_OK;
    triangulate_new_points(bundle, 0);
    const bool is_in_doubt = siftcu_may_move(world) && (is_young || world->misfit > DOUBTFUL_MISFIT ||
                                                        resection.inliers < AMPLE_INLIERS * resection.count);
    SIFTCU_TRY(siftcu_adjust_bundle(bundle, is_in_doubt ? STEPS_IN_DOUBT : STEPS, TOLERANCE, err));
    if (is_in_doubt)
        SIFTCU_TRY(try_fresh_start(map, world, true, err));
    /* Among few points, five often take a step for a turn, and a young world has no depths that would tell. */
    if (is_in_doubt && is_young)
        SIFTCU_TRY(try_fresh_start(map, world, false, err));
    if (*is_posed)
        return SIFTCU_OK;
    siftcu_correspond_in_bundle(&resection, bundle, last);
    siftcu_judge_pose(&resection, &bundle->cameras[last].pose);
    *is_posed = resection.inliers >= AMPLE_INLIERS * resection.count;
    return SIFTCU_OK;
}

siftcu_status siftcu_extend_world(siftcu_map *map, siftcu_world *world, int number, siftcu_error *err)
{
    siftcu_view *view = siftcu_map_view(map, number);
    siftcu_bundle *bundle = &map->bundle;
    const int end = number + 1;
    const bool is_young = !world->has_baseline || world->view_count < YOUNG_VIEWS;
    view->world = world->id;
    SIFTCU_TRY(siftcu_map_begin_bundle(map, world, world->end_view + 1 - WINDOW_VIEWS, is_young ? 0 : end - FREE_VIEWS,
                                       end, SIFTCU_ACTIVE_POINTS, err));
    bundle_points(map, world, number);
    bool is_posed;
    SIFTCU_TRY(pose_last_view(map, world, is_young, &is_posed, err));
    if (!is_posed) {
        view->world = SIFTCU_NO_WORLD;
        bundle->point_count = 0;
        return SIFTCU_OK;
    }
    siftcu_map_hold_scale(map, world);
    world->end_view = end;
    world->misfit = siftcu_misfit_of(bundle);
    world->view_count++;
    const bool knows = knows_depths(bundle);
    world->has_baseline |= knows;
    world->has_depth |= knows && (!world->free_optics || has_relief(bundle) || has_travelled(map, world));
    siftcu_map_end_bundle(map, world);
    review_points(map, world);
    return SIFTCU_OK;
}
