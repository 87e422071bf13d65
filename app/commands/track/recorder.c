#include "app/commands/track/recorder.h"

#include "app/cli/report.h"

#include <math.h>

/* 4:2:0 needs even sides. */
static int even(double side)
{
    return 2 * (int)ceil(side / 2);
}

static bool encode_slot(void *owner, int index)
{
    recorder *rec = owner;
    const recorder_slot *slot = &rec->slots[index];
    siftcu_error err;
    if (video_encoder_add(rec->encoder, slot->picture.pixels, rec->reader.stride, slot->time, &err))
        return true;
    rec->failed_to_write = !output_excuse_failure(rec->out, &err);
    return false;
}

static bool fail_to_draw(recorder *rec, const siftcu_error *err)
{
    rec->failed_to_draw = true;
    return report_error("cannot write %s: %s", rec->out->name, err->message);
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
    siftcu_error err;
    rec->started = true;
    if (!offscreen_renderer_open(&rec->offscreen, pipeline_context(rec->pipe), view, params.width, params.height,
                                 &err) ||
        !readback_init(&rec->reader, &rec->offscreen.shot, &err))
        return fail_to_draw(rec, &err);
    if (!video_encoder_open(&rec->encoder, &params, &err)) {
        rec->failed_to_write = !output_excuse_failure(rec->out, &err);
        return false;
    }
    rec->queue = write_queue_start(RECORDER_SLOTS, encode_slot, rec);
    rec->failed_to_write = !rec->queue;
    return rec->queue;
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

static bool submit_arriving(recorder *rec, siftcu_error *err)
{
    if (!rec->arriving)
        return true;
    if (!readback_finish(&rec->reader, &rec->arriving->picture, err))
        return false;
    write_queue_submit(rec->queue);
    return true;
}

/* A picture is submitted only once the next has been queued, by when OpenGL has had time to deliver it. */
static bool record(recorder *rec, const pipeline_step *step, const render_pose *pose, const siftcu_mesh *warp)
{
    int index;
    if (!write_queue_reserve(rec->queue, &index))
        return false;
    recorder_slot *vacant = &rec->slots[index];
    vacant->time = step->frame->time;
    renderer *painter = rec->offscreen.painter;
    siftcu_error err;
    if (!load(painter, step, pose, warp, &err) || !snapshot_draw(&rec->offscreen.shot, painter, &(hud){0}, &err) ||
        !readback_start(&rec->reader, &vacant->picture, &err) || !submit_arriving(rec, &err))
        return fail_to_draw(rec, &err);
    rec->arriving = vacant;
    return true;
}

bool recorder_add(recorder *rec, const pipeline_step *step, const render_pose *pose)
{
    if (!rec->out)
        return true;
    if (!rec->started && !start(rec, step->frame))
        return false;
    const siftcu_mesh *warp = NULL;
    rec->failed_to_draw =
        rec->out->opts->view == VIEW_STEADY && !steady_preview_find(&rec->steady, rec->pipe, step, &warp);
    return !rec->failed_to_draw && record(rec, step, pose, warp);
}

static bool complete(recorder *rec)
{
    siftcu_error err;
    if (!rec->failed_to_draw && !submit_arriving(rec, &err))
        fail_to_draw(rec, &err);
    write_queue_stop(rec->queue);
    if (rec->failed_to_draw || rec->failed_to_write)
        return false;
    return rec->out->error || video_encoder_finish(rec->encoder, &err) || output_excuse_failure(rec->out, &err);
}

bool recorder_close(recorder *rec)
{
    if (!rec->started)
        return true;
    const bool completed = complete(rec);
    video_encoder_free(rec->encoder);
    steady_preview_close(&rec->steady);
    if (rec->offscreen.painter) {
        for (int i = 0; i < RECORDER_SLOTS; i++)
            readback_buffer_free(&rec->slots[i].picture);
        readback_uninit(&rec->reader);
    }
    offscreen_renderer_close(&rec->offscreen);
    return completed;
}
