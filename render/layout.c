#include "render/layout.h"

#include <math.h>

#define MAX_ZOOM 64
#define POINTS_TO_A_SIDE 900 /* X11 reports no density, so lines and text also grow with a large target */

void layout_resize(layout *plan, int width, int height, double density)
{
    const double unit = fmax(density, fmin(width, height) / POINTS_TO_A_SIDE);
    plan->screen = (placement){{width, height}, unit, WARP_IDENTITY, {1, 1}};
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
    const vec2 room = plan->screen.viewport, centre = centre_of(plan);
    const double width = ceil(plan->zoom * share * fmin(room.x, room.y * aspect) - 1e-6);
    const double height = ceil(plan->zoom * share * fmin(room.y, room.x / aspect) - 1e-6);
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
    out.place.to_screen = warp_onto(area, width, height);
    out.place.zoom = (vec2){area.width / width, area.height / height};
    return out;
}

void layout_pair(const layout *plan, const frame_store *left, const frame_store *right, pane out[2])
{
    const box both = layout_fit(plan, layout_aspect(left) + layout_aspect(right), 1);
    const double left_width = round(both.height * layout_aspect(left));
    out[0] = layout_pane(plan, left, (box){both.left, both.top, left_width, both.height});
    out[1] = layout_pane(plan, right, (box){both.left + left_width, both.top, both.width - left_width, both.height});
}
