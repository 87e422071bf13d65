#include "app/commands/play/player.h"

#include "app/cli/interrupt.h"
#include "app/cli/printable.h"
#include "app/cli/report.h"
#include "app/commands/play/following.h"
#include "app/commands/play/loading.h"
#include "app/pipeline/path_params.h"
#include "video/clock.h"

#include <math.h>

#define POLL_SECONDS 0.02 /* the longest that a slow source keeps the window from its events */
#define END_MARGIN 1.5    /* frames: a seek to the end lands within the last frame, however times are rounded */

static const video_info *describe(const player *play)
{
    return pipeline_describe_input(play->input->pipe);
}

/* Makes way for a frame that is to be shown as soon as it comes. */
static void await_new_frame(player *play)
{
    play->step_state = STEP_NONE;
    play->show_at_once = true;
    play->ended = false;
}

static void go_to(player *play, video_position position)
{
    if (!describe(play)->seekable) {
        viewer_say(&play->view, "This input cannot seek");
        return;
    }
    await_new_frame(play);
    if (!pipeline_seek(play->input->pipe, position))
        play->quit = true;
}

static void reach_end(player *play)
{
    play->view.progress.time = play->loaded_time; /* a seek may have gone past the last frame */
    play->view.stale = true;
    if (play->skipped)
        viewer_show(&play->view);
    play->ended = true;
    play->show_at_once = play->skipped = false;
}

static void fetch(player *play)
{
    const double asked = clock_seconds();
    const bool fetched = pipeline_next(play->input->pipe, &play->step);
    const double now = clock_seconds();
    play->step_state = fetched ? STEP_WAITING : STEP_NONE;
    if (fetched)
        pacer_schedule(&play->pace, play->step.frame, play->speed, play->work + now - asked, now);
    else
        reach_end(play);
    play->work = 0;
}

static void fetch_if_ready(player *play)
{
    const double asked = clock_seconds();
    const bool ready = pipeline_poll(play->input->pipe, POLL_SECONDS);
    play->work += clock_seconds() - asked;
    if (ready)
        fetch(play);
}

/* A live source sets its own pace. */
static bool ignores_time(const player *play)
{
    return play->show_at_once || describe(play)->live;
}

/* A frame that is not drawn is loaded all the same: trails pass through it, and it may prove to be the last. */
static void present(player *play)
{
    const double now = clock_seconds();
    if (ignores_time(play))
        play->pace.due = now;
    play->skipped = !pacer_admit(&play->pace, now);
    play->step_state = STEP_LOADED;
    play->loaded_index = play->step.frame->index;
    play->loaded_time = play->step.frame->time;
    play->show_at_once = false;
    play->view.progress.duration = describe(play)->duration;
    play->view.stats.dropped_by_source = video_source_count_dropped(pipeline_source(play->input->pipe));
    load_step(play);
    if (!play->skipped)
        viewer_show(&play->view);
}

/* Fetches the input's first frame. A bad --camera is refused now, and not when a view first needs it. */
static bool start_input(player *play)
{
    siftcu_path_params params;
    siftcu_lens lens;
    fetch(play);
    if (play->step_state != STEP_WAITING)
        return false;
    play->view.failed |= !path_params_choose(&params, &lens, &play->input->opts, play->step.frame);
    return !play->view.failed && editor_open(&play->input->edit, play->input->pipe, play->step.frame);
}

bool player_open(player *play, const options *opts, bool is_unattended)
{
    *play = (player){.input = player_input_open(opts, opts->inputs[0]), .speed = 1, .show_at_once = true};
    play->is_unattended = is_unattended;
    if (!play->input || !start_input(play) ||
        !viewer_open(&play->view, siftcu_context_describe(pipeline_context(play->input->pipe)), play->step.frame,
                     opts->view))
        return false;
    viewer_name_input(&play->view, play->input->path);
    present(play);
    return !player_is_done(play);
}

int player_close(player *play)
{
    viewer_close(&play->view);
    const int status = player_input_close(play->input);
    return play->view.failed ? STATUS_FAILED : status;
}

static bool is_running(const player *play)
{
    return play->show_at_once || (!play->paused && !play->held);
}

static double time_left(const player *play)
{
    if (!is_running(play))
        return INFINITY;
    if (play->ended)
        return play->pace.due + play->pace.duration - clock_seconds();
    return play->step_state == STEP_WAITING && !ignores_time(play) ? play->pace.due - clock_seconds() : 0;
}

/* The window stays for someone who is working in it. */
static void pass_end(player *play)
{
    const editor *edit = &play->input->edit;
    if (play->rewinds_at_end) {
        go_to(play, (video_position){0});
    } else if (edit->edited && edit->list.count > 0) {
        player_set_paused(play, true);
        viewer_say(&play->view, "The end: w saves, q quits");
    } else {
        play->quit = true;
    }
}

/* Playing waits for the chosen points. A step or a seek waits only for a moment, and their marks come later. */
static void present_if_followed(player *play)
{
    if (following_work_towards(play, only_frame(play->step.frame->index)) || play->show_at_once)
        present(play);
}

double player_advance(player *play)
{
    if (following_work(play))
        return 0;
    if (time_left(play) > 0)
        return time_left(play);
    if (play->ended)
        pass_end(play);
    else if (play->step_state == STEP_WAITING)
        present_if_followed(play);
    else
        fetch_if_ready(play);
    return play->quit ? 0 : time_left(play);
}

bool player_will_draw(const player *play)
{
    return play->step_state == STEP_WAITING && time_left(play) <= 0 && !play->view.is_following;
}

bool player_is_done(const player *play)
{
    return play->quit || play->view.failed || play->input->edit.work.failed || interrupt_signal();
}

const pipeline_step *player_current_step(player *play)
{
    if (play->ended && describe(play)->seekable)
        go_to(play, (video_position){.index = play->loaded_index});
    if (play->show_at_once && play->step_state != STEP_WAITING)
        fetch(play);
    if (play->step_state == STEP_WAITING) {
        play->show_at_once = true;
        present(play);
    }
    return play->step_state == STEP_LOADED ? &play->step : NULL;
}

/* After a stop, time runs on from the frame on the screen. */
static void restart_clock(player *play)
{
    play->pace.due = clock_seconds() + (play->step_state == STEP_WAITING ? play->pace.duration : 0);
    play->view.stats.last_shown = 0;
    play->view.stale = true;
}

/* Where no frame can be read again, the one on the screen must be the one that is held, or nothing could be chosen. */
static void keep_picture(player *play, bool stops)
{
    if (stops && !describe(play)->seekable && play->step_state == STEP_WAITING)
        player_current_step(play);
}

void player_set_paused(player *play, bool paused)
{
    keep_picture(play, paused);
    play->paused = play->view.progress.paused = paused;
    if (!paused && play->saving == SAVE_AND_QUIT)
        play->saving = SAVE_WANTED;
    restart_clock(play);
}

void player_hold_still(player *play)
{
    player_set_paused(play, describe(play)->still);
}

void player_set_held(player *play, bool held)
{
    keep_picture(play, held);
    play->held = held;
    restart_clock(play);
}

void player_step(player *play, bool forwards)
{
    if (play->show_at_once) /* keys may come faster than frames */
        player_current_step(play);
    player_set_paused(play, true);
    if (forwards)
        play->show_at_once = !play->ended;
    else if (play->loaded_index > 0)
        go_to(play, (video_position){.index = play->loaded_index - 1});
}

void player_seek(player *play, double time)
{
    const video_options *chosen = &play->input->opts.video;
    const double duration = describe(play)->duration, frame = play->pace.duration * play->speed;
    const double end =
        fmin(duration > 0 ? duration : INFINITY, chosen->duration > 0 ? chosen->start + chosen->duration : INFINITY);
    const video_position position = {.time = fmax(fmin(time, end - END_MARGIN * frame), chosen->start)};
    go_to(play, position);
    if (describe(play)->seekable)
        play->view.progress.time = position.time; /* so that seeks in quick succession add up */
    viewer_wake(&play->view);
}

void player_set_speed(player *play, double speed)
{
    const double now = clock_seconds(), stretch = play->speed / speed;
    play->pace.due = now + stretch * (play->pace.due - now);
    play->pace.duration *= stretch;
    play->speed = speed;
}

void player_set_loop(player *play, bool loop)
{
    play->input->opts.loop = loop;
    play->rewinds_at_end = loop && describe(play)->seekable; /* in case the decoder is past the end already */
    video_source_set_loop(pipeline_source(play->input->pipe), loop);
}

/* The frame on the screen comes again, from a new tracker. */
static void track_afresh(player *play, siftcu_extractor_params extraction)
{
    player_current_step(play);
    if (!pipeline_set_extraction(play->input->pipe, &extraction))
        play->quit = true;
    poser_expect_new_tracks(&play->input->poses);
    await_new_frame(play);
}

void player_set_budget(player *play, int max_features)
{
    siftcu_extractor_params extraction = *pipeline_extraction(play->input->pipe);
    play->input->opts.extraction.max_features = extraction.max_features = max_features;
    track_afresh(play, extraction);
}

void player_start_posing(player *play)
{
    player_input *input = play->input;
    if (input->is_posed)
        return;
    pipeline_describe_points(input->pipe);
    track_afresh(play, *pipeline_extraction(input->pipe));
    input->is_posed = true;
}

void player_switch_to(player *play, const char *path)
{
    /* What picks out a part of the first input would not suit another. */
    options opts = play->input->opts;
    opts.mask = opts.points = opts.camera = NULL;
    opts.focal = 0;
    opts.view = renderer_view(play->view.painter);
    opts.surfaces = choices_targets(&play->input->edit.set.surfaces);
    opts.frames = 0;
    opts.video = (video_options){.decoder = opts.video.decoder};
    player_input *input = player_input_open(&opts, path);
    if (!input) {
        viewer_say(&play->view, "Cannot play %s", printable_base_name(path));
        return;
    }
    renderer_forget_world(play->view.painter);
    player_input_close(play->input);
    play->input = input;
    play->rewinds_at_end = false;
    play->pace.scheduled = 0;
    renderer_unpin(play->view.painter);
    layout_reset(renderer_layout(play->view.painter));
    viewer_name_input(&play->view, path);
    play->saving = SAVE_NONE;
    play->awaited.exists = false;
    await_new_frame(play);
    if (start_input(play))
        present(play);
    else
        play->quit = true;
    player_hold_still(play);
}
