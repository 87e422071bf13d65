#include "app/commands/play/viewer.h"

#include "app/cli/printable.h"
#include "app/cli/report.h"
#include "app/output/output.h"
#include "video/clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#define LINGER_SECONDS 1.5 /* of a message or the seek bar: long enough to read a line */
#define CHARS_A_SECOND 15  /* at which a longer one is read */
#define REDRAW_DELAY 0.05  /* seconds for which a change waits to be drawn with the next frame */

static bool check(viewer *view, bool succeeded)
{
    if (succeeded)
        return true;
    view->failed = true;
    return report_error("%s", view->err.message);
}

bool viewer_open(viewer *view, const siftcu_context_info *backend, const video_frame *first, render_view shown)
{
    view->on_cuda = backend->backend == SIFTCU_BACKEND_CUDA;
    vec2 size = drawing_size_of(first);
    if (shown == VIEW_STEADY)
        size.x *= 2;
    view->win = window_open(size, &view->err);
    if (view->win)
        view->painter = renderer_create(backend->device, shown, &view->err);
    return check(view, view->painter);
}

void viewer_close(viewer *view)
{
    renderer_destroy(view->painter);
    window_close(view->win);
}

void viewer_name_input(viewer *view, const char *input)
{
    char title[FILENAME_MAX + sizeof " - siftcu"];
    snprintf(title, sizeof title, "%s - siftcu", printable_base_name(input));
    printable_hide_secrets(title);
    printable_clean(title);
    window_set_title(view->win, title);
}

void viewer_load(viewer *view, const pipeline_step *step)
{
    meters_count_loaded(&view->stats, step->frame, step->tracked, clock_seconds());
    view->progress.time = step->frame->time;
    view->captured = step->frame->captured;
    check(view, drawing_load_tracks(view->painter, step, &view->err));
}

void viewer_load_chosen(viewer *view, const siftcu_tracked_frame *tracked)
{
    meters_count_chosen(&view->stats, tracked);
    check(view, renderer_load_chosen(view->painter, tracked, &view->err));
}

void viewer_load_pose(viewer *view, const render_pose *pose)
{
    check(view, renderer_load_pose(view->painter, pose, &view->err));
}

chosen_handle viewer_pick(viewer *view, vec2 place)
{
    if (view->help || !view_shows_marks(renderer_view(view->painter)))
        return (chosen_handle){.kind = HANDLE_NONE};
    const pane frame = renderer_pane(view->painter);
    return chosen_layer_pick(renderer_chosen(view->painter), &frame, view->progress.paused, place);
}

void viewer_load_levels(viewer *view, const pipeline_step *step)
{
    check(view, renderer_load_levels(view->painter, step->extractor, &view->err));
}

static readout readout_of(const viewer *view)
{
    const char *cuda = renderer_reason_for_upload(view->painter) ? "CUDA" : "CUDA, interop";
    readout table = meters_readout(&view->stats, view->progress.paused);
    if (view_needs_poses(renderer_view(view->painter)) && renderer_world(view->painter))
        meters_add_world(renderer_world(view->painter), &table);
    if (view->is_following)
        readout_add(&table, "following", "frame %" PRId64, view->following);
    if (view->shows_times)
        meters_add_times(&view->stats, view->on_cuda ? cuda : "CPU", &table);
    return table;
}

static bool draw(viewer *view)
{
    if (view->failed)
        return false;
    const double now = view->last_drawn = clock_seconds();
    const bool awake = view->progress.paused || now < view->awake_until;
    const readout table = readout_of(view);
    const hud display = {
        .figures = view->hides_readout ? NULL : &table,
        .progress = awake ? &view->progress : NULL,
        .message = now < view->message_until ? view->message : NULL,
        .help = view->help,
        .selection = view->selecting ? &view->selection : NULL,
        .pointer = awake && view->has_pointer && !view->selecting && !view->help ? &view->pointer : NULL,
        .shows_unseen = view->progress.paused,
    };
    view->stale = false;
    window_size_layout(view->win, renderer_layout(view->painter));
    return check(view, renderer_draw(view->painter, &display, &view->err));
}

void viewer_show(viewer *view)
{
    meters_count_shown(&view->stats, clock_seconds());
    if (!draw(view))
        return;
    if (view->captured > 0) {
        renderer_finish();
        meters_count_latency(&view->stats, view->captured, clock_seconds());
    }
    window_present(view->win);
}

static double next_redraw(const viewer *view)
{
    double when = view->stale ? view->last_drawn + (view->progress.paused ? 0 : REDRAW_DELAY) : INFINITY;
    if (view->message_until > view->last_drawn)
        when = fmin(when, view->message_until);
    return view->awake_until > view->last_drawn && !view->progress.paused ? fmin(when, view->awake_until) : when;
}

double viewer_refresh(viewer *view)
{
    if (clock_seconds() >= next_redraw(view) && draw(view))
        window_present(view->win);
    return next_redraw(view) - clock_seconds();
}

void viewer_say(viewer *view, const char *format, ...)
{
    char whole[2 * FILENAME_MAX]; /* part of a URL could not be told from a host */
    va_list values;
    va_start(values, format);
    vsnprintf(whole, sizeof whole, format, values);
    va_end(values);
    printable_hide_secrets(whole);
    snprintf(view->message, sizeof view->message, "%.*s", (int)sizeof view->message - 1, whole);
    printable_clean(view->message);
    view->message_until = clock_seconds() + fmax(LINGER_SECONDS, (double)strlen(view->message) / CHARS_A_SECOND);
    view->stale = true;
}

void viewer_hush(viewer *view)
{
    view->message_until = 0;
    view->stale = true;
}

void viewer_wake(viewer *view)
{
    view->awake_until = clock_seconds() + LINGER_SECONDS;
    view->stale = true;
}

bool viewer_write_png(viewer *view, FILE *file)
{
    const readout table = readout_of(view);
    const hud display = {.figures = view->hides_readout ? NULL : &table, .shows_unseen = view->progress.paused};
    snapshot shot;
    const bool written = snapshot_init(&shot, view->painter, &view->err) &&
                         snapshot_take(&shot, view->painter, &display, &view->err) &&
                         snapshot_write_png(&shot, file, &view->err);
    snapshot_uninit(&shot);
    return written;
}

static bool save_as(viewer *view, const options *opts, const char *name)
{
    output out;
    if (!output_create(&out, opts, name))
        return false;
    const bool written = viewer_write_png(view, out.file);
    if (!written)
        report_error("cannot write %s: %s", name, view->err.message);
    return output_keep(&out, written);
}

void viewer_save_screenshot(viewer *view, const options *opts)
{
    char name[32];
    int number = 0;
    do
        snprintf(name, sizeof name, "siftcu-%04d.png", ++number);
    while (lstat(name, &(struct stat){0}) == 0);
    if (save_as(view, opts, name))
        viewer_say(view, "Saved %s", name);
    else
        viewer_say(view, "Cannot write %s", name);
}

void viewer_print_summary(const viewer *view)
{
    const char *reason = renderer_reason_for_upload(view->painter);
    report_note("%" PRId64 " shown and %" PRId64 " dropped; frames reached OpenGL by %s%s", view->stats.shown,
                meters_dropped(&view->stats), reason ? "upload, because " : "CUDA-GL interop", reason ? reason : "");
    if (view->stats.latency.mean > 0)
        report_note("%.1f ms from capture to overlay", 1000 * view->stats.latency.mean);
}
