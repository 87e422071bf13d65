/* siftcu play: shows each tracked frame when it is due, and obeys the keys in between. */
#include "app/clock.h"
#include "app/commands.h"
#include "app/interrupt.h"
#include "app/output.h"
#include "app/play/pacer.h"
#include "app/play/viewer.h"
#include "app/report.h"
#include "render/window.h"

#include <math.h>

#define LONGEST_SLEEP 0.25 /* seconds; a signal does not wake a window that waits for events */

typedef struct player {
    const options *opts;
    pipeline *pipe;
    viewer *view; /* NULL until the first frame, and with no display */
    pacer pace;
    bool paused, quit, failed;
    double paused_since;
} player;

static bool toggle_pause(player *play)
{
    play->paused = !play->paused;
    if (play->paused)
        play->paused_since = clock_seconds();
    else
        play->pace.due += clock_seconds() - play->paused_since;
    return viewer_set_paused(play->view, play->paused);
}

/* Obeys the user until `delay` seconds after the latest frame is due. Gives false if playback is to stop. */
static bool wait_until_due(player *play, double delay)
{
    bool stale = false; /* a drag brings many requests to redraw, which one redraw answers */
    while (!play->quit && !play->failed && !interrupt_signal()) {
        const double left = play->paused ? INFINITY : play->pace.due + delay - clock_seconds();
        switch (window_wait(stale ? 0 : fmin(left, LONGEST_SLEEP))) {
        case WINDOW_NOTHING:
            if (left <= 0)
                return true;
            play->failed = stale && !viewer_redraw(play->view);
            stale = false;
            break;
        case WINDOW_REDRAW:
            stale = true;
            break;
        case WINDOW_PAUSE:
            play->failed = !toggle_pause(play);
            break;
        case WINDOW_SCREENSHOT:
            viewer_save_screenshot(play->view);
            break;
        case WINDOW_QUIT:
            play->quit = true;
            break;
        }
    }
    return false;
}

static bool open_on_first_frame(player *play, const pipeline_step *step)
{
    const siftcu_context_info *backend = siftcu_context_describe(pipeline_context(play->pipe));
    play->view = viewer_open(play->opts->inputs[0], backend, step->frame);
    if (!play->view || !viewer_load(play->view, step) || !viewer_show(play->view))
        return false;
    pacer_schedule(&play->pace, step->frame, 0, clock_seconds());
    return true;
}

static void play_in_window(player *play)
{
    pipeline_step step;
    if (!pipeline_next(play->pipe, &step))
        return;
    play->failed = !open_on_first_frame(play, &step);

    bool drawn = true;
    for (double asked = clock_seconds(); !play->failed && pipeline_next(play->pipe, &step); asked = clock_seconds()) {
        const double now = clock_seconds();
        pacer_schedule(&play->pace, step.frame, now - asked, now);
        if (!wait_until_due(play, 0))
            return;
        /* A dropped frame is loaded too: it may prove to be the last, which must be shown. */
        drawn = pacer_admit(&play->pace, clock_seconds());
        play->failed = !viewer_load(play->view, &step) || (drawn && !viewer_show(play->view));
    }
    play->failed = play->failed || (!drawn && !viewer_show(play->view));
    wait_until_due(play, play->pace.duration);
}

static void play_unseen(const player *play)
{
    pipeline_step step;
    if (pipeline_next(play->pipe, &step))
        report_note("there is no display, so this runs without a window");
    while (pipeline_next(play->pipe, &step))
        ;
}

/* Writes the last frame shown to `screenshot`, if that is open. Returns the exit status. */
static int play_input(const options *opts, display_kind display, FILE *screenshot)
{
    const bool draws = display != DISPLAY_NONE;
    const pipeline_params params = {.display = draws, .results = SIFTCU_MEMORY_DEVICE, .time_stages = draws};
    player play = {.opts = opts, .pipe = pipeline_open(opts, &params)};
    if (!play.pipe)
        return STATUS_FAILED;
    if (draws)
        play_in_window(&play);
    else
        play_unseen(&play);

    if (screenshot && play.view && !play.failed)
        play.failed = !viewer_write_png(play.view, screenshot, opts->output);
    if (!play.failed)
        pipeline_print_summary(play.pipe);
    if (!play.failed && play.view)
        viewer_print_summary(play.view);
    viewer_close(play.view);
    const int status = pipeline_close(play.pipe);
    return play.failed ? STATUS_FAILED : status;
}

static int play_for_screenshot(const options *opts, display_kind display)
{
    output screenshot;
    if (display == DISPLAY_NONE) {
        report_error("cannot write %s: SDL can draw neither on a display nor offscreen", opts->output);
        return STATUS_FAILED;
    }
    if (!output_open(&screenshot, opts, opts->output))
        return STATUS_FAILED;
    const int status = play_input(opts, display, screenshot.file);
    if (ftell(screenshot.file) != 0)
        return output_close(&screenshot, status);
    output_close(&screenshot, STATUS_FAILED); /* it ended before the first frame, so there is nothing to keep */
    return status;
}

int command_play(const options *opts)
{
    const display_kind display = display_connect(opts->output != NULL);
    options chosen = *opts;
    chosen.loop |= opts->no_command && display == DISPLAY_VISIBLE;
    const int status = opts->output ? play_for_screenshot(&chosen, display) : play_input(&chosen, display, NULL);
    display_disconnect();
    return status;
}
