/* siftcu play: shows each tracked frame when it is due, and handles events in between. */
#include "app/cli/report.h"
#include "app/commands/commands.h"
#include "app/commands/play/editing/saving.h"
#include "app/commands/play/following.h"
#include "app/commands/play/keys.h"
#include "app/commands/play/mouse.h"
#include "app/output/output.h"
#include "app/output/staging.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define LONGEST_SLEEP 0.25 /* seconds; a signal does not wake a window that waits for events */

static void handle_event(player *play, mouse *state, const event *happened)
{
    switch (happened->kind) {
    case EVENT_EXPOSE:
        play->view.stale = true;
        break;
    case EVENT_CLOSE:
        following_quit(play);
        break;
    case EVENT_KEY:
        if (!mouse_is_editing(state))
            keys_handle(play, happened);
        break;
    case EVENT_DROP:
        if (!mouse_is_editing(state))
            player_switch_to(play, happened->path);
        break;
    default:
        mouse_handle(state, play, happened);
    }
}

static player *running; /* for when the display goes */

static void run(player *play)
{
    mouse state = {0};
    running = play;
    while (!player_is_done(play)) {
        const double until_frame = player_advance(play);
        double sleep = player_will_draw(play) ? 0 : fmin(fmin(until_frame, viewer_refresh(&play->view)), LONGEST_SLEEP);
        for (event happened; !player_is_done(play) && event_wait(play->view.win, sleep, &happened); sleep = 0)
            handle_event(play, &state, &happened);
        mouse_settle(&state, play);
    }
}

/* Writes the last frame shown to `screenshot`, unless that is NULL. Returns the exit status. */
static int play_in_window(const options *opts, display_kind display, output *screenshot, bool holds_still)
{
    player play;
    if (player_open(&play, opts, display != DISPLAY_VISIBLE)) {
        if (holds_still)
            player_hold_still(&play);
        run(&play);
        viewer *view = &play.view;
        view->failed |= play.input->edit.work.failed;
        if (screenshot && !view->failed && !viewer_write_png(view, screenshot->file))
            view->failed = !output_excuse_failure(screenshot, &view->err);
        if (!view->failed) {
            pipeline_print_summary(play.input->pipe);
            viewer_print_summary(view);
        }
    }
    running = NULL;
    return player_close(&play);
}

static int play_headless(const options *opts)
{
    pipeline *pipe = pipeline_open(opts, &(pipeline_params){.results = SIFTCU_MEMORY_DEVICE});
    pipeline_step step;
    if (pipe && pipeline_next(pipe, &step)) {
        report_note("there is no display, so this runs without a window");
        while (pipeline_next(pipe, &step))
            ;
        pipeline_print_summary(pipe);
    }
    return pipeline_close(pipe);
}

static int play_for_screenshot(const options *opts, display_kind display)
{
    output screenshot;
    siftcu_error err;
    if (display == DISPLAY_NONE && !display_connect_offscreen(&err)) {
        report_error("cannot write %s: %s", opts->screenshot, err.message);
        return STATUS_FAILED;
    }
    if (!output_open(&screenshot, opts, opts->screenshot))
        return STATUS_FAILED;
    const int status = play_in_window(opts, display, &screenshot, false);
    if (ftell(screenshot.file) != 0)
        return output_close(&screenshot, status);
    output_close(&screenshot, STATUS_FAILED); /* it ended before the first frame, so there is nothing to keep */
    return status;
}

static bool uses_display;

/* Xlib calls exit() when its server goes or the window is destroyed. Other threads are still at work then, so the
 * libraries' own exit handlers must not run. */
static void end_without_display(void)
{
    if (!uses_display)
        return;
    report_error("the display or the window has gone");
    if (running)
        editor_rescue(&running->input->edit);
    staging_clear();
    _exit(STATUS_FAILED);
}

int command_play(const options *opts)
{
    uses_display = true;
    atexit(end_without_display);
    const display_kind display = display_connect();
    options chosen = *opts;
    chosen.loop |= opts->no_command && display == DISPLAY_VISIBLE;
    const bool holds_still = display == DISPLAY_VISIBLE && !opts->loop && !opts->frames && opts->video.duration == 0;
    int status;
    if (opts->screenshot)
        status = play_for_screenshot(&chosen, display);
    else if (display == DISPLAY_NONE)
        status = play_headless(&chosen);
    else
        status = play_in_window(&chosen, display, NULL, holds_still);
    /* The display stays connected until the process ends. SDL's wake-up message can reach the X server after the
     * window has closed, and disconnecting would make a fatal error of that. */
    uses_display = false;
    return status;
}
