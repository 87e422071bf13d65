#include "app/commands/colmap/shots.h"

#include "app/cli/interrupt.h"
#include "app/cli/progress.h"
#include "app/cli/report.h"
#include "app/commands/colmap/cameras.h"
#include "app/pipeline/path_params.h"

#include <math.h>

#define MAX_FRAMES 10000 /* more would tell no more of a lens, and the solver holds them all */
#define MIN_K2_SHIFT 2   /* in pixels, at the corner: k1 can stand in for less */
#define MAX_TERM 1       /* of distortion, past which the mapper rejects a camera */

static bool create_solver(shot_finder *finder, const video_frame *first)
{
    siftcu_path_params params;
    siftcu_error err;
    if (!path_params_choose(&params, &finder->list->given, finder->list->opts, first))
        return false;
    if (siftcu_solver_create(&finder->solver, finder->context, &params, &err) != SIFTCU_OK)
        return report_error("%s", err.message);
    return true;
}

bool shots_add_frame(shot_finder *finder, const pipeline_step *step)
{
    if (finder->frames++ >= MAX_FRAMES)
        return true;
    if (!finder->solver && !create_solver(finder, step->frame))
        return false;
    const siftcu_size picture = {step->frame->width, step->frame->height};
    siftcu_error err;
    if (siftcu_solver_add(finder->solver, step->tracked, picture, &err) != SIFTCU_OK)
        return report_error("%s: %s", finder->list->opts->inputs[0], err.message);
    return true;
}

/* The frame's, or that of the last before it that has a pose. */
static double zoom_at(const siftcu_shot *shot, int64_t frame)
{
    int first = 0, end = shot->frame_count;
    while (end - first > 1) {
        const int middle = (first + end) / 2;
        if (shot->frames[middle].frame <= frame)
            first = middle;
        else
            end = middle;
    }
    return shot->frames[first].pose.zoom;
}

/* A stabiliser or a rolling shutter feigns a shift of the principal point, so that stays at the centre. */
static void adopt_lens(colmap_view *view, const siftcu_shot *shot)
{
    const siftcu_lens *lens = &shot->lens;
    view->lens.fy = lens->fy * zoom_at(shot, view->frame);
    view->lens.fx = view->lens.fy / view->camera.pixel_aspect;
    view->lens.projection = lens->projection;
    const bool is_sound = fabs(lens->distortion[0]) < MAX_TERM && fabs(lens->distortion[1]) < MAX_TERM;
    for (int i = 0; i < SIFTCU_DISTORTION_TERMS; i++)
        view->lens.distortion[i] = is_sound ? lens->distortion[i] : 0;
    const double corner = hypot(lens->cx / lens->fx, lens->cy / lens->fy);
    if (fabs(lens->distortion[1]) * pow(corner, 5) * lens->fy < MIN_K2_SHIFT)
        view->lens.distortion[1] = 0;
}

static bool tells_of(const siftcu_shot *shot, const colmap_view *view)
{
    return shot->kind == SIFTCU_SHOT_MOVING && (shot->lens_source == SIFTCU_LENS_MEASURED || shot->zooms) &&
           shot->lens.picture.width == view->camera.width && shot->lens.picture.height == view->camera.height;
}

static bool needs_own_lens(const siftcu_shot *shot, const siftcu_shot *longest)
{
    return shot->zooms || longest->zooms || fabs(log(shot->lens.fy / longest->lens.fy)) > log(CAMERAS_MIN_ZOOM);
}

/* The longest shot that tells of its lens, unless the view's own was clearly taken with another. */
static const siftcu_shot *choose_shot(const siftcu_solver *solver, int shots, const colmap_view *view)
{
    const siftcu_shot *longest = NULL, *chosen = NULL;
    for (int i = 0; i < shots; i++) {
        const siftcu_shot *shot = siftcu_solver_shot(solver, i);
        if (!tells_of(shot, view))
            continue;
        longest = longest ? longest : shot;
        if (shot->frames[0].frame <= view->frame && view->frame <= shot->frames[shot->frame_count - 1].frame)
            chosen = needs_own_lens(shot, longest) ? shot : longest;
    }
    return chosen ? chosen : longest;
}

static bool keep_solving(void *bar, double done)
{
    progress_show_share(bar, done);
    return !interrupt_signal();
}

bool shots_describe_views(const shot_finder *finder)
{
    siftcu_solver *solver = finder->solver;
    view_list *list = finder->list;
    int shots = 0;
    siftcu_error err;
    progress bar = progress_start_pass("solving ", 0);
    const siftcu_status status = siftcu_solver_solve(solver, keep_solving, &bar, &shots, &err);
    report_clear_status();
    if (interrupt_signal())
        return true;
    if (status != SIFTCU_OK)
        return report_error("%s", err.message);
    list->lacks_parallax = shots > 0 && finder->frames <= MAX_FRAMES;
    for (int i = 0; i < shots; i++)
        list->lacks_parallax &= siftcu_solver_shot(solver, i)->kind != SIFTCU_SHOT_MOVING;
    for (colmap_view *view = list->views; view < list->views + list->count; view++) {
        const siftcu_shot *shot = view->camera.focal > 0 ? NULL : choose_shot(solver, shots, view);
        if (shot)
            adopt_lens(view, shot);
    }
    return true;
}
