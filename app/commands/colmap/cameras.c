#include "app/commands/colmap/cameras.h"

#include "app/cli/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MIN_PAIRS 3              /* fewer seldom determine a lens */
#define MAX_PAIRS 64             /* more would take longer, and add little */
#define UNEXPLAINED_SHARE 0.25   /* of a camera's pairs, past which it was not one camera */
#define MAX_FOCAL_DEVIATION 0.02 /* of itself: a start that is surely better than the default */
#define MIN_SIGNIFICANCE 3       /* of a departure from the plainest lens, in standard deviations */
#define MAX_SHIFT 0.03           /* of the longer side; more is the work of a stabiliser or a rolling shutter */

/* Stabilisers and rolling shutters also fail a lens, and a camera for each view would make their models several times
 * worse. It takes this share of the unexplained pairs, each with a clear zoom. */
#define ZOOMED_SHARE 0.25

/* A principal point needs so many pairs, and no larger share unexplained. Things that move, and a wide lens's
 * distortion, displace it by far more than its standard deviation. */
#define MIN_PAIRS_TO_SHIFT 10
#define UNEXPLAINED_SHARE_TO_SHIFT 0.1

enum { BATCH = 512 }; /* samples that are tested together */

/* A camera's samples form a chain in the spill file, from its owner's `last_sample` back. */
typedef struct sample {
    off_t earlier;
    int first, second;
    siftcu_lens_sample pair;
} sample;

static bool is_same_camera(const colmap_view *first, const colmap_view *second)
{
    const view_camera *a = &first->camera, *b = &second->camera;
    return a->width == b->width && a->height == b->height && first->lens.fx == second->lens.fx &&
           first->lens.fy == second->lens.fy && a->focal == b->focal && strcmp(a->model, b->model) == 0;
}

void cameras_group(view_list *list)
{
    for (colmap_view *view = list->views; view < list->views + list->count; view++) {
        view->owner = 0;
        while (!is_same_camera(&list->views[view->owner], view) && &list->views[view->owner] != view)
            view->owner++;
    }
}

bool cameras_sample_pair(view_list *list, const siftcu_view_pair *pair, const siftcu_fitted *fitted)
{
    colmap_view *owner = &list->views[list->views[pair->first].owner];
    if (!fitted->fit.found || list->views[pair->first].owner != list->views[pair->second].owner)
        return true;
    sample taken = {.earlier = owner->last_sample, .first = pair->first, .second = pair->second};
    siftcu_error err;
    if (siftcu_sample_lens(fitted, fitted->pairs, owner->lens.picture, &taken.pair, &err) != SIFTCU_OK)
        return report_error("%s", err.message);
    if (taken.pair.count == 0)
        return true;
    owner->last_sample = list->spill.end;
    owner->samples++;
    return spill_file_append(&list->spill, &taken, sizeof taken);
}

/* Fits the lens to samples from all along the chain. */
static bool fit_lens(siftcu_calibration *fitted, const view_list *list, const colmap_view *owner)
{
    const int count = owner->samples < MAX_PAIRS ? owner->samples : MAX_PAIRS;
    siftcu_lens_sample *pairs = calloc(count, sizeof *pairs);
    if (!pairs)
        return report_error("out of memory");
    bool ok = true;
    sample next = {.earlier = owner->last_sample};
    for (int i = 0; ok && i < owner->samples; i++) {
        ok = spill_file_read(&list->spill, next.earlier, &next, sizeof next);
        pairs[(int64_t)i * count / owner->samples] = next.pair;
    }
    siftcu_error err;
    if (ok && siftcu_calibrate_lens(pairs, count, owner->camera.focal, owner->lens.fy / owner->lens.fx, fitted, &err) !=
                  SIFTCU_OK)
        ok = report_error("%s", err.message);
    free(pairs);
    return ok;
}

typedef struct lens_failures {
    int unexplained, zoomed; /* pairs; the second are among the first */
} lens_failures;

typedef struct sample_batch {
    siftcu_lens_sample pairs[BATCH];
    siftcu_view_pair views[BATCH];
    siftcu_lens_test tests[BATCH];
} sample_batch;

/* Goes on along the chain from `next`. */
static bool test_batch(sample_batch *batch, int count, const view_list *list, const siftcu_lens *lens, sample *next)
{
    for (int i = 0; i < count; i++) {
        if (!spill_file_read(&list->spill, next->earlier, next, sizeof *next))
            return false;
        batch->pairs[i] = next->pair;
        batch->views[i] = (siftcu_view_pair){next->first, next->second, 0};
    }
    siftcu_error err;
    if (siftcu_test_lens(lens, batch->pairs, count, list->opts->context.threads, batch->tests, &err) != SIFTCU_OK)
        return report_error("%s", err.message);
    return true;
}

/* Pairs that the lens fails to explain raise their views' misfits, and the others lower it. */
static bool test_pairs(view_list *list, const colmap_view *owner, const siftcu_lens *lens, lens_failures *result)
{
    sample_batch *batch = malloc(sizeof *batch);
    if (!batch)
        return report_error("out of memory");
    bool ok = true;
    sample next = {.earlier = owner->last_sample};
    for (int left = owner->samples; ok && left > 0; left -= BATCH) {
        const int count = left < BATCH ? left : BATCH;
        ok = test_batch(batch, count, list, lens, &next);
        for (int i = 0; ok && i < count; i++) {
            const siftcu_lens_test test = batch->tests[i];
            result->unexplained += !test.explained;
            result->zoomed += fabs(log(test.zoom)) > log(CAMERAS_MIN_ZOOM);
            list->views[batch->views[i].first].misfits += test.explained ? -1 : 1;
            list->views[batch->views[i].second].misfits += test.explained ? -1 : 1;
        }
    }
    free(batch);
    return ok;
}

/* The mapper refines the focal length but never the principal point, so a wrong one bends the whole model. */
static void adopt_lens(colmap_view *view, const siftcu_calibration *fitted, bool may_shift)
{
    const siftcu_lens *lens = &fitted->lens;
    const siftcu_vec2 centre = {lens->cx - VIEW_PIXEL_CENTRE, lens->cy - VIEW_PIXEL_CENTRE};
    const double x = centre.x - view->lens.cx, y = centre.y - view->lens.cy;
    if (!(hypot(x, y) < MAX_SHIFT * fmax(lens->picture.width, lens->picture.height)))
        return;
    if (view->camera.focal == 0 && fitted->focal_deviation < MAX_FOCAL_DEVIATION)
        view->lens.fx = view->lens.fy = lens->fy;
    if (may_shift && hypot(x / fitted->centre_deviation.x, y / fitted->centre_deviation.y) > MIN_SIGNIFICANCE) {
        view->lens.cx = centre.x;
        view->lens.cy = centre.y;
    }
    view->needs_k2 = fabs(lens->distortion[1]) > MIN_SIGNIFICANCE * fitted->k2_deviation;
}

/* Those that the lens mostly fails get cameras of their own, and the first of the rest owns the one that they still
 * share. */
static void split_views(view_list *list, int owner, bool all)
{
    const colmap_view calibrated = list->views[owner];
    int next_owner = -1;
    for (int i = owner; i < list->count; i++) {
        colmap_view *view = &list->views[i];
        if (view->owner != owner)
            continue;
        const bool is_apart = all || view->misfits > 1;
        if (!is_apart && next_owner < 0)
            next_owner = i;
        view->owner = is_apart ? i : next_owner;
        view->lens = is_apart ? view_guess_lens(&view->camera) : calibrated.lens;
        view->needs_k2 = !is_apart && calibrated.needs_k2;
    }
}

/* A video has its lens from its path. That can pass a slow zoom off as a move, which views far apart give away. */
static bool calibrate(view_list *list, int number, bool from_video)
{
    colmap_view *owner = &list->views[number];
    siftcu_calibration fitted = {0};
    lens_failures pairs = {0};
    if (!fit_lens(&fitted, list, owner) || !test_pairs(list, owner, &fitted.lens, &pairs))
        return false;
    const bool one_lens = pairs.unexplained <= UNEXPLAINED_SHARE * owner->samples;
    const bool may_shift =
        owner->samples >= MIN_PAIRS_TO_SHIFT && pairs.unexplained <= UNEXPLAINED_SHARE_TO_SHIFT * owner->samples;
    if (one_lens && !from_video)
        adopt_lens(owner, &fitted, may_shift);
    if (owner->camera.focal == 0 && ((one_lens && !from_video) || pairs.zoomed > ZOOMED_SHARE * pairs.unexplained))
        split_views(list, number, !one_lens);
    return true;
}

bool cameras_calibrate(view_list *list, bool from_video)
{
    for (int i = 0; i < list->count && !list->opts->camera; i++)
        if (list->views[i].samples >= MIN_PAIRS && !calibrate(list, i, from_video))
            return false;
    return true;
}

bool cameras_see_depth(const view_list *list)
{
    int samples = 0;
    for (int i = 0; i < list->count; i++)
        samples += list->views[i].samples;
    return samples >= MIN_PAIRS;
}
