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

/* With --max-frames, views are halved once there are this many times too many, which still leaves an even choice. */
#define SURPLUS 4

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
    if (most > 0 && list->count > SURPLUS * most) {
        thin(list, SURPLUS / 2 * most + 1);
        list->halvings++;
    }
    return list->offered++ % (1 << list->halvings) == 0;
}

static siftcu_keypoint as_stored(siftcu_keypoint point, const view_source *source)
{
    point.x += 0.5f;
    point.y += 0.5f;
    if (source->orientation.flip_x) {
        point.x = (float)source->image.width - point.x;
        point.angle = (float)M_PI - point.angle;
    }
    if (source->orientation.flip_y) {
        point.y = (float)source->image.height - point.y;
        point.angle = -point.angle;
    }
    if (source->orientation.transpose)
        return (siftcu_keypoint){point.y, point.x, point.scale, (float)M_PI_2 - point.angle, point.response};
    return point;
}

static bool append(view_list *list, const view_source *source, const siftcu_features *features)
{
    if (list->count == list->capacity) {
        colmap_view *grown = reallocarray(list->views, 2 * list->capacity + 1, sizeof *grown);
        if (!grown)
            return report_error("out of memory");
        list->views = grown;
        list->capacity = 2 * list->capacity + 1;
    }
    colmap_view *view = &list->views[list->count++];
    *view = (colmap_view){
        .name = strdup(source->name), .camera = source->camera, .count = features->count, .offset = list->spill.end};
    if (list->opts->focal > 0)
        view->camera.focal = list->opts->focal;
    siftcu_keypoint *points = calloc(view->count + 1, sizeof *points);
    if (!view->name || !points) {
        free(points);
        return report_error("out of memory");
    }
    for (int i = 0; i < view->count; i++)
        points[i] = as_stored(features->keypoints[i], source);
    const bool kept =
        spill_file_append(&list->spill, points, view->count * sizeof *points) &&
        spill_file_append(&list->spill, features->descriptors, (size_t)view->count * SIFTCU_DESCRIPTOR_BYTES);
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
    spill_file_close(&list->spill);
}
