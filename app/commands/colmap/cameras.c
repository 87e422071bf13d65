#include "app/commands/colmap/cameras.h"

#include "app/cli/report.h"
#include "app/commands/colmap/calibration.h"
#include "app/commands/colmap/relief.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_INLIERS 100
#define LEAST_PAIRS 3
#define UNEXPLAINED_SHARE 0.25 /* of a camera's pairs, past which it was not one camera */
#define MAX_FOCAL_DOUBT 0.02
#define LEAST_SIGNIFICANCE 3 /* of a departure from the plainest lens, in standard deviations */
#define MAX_SHIFT 0.03       /* of the longer side; more is the work of a stabiliser or a rolling shutter */

/* Stabilisers and rolling shutters also fail a lens, and a camera for each view would make their models several times
 * worse. It takes this share of the unexplained pairs, and more of a zoom than those can feign. */
#define ZOOMED_SHARE 0.25
#define LEAST_ZOOM 1.07

/* A principal point needs so many pairs, and no larger share unexplained. Things that move, and a wide lens's
 * distortion, displace it by far more than its standard deviation. */
#define LEAST_PAIRS_TO_SHIFT 10
#define UNEXPLAINED_SHARE_TO_SHIFT 0.1

/* A camera's samples form a chain on the shelf, from its owner's `last_sample` back. */
typedef struct sample {
    off_t earlier;
    int first, second;
    calibration_pair pair;
} sample;

static bool is_same_camera(const view_camera *a, const view_camera *b)
{
    return a->width == b->width && a->height == b->height && a->focal == b->focal &&
           a->pixel_aspect == b->pixel_aspect && strcmp(a->model, b->model) == 0;
}

void cameras_group(view_list *list)
{
    for (view *shot = list->views; shot < list->views + list->count; shot++) {
        shot->owner = 0;
        while (!is_same_camera(&list->views[shot->owner].camera, &shot->camera) && &list->views[shot->owner] != shot)
            shot->owner++;
    }
}

static void take_sample(calibration_pair *taken, const verifier *judge, const view_camera *camera)
{
    const double down = view_longer_side(camera), across = down / camera->pixel_aspect;
    const double x = camera->width / 2.0, y = camera->height / 2.0;
    const match_list *inliers = &judge->pair.inliers;
    taken->count = inliers->count < CALIBRATION_POINTS ? inliers->count : CALIBRATION_POINTS;
    for (int i = 0; i < taken->count; i++) {
        const uint32_t *match = inliers->points[(int64_t)i * inliers->count / taken->count];
        const view_point from = judge->first.points[match[0]], to = judge->second.points[match[1]];
        taken->points[i] = (siftcu_pair){(float)((from.x - x) / across), (float)((from.y - y) / down),
                                         (float)((to.x - x) / across), (float)((to.y - y) / down)};
    }
    const matrix to_pixels = {{{across, 0, x}, {0, down, y}, {0, 0, 1}}};
    taken->fundamental =
        matrix_multiply(matrix_transpose(to_pixels), matrix_multiply(matrix_of(judge->pair.matrix), to_pixels));
}

bool cameras_take_note(view_list *list, const verifier *judge)
{
    const view_pair *pair = &judge->pair;
    view *owner = &list->views[list->views[pair->first].owner];
    if (pair->inliers.count < LEAST_INLIERS || pair->model != SIFTCU_MODEL_FUNDAMENTAL ||
        list->views[pair->first].owner != list->views[pair->second].owner)
        return true;
    sample taken = {.earlier = owner->last_sample, .first = pair->first, .second = pair->second};
    take_sample(&taken.pair, judge, &owner->camera);
    if (!relief_shows(&taken.pair))
        return true;
    owner->last_sample = list->store.end;
    owner->samples++;
    return shelf_put(&list->store, &taken, sizeof taken);
}

/* Fits the lens to samples from all along the chain. */
static bool fit_lens(lens *optics, const view_list *list, const view *owner)
{
    const int count = owner->samples < CALIBRATION_PAIRS ? owner->samples : CALIBRATION_PAIRS;
    calibration_pair *pairs = calloc(count, sizeof *pairs);
    if (!pairs)
        return report_error("out of memory");
    bool sound = true;
    sample next = {.earlier = owner->last_sample};
    for (int i = 0; sound && i < owner->samples; i++) {
        sound = shelf_get(&list->store, next.earlier, &next, sizeof next);
        pairs[(int64_t)i * count / owner->samples] = next.pair;
    }
    if (sound)
        *optics = calibration_fit(pairs, count, owner->camera.focal / view_longer_side(&owner->camera));
    free(pairs);
    return sound;
}

typedef struct poll {
    int unexplained, zoomed; /* pairs; the second are among the first */
} poll;

/* Pairs that the lens fails to explain raise their views' dissent, and the others lower it. */
static bool poll_pairs(view_list *list, const view *owner, const lens *optics, poll *result)
{
    sample next = {.earlier = owner->last_sample};
    for (int i = 0; i < owner->samples; i++) {
        if (!shelf_get(&list->store, next.earlier, &next, sizeof next))
            return false;
        const bool explained = calibration_explains(optics, &next.pair);
        result->unexplained += !explained;
        result->zoomed += !explained && fabs(log(calibration_zoom(optics, &next.pair))) > log(LEAST_ZOOM);
        list->views[next.first].dissent += explained ? -1 : 1;
        list->views[next.second].dissent += explained ? -1 : 1;
    }
    return true;
}

/* The mapper refines the focal length but never the principal point, so a wrong one bends the whole model. */
static void adopt_lens(view_camera *camera, const lens *optics, bool may_shift)
{
    const double *terms = optics->terms, *doubts = optics->doubts, side = view_longer_side(camera);
    if (!(hypot(terms[LENS_X], terms[LENS_Y]) < MAX_SHIFT))
        return;
    if (doubts[LENS_LOG_FOCAL] < MAX_FOCAL_DOUBT)
        camera->fitted_focal = side * exp(terms[LENS_LOG_FOCAL]);
    if (may_shift && hypot(terms[LENS_X] / doubts[LENS_X], terms[LENS_Y] / doubts[LENS_Y]) > LEAST_SIGNIFICANCE) {
        camera->shift_x = side * terms[LENS_X] / camera->pixel_aspect;
        camera->shift_y = side * terms[LENS_Y];
    }
    /* These terms undo the distortion, and to undo one term takes a second of three times its square. */
    camera->needs_k2 =
        fabs(terms[LENS_K2] - 3 * terms[LENS_K1] * terms[LENS_K1]) > LEAST_SIGNIFICANCE * doubts[LENS_K2];
}

/* Those that dissent get cameras of their own, and the first of the rest owns the one that they still share. */
static void part_views(view_list *list, int owner, view_camera described, bool all)
{
    const view_camera calibrated = list->views[owner].camera;
    int heir = -1;
    for (int i = owner; i < list->count; i++) {
        view *shot = &list->views[i];
        if (shot->owner != owner)
            continue;
        if (all || shot->dissent > 1) {
            shot->owner = i;
            shot->camera = described;
        } else {
            shot->owner = heir = heir < 0 ? i : heir;
            shot->camera = calibrated;
        }
    }
}

/* In video, a stabiliser or a rolling shutter feigns a shift of the principal point, and no pair gives it away. */
static bool settle(view_list *list, int number, bool from_video)
{
    view *owner = &list->views[number];
    lens optics = {0};
    poll pairs = {0};
    if (!fit_lens(&optics, list, owner) || !poll_pairs(list, owner, &optics, &pairs))
        return false;
    const bool one_lens = pairs.unexplained <= UNEXPLAINED_SHARE * owner->samples;
    const bool may_shift = !from_video && owner->samples >= LEAST_PAIRS_TO_SHIFT &&
                           pairs.unexplained <= UNEXPLAINED_SHARE_TO_SHIFT * owner->samples;
    const view_camera described = owner->camera;
    if (one_lens)
        adopt_lens(&owner->camera, &optics, may_shift);
    const bool may_part = pairs.zoomed > ZOOMED_SHARE * pairs.unexplained || (one_lens && !from_video);
    if (owner->camera.focal == 0 && may_part)
        part_views(list, number, described, !one_lens);
    return true;
}

bool cameras_settle(view_list *list, bool from_video)
{
    for (int i = 0; i < list->count; i++)
        if (list->views[i].samples >= LEAST_PAIRS && !settle(list, i, from_video))
            return false;
    return true;
}
