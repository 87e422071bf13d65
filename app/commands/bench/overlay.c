#include "app/commands/bench/overlay.h"

#include "app/cli/report.h"
#include "app/commands/bench/quantile.h"
#include "app/pipeline/drawing.h"
#include "video/clock.h"

#define WARM_UP_FRAMES 5 /* which compile the shaders and allocate */
#define MAX_SAMPLES 200
#define SAMPLING_SECONDS 2

typedef struct overlay_rig {
    pipeline *pipe;
    offscreen_renderer offscreen;
    siftcu_error err;
} overlay_rig;

static bool draw(overlay_rig *rig, const pipeline_step *step)
{
    const bool drawn = drawing_load(rig->offscreen.painter, step, &rig->err) &&
                       snapshot_draw(&rig->offscreen.shot, rig->offscreen.painter, &(hud){0}, &rig->err);
    renderer_finish();
    return drawn;
}

static bool take_samples(overlay_rig *rig, bench_figures *figures)
{
    pipeline_step step;
    for (int i = 0; i < WARM_UP_FRAMES && pipeline_next(rig->pipe, &step); i++)
        if (!draw(rig, &step))
            return false;
    double ms[MAX_SAMPLES];
    int count = 0;
    const double deadline = clock_seconds() + SAMPLING_SECONDS;
    while (count < MAX_SAMPLES && clock_seconds() < deadline && pipeline_next(rig->pipe, &step)) {
        if (!draw(rig, &step))
            return false;
        ms[count++] = 1000 * (clock_seconds() - step.frame->captured);
    }
    figures->capture_to_overlay_ms = bench_quantile(ms, count, 0.5);
    figures->capture_to_overlay_p99_ms = bench_quantile(ms, count, 0.99);
    return true;
}

int bench_time_overlay(const options *opts, bench_figures *figures)
{
    if (!figures->live)
        return STATUS_DONE;
    options endless = *opts;
    endless.frames = 0;
    overlay_rig rig = {
        .pipe = pipeline_open(&endless,
                              &(pipeline_params){.display = true, .watched = true, .results = SIFTCU_MEMORY_DEVICE})};
    if (!rig.pipe)
        return STATUS_FAILED;
    const bool timed = offscreen_renderer_open(&rig.offscreen, pipeline_context(rig.pipe), opts->view, figures->width,
                                               figures->height, &rig.err) &&
                       take_samples(&rig, figures);
    if (!timed)
        report_error("cannot time the overlay: %s", rig.err.message);
    offscreen_renderer_close(&rig.offscreen);
    const int status = pipeline_close(rig.pipe);
    return timed ? status : STATUS_FAILED;
}
