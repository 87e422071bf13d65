#include "core/solving/sparse_model.h"

#include "core/solving/refinement.h"
#include "core/solving/similarity.h"
#include "core/solving/triangulation.h"

#include <stdlib.h>

/* Other programs weigh every observation alike, and square its error. So the points are fitted with a standard
 * deviation that leaves the loss nearly square, and with next to no prior. */
#define EVEN_WEIGHT 0.1f
#define LOOSER_PRIOR 100.0

#define LOOSE_ERRORS 4.0 /* times the mean */

#define LEAST_STEP 1e-4 /* so that the frames of a still camera are spread too */

/* As an angle, seen from the scene. */
static double step_between(const siftcu_camera_pose *from, const siftcu_camera_pose *to)
{
    return siftcu_length(siftcu_minus(to->centre, from->centre)) / SIFTCU_SCENE_DEPTH +
           siftcu_rotation_angle(siftcu_multiply_3x3(siftcu_transpose_3x3(from->rotation), to->rotation)) / 2 +
           fabs(log(to->zoom / from->zoom)) + LEAST_STEP;
}

/* Each view is the frame nearest to an even share of the way that is left. */
static void spread_views(siftcu_posed_frame *views, int count, const siftcu_shot *shot)
{
    double left = 0;
    for (int i = 1; i < shot->frame_count; i++)
        left += step_between(&shot->frames[i - 1].pose, &shot->frames[i].pose);
    views[0] = shot->frames[0];
    for (int n = 1, i = 0; n < count; n++) {
        const int latest = shot->frame_count - (count - n);
        double wanted = left / (count - n), step;
        do {
            step = step_between(&shot->frames[i].pose, &shot->frames[i + 1].pose);
            wanted -= step;
            left -= step;
        } while (++i < latest && (wanted > step / 2 || n == count - 1));
        views[n] = shot->frames[i];
    }
}

static siftcu_status link_views(siftcu_map *map, const siftcu_sparse_model *model, const siftcu_footage *footage,
                                siftcu_error *err)
{
    SIFTCU_TRY(siftcu_map_clear_views(map, model->view_count, err));
    for (const siftcu_view *view = footage->views; map->end_view < model->view_count; view++) {
        if (view->frame != model->views[map->end_view].frame)
            continue;
        siftcu_map_borrow_view(map, view);
        siftcu_map_view(map, map->end_view - 1)->world = view->world;
    }
    return SIFTCU_OK;
}

/* Under a square loss, a few would outweigh all the rest. */
static void drop_loose_observations(siftcu_bundle *bundle)
{
    double sum = 0;
    int count = 0;
    for (const siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++)
        for (int i = point->first; i < point->end; i++, count++)
            sum += siftcu_observation_error(bundle, point, i);
    const double most = LOOSE_ERRORS * sum / siftcu_max(count, 1);
    for (int i = 0; i < bundle->point_count; i++)
        siftcu_drop_outliers(bundle, &bundle->points[i], most);
}

static siftcu_status fit_points(siftcu_map *map, const siftcu_world *world, siftcu_error *err)
{
    siftcu_bundle *bundle = &map->bundle;
    map->admits_foreground = true;
    SIFTCU_TRY(siftcu_map_begin_bundle(map, world, 0, 0, map->end_view, map->point_capacity, err));
    for (siftcu_map_point *point = map->points; point < map->points + map->point_capacity; point++)
        if (siftcu_is_in_cloud(point, world))
            siftcu_map_bundle_point(map, world, point, point->latest);
    for (siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++) {
        siftcu_drop_outliers(bundle, point, INFINITY);
        point->expected = point->at.inverse_depth;
    }
    siftcu_refine_points(bundle, false);
    drop_loose_observations(bundle);
    int count = 0;
    for (const siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++)
        if (point->end > point->first && siftcu_has_depth(&point->at, point->variance))
            bundle->points[count++] = *point;
    bundle->point_count = count;

    for (int i = 0; i < bundle->observation_count; i++)
        bundle->observations[i].measured.weight = EVEN_WEIGHT;
    for (int i = 0; i < count; i++)
        bundle->points[i].deviation *= LOOSER_PRIOR;
    siftcu_refine_points(bundle, false);
    return SIFTCU_OK;
}

static siftcu_status list_points(siftcu_model_store *store, const siftcu_map *map, const siftcu_intake *intake,
                                 siftcu_error *err)
{
    const siftcu_bundle *bundle = &map->bundle;
    siftcu_sparse_model *model = &store->model;
    SIFTCU_TRY(siftcu_reserve(&store->points, bundle->point_count * sizeof *model->points, err));
    SIFTCU_TRY(siftcu_reserve(&store->observations, bundle->observation_count * sizeof *model->observations, err));
    siftcu_scene_point *points = store->points.memory;
    siftcu_observation *observations = store->observations.memory;
    for (const siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++) {
        if (!(point->at.inverse_depth > 0))
            continue;
        double sum = 0;
        for (int i = point->first; i < point->end; i++) {
            const siftcu_vec2 at = siftcu_unskew(&bundle->optics, bundle->observations[i].measured);
            observations[model->observation_count++] =
                (siftcu_observation){bundle->observations[i].camera, model->point_count, (float)at.x, (float)at.y};
            sum += siftcu_observation_error(bundle, point, i);
        }
        points[model->point_count++] =
            (siftcu_scene_point){siftcu_track_id(intake, siftcu_bundled_point(map, point)->track),
                                 siftcu_position_of(&point->at), (float)(sum / (point->end - point->first))};
    }
    model->points = points;
    model->observations = observations;
    return SIFTCU_OK;
}

siftcu_status siftcu_make_sparse_model(siftcu_model_store *store, int views, const siftcu_solved_shot *solved,
                                       const siftcu_footage *footage, siftcu_map *map, const siftcu_intake *intake,
                                       siftcu_error *err)
{
    siftcu_sparse_model *model = &store->model;
    *model = (siftcu_sparse_model){.view_count = siftcu_min(views, solved->shot.frame_count)};
    SIFTCU_TRY(siftcu_reserve(&store->views, model->view_count * sizeof *model->views, err));
    model->views = store->views.memory;
    spread_views(store->views.memory, model->view_count, &solved->shot);
    SIFTCU_TRY(link_views(map, model, footage, err));
    siftcu_world world = *solved->world;
    world.first_view = 0;
    SIFTCU_TRY(fit_points(map, &world, err));
    return list_points(store, map, intake, err);
}

void siftcu_model_store_uninit(siftcu_model_store *store)
{
    free(store->views.memory);
    free(store->points.memory);
    free(store->observations.memory);
}
