#include "render/layout.h"

#include <math.h>

#define MAX_ZOOM 64          /* by which single pixels are plain to see */
#define LOCKED_SHARE 0.8     /* of the target that the pinned frame takes, which leaves the current one room to move */
#define POINTS_TO_A_SIDE 900 /* X11 reports no density, so lines and text also grow with a large target */

void layout_resize(layout *plan, int width, int height, double density)
{
    const double unit = fmax(density, fmin(width, height) / POINTS_TO_A_SIDE);
    plan->screen = (placement){{width, height}, unit, SIFTCU_MAT3_IDENTITY, {1, 1}};
}

void layout_reset(layout *plan)
{
    *plan = (layout){.screen = plan->screen, .zoom = 1};
}

void layout_pan(layout *plan, vec2 shift)
{
    const double limit = (plan->zoom - 1) / 2;
    plan->pan.x = fmin(fmax(plan->pan.x + shift.x / plan->screen.viewport.x, -limit), limit);
    plan->pan.y = fmin(fmax(plan->pan.y + shift.y / plan->screen.viewport.y, -limit), limit);
}

static vec2 centre_of(const layout *plan)
{
    return (vec2){(0.5 + plan->pan.x) * plan->screen.viewport.x, (0.5 + plan->pan.y) * plan->screen.viewport.y};
}

void layout_zoom(layout *plan, double factor, vec2 fixed)
{
    const double zoom = fmin(fmax(plan->zoom * factor, 1), MAX_ZOOM), growth = zoom / plan->zoom - 1;
    const vec2 centre = centre_of(plan);
    plan->zoom = zoom;
    layout_pan(plan, (vec2){(centre.x - fixed.x) * growth, (centre.y - fixed.y) * growth});
}

/* Whole pixels, so that a picture at its own size is not resampled. */
box layout_fit(const layout *plan, double aspect, double share)
{
    const vec2 viewport = plan->screen.viewport, centre = centre_of(plan);
    const double width = ceil(plan->zoom * share * fmin(viewport.x, viewport.y * aspect) - 1e-6);
    const double height = ceil(plan->zoom * share * fmin(viewport.y, viewport.x / aspect) - 1e-6);
    return (box){floor(centre.x - width / 2), floor(centre.y - height / 2), width, height};
}

double layout_aspect(const frame_store *store)
{
    return frame_store_width(store) * store->frame.coding.pixel_aspect / frame_store_height(store);
}

pane layout_pane(const layout *plan, const frame_store *store, box area)
{
    const int width = frame_store_width(store), height = frame_store_height(store);
    pane out = {store, plan->screen};
    out.place.to_screen = homography_onto(area, width, height);
    out.place.zoom = (vec2){area.width / width, area.height / height};
    return out;
}

/* Side by side, at one height. */
static arrangement arrange_pair(const layout *plan, render_view view, const frame_store *left, const frame_store *right)
{
    const box both = layout_fit(plan, layout_aspect(left) + layout_aspect(right), 1);
    const double left_width = round(both.height * layout_aspect(left));
    return (arrangement){
        view,
        layout_pane(plan, left, (box){both.left, both.top, left_width, both.height}),
        layout_pane(plan, right, (box){both.left + left_width, both.top, both.width - left_width, both.height}),
    };
}

arrangement layout_arrange(const layout *plan, const history *frames, render_view view)
{
    const frame_store *other = frames->pinned ? frames->pinned : frames->previous ? frames->previous : frames->current;
    if (view_is_side_by_side(view))
        return arrange_pair(plan, view, view == VIEW_PAIR ? other : frames->current, frames->current);
    const box area = layout_fit(plan, layout_aspect(frames->current), view == VIEW_LOCKED ? LOCKED_SHARE : 1);
    arrangement out = {view, layout_pane(plan, other, area), layout_pane(plan, frames->current, area)};
    if (view == VIEW_LOCKED)
        out.current.place.to_screen =
            siftcu_mat3_multiply(out.other.place.to_screen, siftcu_mat3_invert(frames->since_pinned.to_current));
    return out;
}
