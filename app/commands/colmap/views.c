#include "app/commands/colmap/views.h"

#include "app/cli/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A second would spend the budget on the same position, and have the mapper count that twice. */
#define MAX_ORIENTATIONS 1

double view_longer_side(const view_camera *camera)
{
    return fmax(camera->width * camera->pixel_aspect, camera->height);
}

/* Keeps the first and the last of at least two. */
static void thin(view_list *list, int wanted)
{
    int kept = 0;
    for (int i = 0; i < list->count; i++) {
        if (i == lround((double)kept * (list->count - 1) / (wanted - 1)))
            list->views[kept++] = list->views[i];
        else
            free(list->views[i].name);
    }
    list->count = kept;
}

bool view_list_wants_next(view_list *list)
{
    const int most = list->opts->max_views;
    if (most > 0 && list->count > 4 * most) {
        thin(list, 2 * most + 1);
        list->halvings++;
    }
    return list->offered++ % (1 << list->halvings) == 0;
}

static view_point as_stored(siftcu_keypoint key, const view_source *source)
{
    view_point point = {key.x + 0.5f, key.y + 0.5f, key.scale, key.angle};
    if (source->orientation.flip_x)
        point = (view_point){(float)source->image.width - point.x, point.y, key.scale, (float)M_PI - point.angle};
    if (source->orientation.flip_y)
        point = (view_point){point.x, (float)source->image.height - point.y, key.scale, -point.angle};
    if (source->orientation.transpose)
        point = (view_point){point.y, point.x, key.scale, (float)M_PI_2 - point.angle};
    return point;
}

static bool append(view_list *list, const view_source *source, const siftcu_features *features)
{
    if (list->count == list->capacity) {
        view *grown = reallocarray(list->views, 2 * list->capacity + 1, sizeof *grown);
        if (!grown)
            return report_error("out of memory");
        list->views = grown;
        list->capacity = 2 * list->capacity + 1;
    }
    view *shot = &list->views[list->count++];
    *shot = (view){
        .name = strdup(source->name), .camera = source->camera, .count = features->count, .place = list->store.end};
    if (list->opts->focal > 0)
        shot->camera.focal = list->opts->focal;
    view_point *points = calloc(shot->count + 1, sizeof *points);
    for (int i = 0; points && i < shot->count; i++)
        points[i] = as_stored(features->keypoints[i], source);
    const bool kept = ((shot->name && points) || report_error("out of memory")) &&
                      shelf_put(&list->store, points, shot->count * sizeof *points) &&
                      shelf_put(&list->store, features->descriptors, (size_t)shot->count * SIFTCU_DESCRIPTOR_BYTES);
    free(points);
    return kept;
}

static siftcu_status prepare_extractor(view_list *list, siftcu_context *context, siftcu_upscale upscale,
                                       siftcu_error *err)
{
    if (list->extractor && list->upscale == upscale)
        return SIFTCU_OK;
    siftcu_extractor_destroy(list->extractor);
    siftcu_extractor_params params = list->opts->extraction;
    params.upscale = list->upscale = upscale;
    params.max_orientations = MAX_ORIENTATIONS;
    if (!list->opts->max_features_given)
        params.max_features = OPTIONS_COLMAP_FEATURES;
    return siftcu_extractor_create(&list->extractor, context, &params, err);
}

bool view_list_add(view_list *list, siftcu_context *context, const view_source *source)
{
    siftcu_error err;
    const siftcu_features *features = NULL;
    if (prepare_extractor(list, context, source->upscale, &err) != SIFTCU_OK ||
        siftcu_extract(list->extractor, &source->image, &features, &err) != SIFTCU_OK)
        return report_error("%s: %s", source->name, err.message);
    return append(list, source, features);
}

void view_list_finish(view_list *list)
{
    siftcu_extractor_destroy(list->extractor);
    list->extractor = NULL;
    if (list->opts->max_views > 0 && list->count > list->opts->max_views)
        thin(list, list->opts->max_views);
}

void view_list_free(view_list *list)
{
    for (int i = 0; i < list->count; i++)
        free(list->views[i].name);
    free(list->views);
    shelf_close(&list->store);
}
