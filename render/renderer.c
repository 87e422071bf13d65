#include "render/renderer.h"

#include <math.h>
#include <stdlib.h>

#include "render/error.h"
#include "render/history.h"
#include "render/picture.h"
#include "render/pyramid.h"

#define LOCKED_SHARE 0.8 /* of the target that the pinned frame takes, which leaves the current one room to move */
#define HOVER_POINTS 12

struct renderer {
    history frames;
    render_view view;
    bool pinned_by_user; /* rather than by the locked view */
    layout plan;

    GLuint no_attributes; /* a vertex array, which the core profile demands */
    picture video;
    overlay marks;
    pyramid stack;
    sketch *pad;
};

static bool init(renderer *painter, int device, render_view view, siftcu_error *err)
{
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glClearColor(0, 0, 0, 1);
    glGenVertexArrays(1, &painter->no_attributes);
    glBindVertexArray(painter->no_attributes);
    history_init(&painter->frames, device);
    painter->view = view;
    layout_reset(&painter->plan);
    painter->pad = sketch_create(err);
    return painter->pad && overlay_init(&painter->marks, err) && pyramid_init(&painter->stack, err);
}

renderer *renderer_create(int device, render_view view, siftcu_error *err)
{
    renderer *painter = calloc(1, sizeof *painter);
    if (painter ? init(painter, device, view, err) : render_fail(err, "out of memory"))
        return painter;
    renderer_destroy(painter);
    return NULL;
}

void renderer_destroy(renderer *painter)
{
    if (!painter)
        return;
    sketch_destroy(painter->pad);
    pyramid_uninit(&painter->stack);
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
static void settle_pin(renderer *painter)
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
    settle_pin(painter);
}

void renderer_pin(renderer *painter)
{
    history_pin(&painter->frames);
    painter->pinned_by_user = true;
}

void renderer_unpin(renderer *painter)
{
    painter->pinned_by_user = false;
    settle_pin(painter);
}

bool renderer_has_pin(const renderer *painter)
{
    return painter->pinned_by_user;
}

bool renderer_load(renderer *painter, const render_frame *frame, siftcu_error *err)
{
    painter->stack.count = 0;
    if (!history_add(&painter->frames, frame, err))
        return false;
    overlay_grow_trails(&painter->marks, painter->frames.current, painter->frames.previous);
    settle_pin(painter);
    return true;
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

/* Where the view puts the current frame, and the other one that the pair and locked views show. */
typedef struct arrangement {
    pane other, current;
} arrangement;

static arrangement arrange(const renderer *painter)
{
    const history *frames = &painter->frames;
    const layout *plan = &painter->plan;
    const frame_store *other = frames->pinned ? frames->pinned : frames->previous ? frames->previous : frames->current;
    if (painter->view == VIEW_PAIR) {
        pane pair[2];
        layout_pair(plan, other, frames->current, pair);
        return (arrangement){pair[0], pair[1]};
    }
    const bool locked = painter->view == VIEW_LOCKED;
    const box area = layout_fit(plan, layout_aspect(frames->current), locked ? LOCKED_SHARE : 1);
    arrangement out = {layout_pane(plan, other, area), layout_pane(plan, frames->current, area)};
    if (locked)
        out.current.place.to_screen = warp_chain(warp_invert(frames->pinned_to_current), out.other.place.to_screen);
    return out;
}

vec2 renderer_to_frame(const renderer *painter, vec2 place)
{
    return warp_apply(warp_invert(arrange(painter).current.place.to_screen), place);
}

static bool draw_picture(renderer *painter, const pane *frame, siftcu_error *err)
{
    return picture_draw(&painter->video, frame->store, &frame->place, err);
}

static bool draw_other_picture(renderer *painter, const pane *other, siftcu_error *err)
{
    if (painter->view != VIEW_PAIR && painter->view != VIEW_LOCKED)
        return true;
    if (!draw_picture(painter, other, err))
        return false;
    if (painter->view == VIEW_LOCKED) {
        const placement *screen = &painter->plan.screen;
        sketch_box(painter->pad, (box){0, 0, screen->viewport.x, screen->viewport.y}, 0, INK_SHADE);
        sketch_flush(painter->pad, screen);
    }
    return true;
}

/* Keeps marks off the black bars round a picture. */
static void clip_to(const pane *frame)
{
    const placement *place = &frame->place;
    const vec2 corner = warp_apply(place->to_screen, (vec2){-0.5, frame_store_height(frame->store) - 0.5});
    glScissor((int)lround(corner.x), (int)lround(place->viewport.y - corner.y),
              (int)lround(frame_store_width(frame->store) * place->zoom.x),
              (int)lround(frame_store_height(frame->store) * place->zoom.y));
    glEnable(GL_SCISSOR_TEST);
}

static void draw_marks(const renderer *painter, const arrangement *panes)
{
    const overlay *marks = &painter->marks;
    switch (painter->view) {
    case VIEW_TRAILS:
        clip_to(&panes->current);
        overlay_draw_trails(marks, &panes->current);
        break;
    case VIEW_KEYPOINTS:
        clip_to(&panes->current);
        overlay_draw_rings(marks, &panes->current);
        break;
    case VIEW_MATCHES:
        clip_to(&panes->current);
        overlay_draw_vectors(marks, &panes->current);
        break;
    case VIEW_PAIR:
        overlay_draw_dots(marks, &panes->other);
        overlay_draw_dots(marks, &panes->current);
        overlay_draw_links(marks, &panes->other, &panes->current);
        break;
    default:
        overlay_draw_dots(marks, &panes->current);
    }
    glDisable(GL_SCISSOR_TEST);
}

/* Also hides the steps in the edge of a picture that is turned. */
static void outline_frame(const pane *frame, sketch *pad)
{
    const double right = frame_store_width(frame->store) - 0.5, bottom = frame_store_height(frame->store) - 0.5;
    vec2 corners[] = {{-0.5, -0.5}, {right, -0.5}, {right, bottom}, {-0.5, bottom}};
    for (int i = 0; i < 4; i++)
        corners[i] = warp_apply(frame->place.to_screen, corners[i]);
    sketch_outline(pad, corners, 2 * frame->place.unit, INK_TEXT);
}

static void outline_target(const pane *frame, sketch *pad)
{
    const siftcu_tracked_frame *tracked = &frame->store->frame.tracked;
    if (!tracked->target.found)
        return;
    vec2 corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] =
            warp_apply(frame->place.to_screen, (vec2){tracked->target_corners[i][0], tracked->target_corners[i][1]});
    sketch_outline(pad, corners, 3 * frame->place.unit, INK_TARGET);
    sketch_disc(pad, corners[0], 5 * frame->place.unit, INK_TARGET); /* shows which way up it is */
}

static void describe_point_near(const renderer *painter, vec2 pointer)
{
    const arrangement panes = arrange(painter);
    const bool on_other = painter->view == VIEW_PAIR && renderer_to_frame(painter, pointer).x < 0;
    const pane *frame = on_other ? &panes.other : &panes.current;
    const placement *place = &frame->place;
    siftcu_track_point point;
    if (frame_store_find_point(frame->store, warp_apply(warp_invert(place->to_screen), pointer),
                               HOVER_POINTS * place->unit / place->zoom.y, &point))
        hud_describe_point(&point, warp_apply(place->to_screen, (vec2){point.keypoint.x, point.keypoint.y}),
                           painter->pad, place);
}

static bool draw_frames(renderer *painter, siftcu_error *err)
{
    const arrangement panes = arrange(painter);
    if (!draw_other_picture(painter, &panes.other, err) || !draw_picture(painter, &panes.current, err))
        return false;
    draw_marks(painter, &panes);
    if (painter->view == VIEW_LOCKED)
        outline_frame(&panes.current, painter->pad);
    outline_target(&panes.current, painter->pad);
    return true;
}

bool renderer_draw(renderer *painter, const hud *display, siftcu_error *err)
{
    const placement *screen = &painter->plan.screen;
    glViewport(0, 0, (int)screen->viewport.x, (int)screen->viewport.y);
    glClear(GL_COLOR_BUFFER_BIT);
    if (view_is_pyramid(painter->view))
        pyramid_draw(&painter->stack, painter->frames.current, painter->view == VIEW_DOG, &painter->plan, painter->pad);
    else if (!draw_frames(painter, err))
        return false;
    hud_draw(display, painter->view, painter->pad, screen);
    if (display->pointer && !view_is_pyramid(painter->view))
        describe_point_near(painter, *display->pointer);
    sketch_flush(painter->pad, screen);
    return render_check_gl("draw the frame", err);
}

void renderer_finish(void)
{
    glFinish();
}
