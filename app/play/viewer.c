#include "app/play/viewer.h"

#include "app/clock.h"
#include "app/report.h"
#include "render/snapshot.h"
#include "render/window.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define METER_SECONDS 0.5

/* A mean that changes seldom enough to be read. */
typedef struct meter {
    double mean;
    double sum, since;
    int count;
    bool settled;
} meter;

struct viewer {
    window *win;
    renderer *painter;
    const siftcu_context_info *backend;
    siftcu_error err;

    int features, matches;
    meter work_ms, interval;
    double last_shown; /* 0 before the first frame, and after a pause */
    int64_t loaded, shown;
    bool paused;
};

static void meter_add(meter *m, double value, double now)
{
    if (m->count++ == 0)
        m->since = now;
    m->sum += value;
    const double mean = m->sum / m->count;
    if (now - m->since >= METER_SECONDS)
        *m = (meter){.mean = mean, .settled = true};
    else if (!m->settled)
        m->mean = mean;
}

static bool check(const viewer *view, bool succeeded)
{
    return succeeded || report_error("%s", view->err.message);
}

viewer *viewer_open(const char *input, const siftcu_context_info *backend, const video_frame *first)
{
    viewer *view = calloc(1, sizeof *view);
    if (!view) {
        report_error("out of memory");
        return NULL;
    }
    char title[FILENAME_MAX];
    snprintf(title, sizeof title, "%s - siftcu", basename(input));
    view->backend = backend;
    view->win = window_open(title, first->width * first->pixel_aspect, first->height, &view->err);
    if (view->win)
        view->painter = renderer_create(backend->device, &view->err);
    if (check(view, view->painter))
        return view;
    viewer_close(view);
    return NULL;
}

void viewer_close(viewer *view)
{
    if (!view)
        return;
    renderer_destroy(view->painter);
    window_close(view->win);
    free(view);
}

static render_frame to_render_frame(const pipeline_step *step)
{
    static const struct {
        float red, blue;
    } weights[] = {
        [VIDEO_MATRIX_BT601] = {0.299f, 0.114f},
        [VIDEO_MATRIX_BT709] = {0.2126f, 0.0722f},
        [VIDEO_MATRIX_BT2020] = {0.2627f, 0.0593f},
    };
    const video_frame *frame = step->frame;
    render_frame out = {
        .coding.chroma_shift_x = frame->chroma_shift_x,
        .coding.chroma_shift_y = frame->chroma_shift_y,
        .coding.red_weight = weights[frame->matrix].red,
        .coding.blue_weight = weights[frame->matrix].blue,
        .coding.full_range = frame->full_range,
        .coding.pixel_aspect = frame->pixel_aspect,
        .points = step->tracked->points,
        .point_count = step->tracked->count,
        .stream = frame->stream,
    };
    for (int i = 0; i < RENDER_PLANES; i++) {
        const video_plane *plane = &frame->planes[i];
        out.planes[i] = (render_plane){plane->pixels, plane->width, plane->height, plane->stride};
    }
    return out;
}

bool viewer_load(viewer *view, const pipeline_step *step)
{
    double work_ms = 0;
    for (int stage = 0; stage < SIFTCU_STAGE_COUNT; stage++)
        work_ms += step->tracked->stage_ms[stage];
    meter_add(&view->work_ms, work_ms, clock_seconds());
    view->features = step->tracked->count;
    view->matches = step->tracked->matched;
    view->loaded++;

    const render_frame frame = to_render_frame(step);
    return check(view, renderer_load(view->painter, &frame, &view->err));
}

static readout figures_of(const viewer *view)
{
    const bool on_cuda = view->backend->backend == SIFTCU_BACKEND_CUDA;
    readout table = {0};
    if (view->paused || view->interval.mean == 0)
        readout_add(&table, "fps", "%s", view->paused ? "paused" : "-");
    else
        readout_add(&table, "fps", "%.1f", 1 / view->interval.mean);
    readout_add(&table, "features", "%d", view->features);
    readout_add(&table, "matches", "%d", view->matches);
    readout_add(&table, on_cuda ? "GPU time" : "CPU time", "%.*f ms", on_cuda ? 2 : 1, view->work_ms.mean);
    readout_add(&table, "back end", "%s", on_cuda ? "CUDA" : "CPU");
    readout_add(&table, "interop", "%s", renderer_reason_for_upload(view->painter) ? "off" : "on");
    return table;
}

bool viewer_redraw(viewer *view)
{
    const readout table = figures_of(view);
    if (!check(view, renderer_draw(view->painter, window_target(view->win), &table, &view->err)))
        return false;
    window_present(view->win);
    return true;
}

bool viewer_show(viewer *view)
{
    const double now = clock_seconds();
    if (view->last_shown > 0)
        meter_add(&view->interval, now - view->last_shown, now);
    view->last_shown = now;
    view->shown++;
    return viewer_redraw(view);
}

bool viewer_set_paused(viewer *view, bool paused)
{
    view->paused = paused;
    view->last_shown = 0;
    return viewer_redraw(view);
}

bool viewer_write_png(viewer *view, FILE *file, const char *name)
{
    const readout table = figures_of(view);
    return snapshot_write_png(view->painter, window_target(view->win), &table, file, &view->err) ||
           report_error("cannot write %s: %s", name, view->err.message);
}

void viewer_save_screenshot(viewer *view)
{
    char name[32];
    FILE *file;
    int number = 0;
    do {
        snprintf(name, sizeof name, "siftcu-%04d.png", ++number);
        file = fopen(name, "wx");
    } while (!file && errno == EEXIST);

    const bool written = file && viewer_write_png(view, file, name);
    if (!file || (fclose(file) != 0 && written))
        report_error("cannot write %s: %s", name, strerror(errno));
    else if (written)
        report_note("saved %s", name);
    else
        remove(name);
}

void viewer_print_summary(const viewer *view)
{
    const char *reason = renderer_reason_for_upload(view->painter);
    report_note("%" PRId64 " shown and %" PRId64 " dropped; frames reached OpenGL by %s%s", view->shown,
                view->loaded - view->shown, reason ? "upload, because " : "CUDA-GL interop", reason ? reason : "");
}
