/* Times the viewer's work on a frame: drawing-speed WIDTH HEIGHT POINTS
 *
 * The frame is noise and the points circle, each with a full trail. A frame is taken from the back end's memory and
 * drawn with the readout, offscreen and at its own size, and the clock stops when OpenGL has finished. It is then
 * drawn again, to time the drawing alone. Last, the points are given as chosen ones. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "app/commands/bench/quantile.h"
#include "render/snapshot.h"
#include "render/window/window.h"
#include "video/clock.h"

enum { WARM_UP = TRAIL_KNOTS, TIMED = 60 };

typedef struct rig {
    siftcu_context *context;
    renderer *painter;
    snapshot target;
    render_frame frame;
    siftcu_track_point *points;  /* the host's copy */
    siftcu_chosen_point *chosen; /* the same again */
    siftcu_error err;
} rig;

static bool make_frame(rig *r, int width, int height, int count)
{
    const size_t bytes = (size_t)width * height;
    uint8_t *noise = malloc(bytes);
    void *pixels = NULL, *points = NULL;
    for (size_t i = 0; noise && i < bytes; i++)
        noise[i] = (uint8_t)(i * 2654435769u >> 24);
    r->points = calloc(count, sizeof *r->points);
    r->chosen = calloc(count, sizeof *r->chosen);
    const bool made =
        noise && r->points && r->chosen &&
        siftcu_alloc(r->context, SIFTCU_MEMORY_DEVICE, bytes, &pixels, &r->err) == SIFTCU_OK &&
        siftcu_alloc(r->context, SIFTCU_MEMORY_DEVICE, count * sizeof *r->points, &points, &r->err) == SIFTCU_OK &&
        siftcu_copy(r->context, pixels, noise, bytes, &r->err) == SIFTCU_OK;
    free(noise);
    const render_plane chroma = {pixels, (width + 1) / 2, (height + 1) / 2, width};
    r->frame = (render_frame){
        .planes = {{pixels, width, height, width}, chroma, chroma},
        .coding = {1, 1, 0.2126f, 0.0722f, .pixel_aspect = 1},
        .tracked =
            {.count = count, .points = points, .status = SIFTCU_MOTION_OK, .frames_back = 1, .chosen = r->chosen},
    };
    return made;
}

static bool move_points(rig *r, int step)
{
    const render_plane *luma = &r->frame.planes[RENDER_LUMA];
    const int count = r->frame.tracked.count;
    for (int i = 0; i < count; i++) {
        const siftcu_keypoint before = r->points[i].keypoint;
        const double x = fmod(0.618034 * i, 1) * luma->width, y = (i + 0.5) / count * luma->height;
        const siftcu_keypoint now = {x + 40 * cos(0.1 * step), y + 40 * sin(0.1 * step), 2 + i % 5, i, 1};
        r->points[i] = (siftcu_track_point){i, now, step, i, before.x, before.y, 1};
        r->chosen[i] = (siftcu_chosen_point){.id = i, .keypoint = now};
    }
    return siftcu_copy(r->context, (void *)r->frame.tracked.points, r->points, count * sizeof *r->points, &r->err) ==
           SIFTCU_OK;
}

static double median(double ms[TIMED])
{
    qsort(ms, TIMED, sizeof *ms, bench_compare_doubles);
    return ms[TIMED / 2];
}

static readout full_readout(void)
{
    readout figures = {.shows_stages = true, .stage_ms = {SIFTCU_STAGE_COUNT}};
    for (int i = 0; i < 5; i++)
        readout_add(&figures, "figure", "%d", 1000 * i);
    for (int i = 0; i < READOUT_GRAPH_FRAMES * SIFTCU_STAGE_COUNT; i++)
        figures.graph[i / SIFTCU_STAGE_COUNT][i % SIFTCU_STAGE_COUNT] = 1;
    return figures;
}

static bool load(rig *r)
{
    render_frame frame = r->frame;
    frame.tracked.count -= frame.tracked.chosen_count;
    return renderer_load(r->painter, &frame, &r->err) && renderer_load_chosen(r->painter, &frame.tracked, &r->err);
}

static bool time_frame(rig *r, bool loads, double *ms)
{
    const readout figures = full_readout();
    const double before = clock_seconds();
    if (loads && !load(r))
        return false;
    glBindFramebuffer(GL_FRAMEBUFFER, r->target.framebuffer);
    const bool drawn = renderer_draw(r->painter, &(hud){.figures = &figures}, &r->err);
    renderer_finish();
    *ms = 1000 * (clock_seconds() - before);
    return drawn;
}

static bool time_view(rig *r, render_view view, const char *name)
{
    double whole[TIMED], drawing[TIMED], processor[TIMED];
    renderer_set_view(r->painter, view);
    for (int step = 0; step < WARM_UP + TIMED; step++) {
        const int slot = step % TIMED;
        const clock_t before = clock();
        if (!move_points(r, step) || !time_frame(r, true, &whole[slot]))
            return false;
        processor[slot] = 1000.0 * (double)(clock() - before) / CLOCKS_PER_SEC;
        if (!time_frame(r, false, &drawing[slot]))
            return false;
    }
    printf("%-10s medians: taken and drawn in %.3f ms (CPU time %.3f ms), drawn alone in %.3f ms\n", name,
           median(whole), median(processor), median(drawing));
    return true;
}

static bool time_chosen(rig *r)
{
    r->frame.tracked.chosen_count = r->frame.tracked.count;
    return time_view(r, VIEW_TRAILS, "chosen");
}

static bool time_views(rig *r, int width, int height)
{
    if (!move_points(r, 0) || !renderer_load(r->painter, &r->frame, &r->err))
        return false;
    layout_resize(renderer_layout(r->painter), width, height, 1);
    const bool timed = snapshot_init(&r->target, r->painter, &r->err) && time_view(r, VIEW_TRAILS, "trails") &&
                       time_view(r, VIEW_KEYPOINTS, "keypoints") && time_view(r, VIEW_MATCHES, "matches") &&
                       time_view(r, VIEW_PAIR, "pair") && time_view(r, VIEW_LOCKED, "locked") && time_chosen(r);
    snapshot_uninit(&r->target);
    if (timed)
        printf("on %s, by %s\n", glGetString(GL_RENDERER),
               renderer_reason_for_upload(r->painter) ? "upload" : "interop");
    return timed;
}

int main(int argc, char **argv)
{
    int numbers[3] = {0};
    for (int i = 0; i < 3 && argc == 4; i++)
        numbers[i] = (int)strtol(argv[i + 1], NULL, 10);
    if (numbers[0] < 1 || numbers[1] < 1 || numbers[2] < 1) {
        fputs("usage: drawing-speed WIDTH HEIGHT POINTS\n", stderr);
        return 2;
    }
    rig r = {.err = {"cannot start"}};
    window *win = display_connect_offscreen(&r.err) ? window_open_hidden(&r.err) : NULL;
    if (win && siftcu_context_create(&r.context, NULL, &r.err) == SIFTCU_OK)
        r.painter = renderer_create(siftcu_context_describe(r.context)->device, VIEW_TRAILS, &r.err);
    const bool timed =
        r.painter && make_frame(&r, numbers[0], numbers[1], numbers[2]) && time_views(&r, numbers[0], numbers[1]);
    if (!timed)
        fprintf(stderr, "drawing-speed: %s\n", r.err.message);
    free(r.points);
    free(r.chosen);
    renderer_destroy(r.painter);
    window_close(win);
    display_disconnect();
    return !timed;
}
