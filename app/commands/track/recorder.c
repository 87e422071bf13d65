#include "app/commands/track/recorder.h"

#include <math.h>

/* 4:2:0 needs even sides. */
static int even(double side)
{
    return 2 * (int)ceil(side / 2);
}

static bool start(recorder *rec, const video_frame *first)
{
    const render_view view = rec->out->opts->view;
    const vec2 size = drawing_size_of(first);
    const video_encoder_params params = {
        .file = rec->out->file,
        .name = rec->out->name,
        .width = even(view_is_side_by_side(view) ? 2 * size.x : size.x),
        .height = even(size.y),
        .frame_duration = first->duration,
    };
    rec->started = true;
    return offscreen_renderer_open(&rec->offscreen, pipeline_context(rec->pipe), view, params.width, params.height,
                                   &rec->err) &&
           video_encoder_open(&rec->encoder, &params, &rec->err);
}

static bool load(renderer *painter, const pipeline_step *step, const render_pose *pose, const siftcu_mesh *warp,
                 siftcu_error *err)
{
    if (!drawing_load(painter, step, err) ||
        (view_needs_poses(renderer_view(painter)) && !renderer_load_pose(painter, pose, err)))
        return false;
    renderer_load_warp(painter, warp);
    drawing_place_markers(painter, true);
    return true;
}

static bool record(recorder *rec, const pipeline_step *step, const render_pose *pose, const siftcu_mesh *warp)
{
    const snapshot *shot = &rec->offscreen.shot;
    const int row = 3 * shot->width;
    const uint8_t *top = shot->pixels + (size_t)row * (shot->height - 1);
    return load(rec->offscreen.painter, step, pose, warp, &rec->err) &&
           snapshot_take(shot, rec->offscreen.painter, &(hud){0}, &rec->err) &&
           video_encoder_add(rec->encoder, top, -row, step->frame->time, &rec->err);
}

static bool check(recorder *rec, bool succeeded)
{
    rec->failed = !succeeded && !output_excuse_failure(rec->out, &rec->err);
    return succeeded;
}

bool recorder_add(recorder *rec, const pipeline_step *step, const render_pose *pose)
{
    if (!rec->out)
        return true;
    if (!rec->started && !check(rec, start(rec, step->frame)))
        return false;
    const siftcu_mesh *warp = NULL;
    rec->failed = rec->out->opts->view == VIEW_STEADY && !steady_preview_find(&rec->steady, rec->pipe, step, &warp);
    return !rec->failed && check(rec, record(rec, step, pose, warp));
}

bool recorder_close(recorder *rec)
{
    if (!rec->started)
        return true;
    if (!rec->failed && !rec->out->error)
        check(rec, video_encoder_finish(rec->encoder, &rec->err));
    video_encoder_free(rec->encoder);
    steady_preview_close(&rec->steady);
    offscreen_renderer_close(&rec->offscreen);
    return !rec->failed;
}
