#include "render/renderer.h"

#include <stdlib.h>

#include "render/error.h"
#include "render/panes.h"
#include "render/pyramid.h"
#include "render/space/space_views.h"

struct renderer {
    history frames;
    render_view view;
    bool pinned_by_user; /* rather than by the locked view */
    layout plan;

    GLuint no_attributes; /* a vertex array, which the core profile demands */
    picture video;
    overlay marks;
    texel_buffer passing; /* the points of a frame that trails only pass through */
    chosen_layer chosen;
    pyramid stack;
    world *space;
    cone_painter cones;
    siftcu_mesh warp;
    bool has_warp;
    sketch pad;
};

static bool init(renderer *painter, int device, render_view view, siftcu_error *err)
{
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glGenVertexArrays(1, &painter->no_attributes);
    glBindVertexArray(painter->no_attributes);
    history_init(&painter->frames, device);
    painter->view = view;
    layout_reset(&painter->plan);
    return sketch_init(&painter->pad, err) && overlay_init(&painter->marks, err) && pyramid_init(&painter->stack, err);
}

renderer *renderer_create(int device, render_view view, siftcu_error *err)
{
    renderer *painter = calloc(1, sizeof *painter);
    if (!painter) {
        render_fail(err, "out of memory");
        return NULL;
    }
    if (init(painter, device, view, err))
        return painter;
    renderer_destroy(painter);
    return NULL;
}

void renderer_destroy(renderer *painter)
{
    if (!painter)
        return;
    sketch_uninit(&painter->pad);
    cone_painter_free(&painter->cones);
    world_destroy(painter->space);
    pyramid_uninit(&painter->stack);
    chosen_layer_free(&painter->chosen);
    texel_buffer_free(&painter->passing);
    overlay_uninit(&painter->marks);
    picture_uninit(&painter->video);
    history_uninit(&painter->frames);
    glDeleteVertexArrays(1, &painter->no_attributes);
    free(painter);
}

layout *renderer_layout(renderer *painter)
{
    return &painter->plan;
}

render_view renderer_view(const renderer *painter)
{
    return painter->view;
}

/* The locked view always has a frame to lock to. Other views have only one that the user pinned. */
static void update_pin(renderer *painter)
{
    if (painter->view == VIEW_LOCKED && !history_overlaps_pinned(&painter->frames)) {
        history_pin(&painter->frames);
        painter->pinned_by_user = false;
    } else if (painter->view != VIEW_LOCKED && !painter->pinned_by_user) {
        painter->frames.pinned = NULL;
    }
}

void renderer_set_view(renderer *painter, render_view view)
{
    painter->view = view;
    update_pin(painter);
}

void renderer_pin(renderer *painter)
{
    history_pin(&painter->frames);
    painter->pinned_by_user = true;
}

void renderer_unpin(renderer *painter)
{
    painter->pinned_by_user = false;
    update_pin(painter);
}

bool renderer_has_pin(const renderer *painter)
{
    return painter->pinned_by_user;
}

bool renderer_load(renderer *painter, const render_frame *frame, siftcu_error *err)
{
    painter->stack.count = 0;
    painter->has_warp = false;
    if (!history_add(&painter->frames, frame, err))
        return false;
    overlay_advance(&painter->marks, &painter->frames.current->points, &frame->tracked);
    update_pin(painter);
    return true;
}

void renderer_end_trails(renderer *painter)
{
    painter->marks.paths.count = 0;
}

void renderer_extend_trails(renderer *painter, const siftcu_tracked_frame *tracked)
{
    texel_buffer_fill(&painter->passing, GL_RGBA32I, tracked->count * sizeof *tracked->points, tracked->points);
    overlay_advance(&painter->marks, &painter->passing, tracked);
}

bool renderer_load_chosen(renderer *painter, const siftcu_tracked_frame *tracked, siftcu_error *err)
{
    return chosen_layer_load(&painter->chosen, &painter->marks, tracked, err);
}

chosen_layer *renderer_chosen(renderer *painter)
{
    return &painter->chosen;
}

bool renderer_load_pose(renderer *painter, const render_pose *pose, siftcu_error *err)
{
    if (!painter->space)
        painter->space = calloc(1, sizeof *painter->space);
    if (!painter->space)
        return render_fail(err, "out of memory");
    return world_load(painter->space, pose, &painter->video, painter->frames.current, err);
}

void renderer_load_warp(renderer *painter, const siftcu_mesh *mesh)
{
    painter->has_warp = mesh;
    if (mesh)
        painter->warp = *mesh;
}

world *renderer_world(renderer *painter)
{
    return painter->space;
}

void renderer_forget_world(renderer *painter)
{
    world_destroy(painter->space);
    painter->space = NULL;
}

static bool shows_world(const renderer *painter)
{
    return view_needs_poses(painter->view) && painter->space;
}

static space_view space_view_of(const renderer *painter)
{
    return (space_view){painter->view, painter->space, &painter->plan, painter->frames.current};
}

const marker *renderer_pick_marker(const renderer *painter, vec2 place)
{
    const space_view shown = space_view_of(painter);
    return shows_world(painter) ? space_view_pick(&shown, place) : NULL;
}

bool renderer_toggle_all_tracks(renderer *painter)
{
    painter->marks.shows_all = !painter->marks.shows_all;
    return painter->marks.shows_all;
}

bool renderer_load_levels(renderer *painter, siftcu_extractor *extractor, siftcu_error *err)
{
    return !view_is_pyramid(painter->view) || painter->stack.count > 0 || pyramid_load(&painter->stack, extractor, err);
}

const char *renderer_reason_for_upload(const renderer *painter)
{
    const frame_store *store = painter->frames.current;
    return store->interop ? NULL : store->reason_for_upload.message;
}

pane renderer_pane(const renderer *painter)
{
    return layout_arrange(&painter->plan, &painter->frames, painter->view).current;
}

static bool draw_view(renderer *painter, const arrangement *panes, const pane_marks *marks, siftcu_error *err)
{
    const frame_store *current = painter->frames.current;
    if (view_is_pyramid(painter->view)) {
        pyramid_draw(&painter->stack, current, painter->view == VIEW_DOG, &painter->plan, &painter->pad);
        return true;
    }
    if (painter->view == VIEW_STEADY)
        return panes_draw_steady(panes, &painter->video, painter->has_warp ? &painter->warp : NULL, &painter->pad, err);
    if (!view_needs_poses(painter->view))
        return panes_draw(panes, &painter->video, marks, &painter->pad, err);
    if (!painter->space)
        return picture_draw(&painter->video, current, &panes->current.place, err);
    const space_view shown = space_view_of(painter);
    return space_view_draw(&shown, &painter->video, &painter->cones, &painter->pad, err);
}

bool renderer_draw(renderer *painter, const hud *display, siftcu_error *err)
{
    const placement *screen = &painter->plan.screen;
    glViewport(0, 0, (int)screen->viewport.x, (int)screen->viewport.y);
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    const arrangement panes = layout_arrange(&painter->plan, &painter->frames, painter->view);
    const pane_marks marks = {&painter->marks, &painter->chosen, display->shows_unseen};
    if (!draw_view(painter, &panes, &marks, err))
        return false;
    sketch_flush(&painter->pad, screen);
    hud_draw(display, painter->view, panes_show_tracks(painter->view, &marks), &painter->pad, screen);
    if (display->pointer && view_shows_marks(painter->view))
        panes_describe_point(&panes, &marks, *display->pointer, &painter->pad);
    sketch_flush(&painter->pad, screen);
    return render_check_gl("draw the frame", err);
}

void renderer_finish(void)
{
    glFinish();
}
