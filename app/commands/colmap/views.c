#include "app/commands/colmap/views.h"

#include "app/cli/report.h"
#include "app/pipeline/camera_file.h"
#include "app/pipeline/growth.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A second would spend the budget on the same position, and have the mapper count that twice. */
#define MAX_ORIENTATIONS 1

#define DEFAULT_FOCAL 1.2 /* times the longer side, as in COLMAP */

/* Views are halved once there are this many times too many, which still leaves an even choice. */
#define SURPLUS 4

static int most_views(const options *opts)
{
    const int most = opts->max_views > 0 ? opts->max_views : INT_MAX;
    return opts->images > 0 && opts->images < most ? opts->images : most;
}

/* Keeps the first and the last of at least two, and the nearest to each even step between them. */
static void thin(view_list *list, int wanted)
{
    colmap_view *views = list->views;
    const double first = views[0].along, step = (views[list->count - 1].along - first) / (wanted - 1);
    int kept = 1;
    for (int i = 1; i < list->count; i++) {
        const bool is_needed = list->count - i == wanted - kept;
        if (is_needed || (kept < wanted - 1 && (views[i].along + views[i + 1].along) / 2 > first + kept * step))
            views[kept++] = views[i];
        else
            free(views[i].name);
    }
    list->count = kept;
}

bool view_list_wants_next(view_list *list, double along)
{
    const int most = most_views(list->opts);
    if (list->count > (int64_t)SURPLUS * most) {
        thin(list, SURPLUS / 2 * most + 1);
        list->least_gap = (list->views[list->count - 1].along - list->views[0].along) / list->count;
    }
    return list->count == 0 || along >= list->views[list->count - 1].along + list->least_gap;
}

siftcu_lens view_guess_lens(const view_camera *camera)
{
    const double side = fmax(camera->width * camera->pixel_aspect, camera->height);
    const double focal = camera->focal > 0 ? camera->focal : DEFAULT_FOCAL * side;
    return (siftcu_lens){.picture = {camera->width, camera->height},
                         .fx = focal / camera->pixel_aspect,
                         .fy = focal,
                         .cx = (camera->width - 1) / 2.0,
                         .cy = (camera->height - 1) / 2.0};
}

/* The lens of a picture that is stored on its side, from that of the upright one. */
static siftcu_lens lens_as_stored(siftcu_lens lens, video_orientation orientation)
{
    double tangential[] = {lens.distortion[2], lens.distortion[3]};
    if (orientation.flip_x) {
        lens.cx = lens.picture.width - 1 - lens.cx;
        tangential[1] = -tangential[1];
    }
    if (orientation.flip_y) {
        lens.cy = lens.picture.height - 1 - lens.cy;
        tangential[0] = -tangential[0];
    }
    siftcu_lens stored = {
        {lens.picture.height, lens.picture.width}, lens.projection, lens.fy, lens.fx, lens.cy, lens.cx, {0}};
    memcpy(stored.distortion, lens.distortion, sizeof lens.distortion);
    if (lens.projection == SIFTCU_PROJECTION_PINHOLE) {
        stored.distortion[2] = tangential[1];
        stored.distortion[3] = tangential[0];
    }
    return stored;
}

/* A calibration is of the sensor, and so of a photograph as it is stored, unless only the upright one has its size. */
static bool describe_camera(view_list *list, colmap_view *view, const view_source *source)
{
    const options *opts = list->opts;
    if (!opts->camera) {
        if (opts->focal > 0)
            view->camera.focal = opts->focal;
        view->lens = view_guess_lens(&view->camera);
        return true;
    }
    const siftcu_size stored = {view->camera.width, view->camera.height},
                      upright = {source->image.width, source->image.height};
    const bool is_upright = stored.width != upright.width && list->given.picture.width == upright.width;
    if (!camera_file_check_size(&list->given, opts->camera, is_upright ? upright : stored))
        return false;
    view->lens = is_upright ? lens_as_stored(list->given, source->orientation) : list->given;
    view->camera = (view_camera){.width = stored.width, .height = stored.height, .focal = view->lens.fy};
    return true;
}

static siftcu_keypoint as_stored(siftcu_keypoint point, const view_source *source)
{
    point.x += VIEW_PIXEL_CENTRE;
    point.y += VIEW_PIXEL_CENTRE;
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
    colmap_view *grown = grow_if_full(list->views, sizeof *grown, list->count, &list->capacity);
    if (!grown)
        return report_error("out of memory");
    list->views = grown;
    colmap_view *view = &list->views[list->count++];
    *view = (colmap_view){.name = strdup(source->name),
                          .frame = source->frame,
                          .along = source->along,
                          .camera = source->camera,
                          .place = source->place,
                          .count = features->count,
                          .offset = list->spill.end};
    if (!describe_camera(list, view, source))
        return false;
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
    if (list->count > most_views(list->opts))
        thin(list, most_views(list->opts));
}

void view_list_free(view_list *list)
{
    for (int i = 0; i < list->count; i++)
        free(list->views[i].name);
    free(list->views);
    spill_file_close(&list->spill);
}
