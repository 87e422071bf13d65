#include "render/space/space_views.h"

#include "render/panes.h"

#define INSET_SHARE 0.25  /* of the target's sides */
#define CAMERA_SIZE 0.055 /* of the eye's distance */
#define INSET_RISE 4      /* in ems, which clears the seek bar */

static const ink BACKDROP = {0.055f, 0.07f, 0.1f, 1};

static pane inset_of(const space_view *shown)
{
    const placement *screen = &shown->plan->screen;
    const double aspect = layout_aspect(shown->store), em = sketch_em(screen);
    const double height = ceil(
        INSET_SHARE * fmin(aspect < 1 ? 1.5 * screen->viewport.y : screen->viewport.y, screen->viewport.x / aspect));
    const double width = ceil(height * aspect);
    return layout_pane(
        shown->plan, shown->store,
        (box){screen->viewport.x - em - width, screen->viewport.y - INSET_RISE * em - height, width, height});
}

static pane picture_pane(const space_view *shown)
{
    if (shown->view == VIEW_SCENE)
        return inset_of(shown);
    return layout_pane(shown->plan, shown->store, layout_fit(shown->plan, layout_aspect(shown->store), 1));
}

static viewpoint camera_of(const space_view *shown)
{
    return (viewpoint){shown->space->camera.lens, shown->space->camera.posed.pose, picture_pane(shown).place};
}

static viewpoint onlooker_of(const space_view *shown)
{
    return framing_viewpoint(&shown->space->frame, &shown->plan->turntable, &shown->plan->screen);
}

static bool draw_markers(const world *space, const viewpoint *eye, cone_painter *brush, sketch *pad, siftcu_error *err)
{
    const marker *list[MOST_MARKERS];
    const int count = markers_list(&space->pins, space->camera.shot, eye->pose.centre, list);
    for (int i = 0; i < count; i++)
        if (!cone_draw(brush, &list[i]->solid, eye, pad, err))
            return false;
    return true;
}

static bool draw_scene(const space_view *shown, cone_painter *brush, sketch *pad, siftcu_error *err)
{
    world *space = shown->space;
    glClearColor(BACKDROP.r, BACKDROP.g, BACKDROP.b, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    if (!space->was_posed)
        return true;
    const viewpoint eye = onlooker_of(shown);
    const double distance = space->frame.distance;
    if (!cloud_draw(&space->points, &eye, distance, err) || !draw_markers(space, &eye, brush, pad, err))
        return false;
    route_draw(&space->path, space->camera.shot, &eye, pad);
    const siftcu_odometry *camera = &space->camera;
    route_draw_camera(&camera->lens, &camera->posed.pose, CAMERA_SIZE * distance,
                      space->is_posed ? INK_POINT : INK_WARNING, &eye, pad);
    sketch_flush(pad, &eye.place);
    return true;
}

static bool draw_picture(const space_view *shown, picture *video, cone_painter *brush, sketch *pad, siftcu_error *err)
{
    const pane frame = picture_pane(shown);
    if (!picture_draw(video, frame.store, &frame.place, err))
        return false;
    const viewpoint eye = camera_of(shown);
    panes_clip_to(&frame);
    const bool drawn = !shown->space->is_posed || draw_markers(shown->space, &eye, brush, pad, err);
    glDisable(GL_SCISSOR_TEST);
    if (shown->view == VIEW_SCENE)
        panes_outline(&frame, pad);
    return drawn;
}

static const char *notice_of(const world *space)
{
    if (!space->is_posed)
        return "No pose: too little of the scene is tracked";
    return space->camera.has_depth ? NULL : "No depth yet: move the camera sideways";
}

bool space_view_draw(const space_view *shown, picture *video, cone_painter *brush, sketch *pad, siftcu_error *err)
{
    if ((shown->view == VIEW_SCENE && !draw_scene(shown, brush, pad, err)) ||
        !draw_picture(shown, video, brush, pad, err))
        return false;
    const placement *screen = &shown->plan->screen;
    const int em = sketch_em(screen);
    const char *notice = notice_of(shown->space);
    if (notice)
        sketch_label(pad, screen, (vec2){screen->viewport.x / 2, screen->viewport.y - 8 * em}, em * 6 / 5, notice);
    return true;
}

const marker *space_view_pick(const space_view *shown, vec2 place)
{
    const world *space = shown->space;
    if (shown->view == VIEW_SCENE ? !space->was_posed : !space->is_posed)
        return NULL;
    const viewpoint eye = shown->view == VIEW_SCENE ? onlooker_of(shown) : camera_of(shown);
    const marker *list[MOST_MARKERS];
    for (int i = markers_list(&space->pins, space->camera.shot, eye.pose.centre, list) - 1; i >= 0; i--)
        if (cone_is_at(&list[i]->solid, &eye, place))
            return list[i];
    return NULL;
}
