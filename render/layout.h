/* Where frames lie on the target: fitted into it, then zoomed and panned. */
#ifndef RENDER_LAYOUT_H
#define RENDER_LAYOUT_H

#include "render/history.h"
#include "render/overlay.h"
#include "render/space/orbit.h"

typedef struct layout {
    placement screen; /* of the target itself */
    double zoom;      /* 1 fits the whole arrangement in */
    vec2 pan;         /* as shares of the target's sides */
    orbit turntable;  /* of the scene view, which has no use for those */
} layout;

/* `density` is 2 on a typical HiDPI screen. */
void layout_resize(layout *plan, int width, int height, double density);

/* What is at `fixed` stays there, as far as the edges allow. */
void layout_zoom(layout *plan, double factor, vec2 fixed);
void layout_pan(layout *plan, vec2 shift);

/* Undoes both, and the orbit. */
void layout_reset(layout *plan);

/* The box for an arrangement of this width over height, which unzoomed takes `share` of the viewport. */
box layout_fit(const layout *plan, double aspect, double share);

/* A frame's width over its height, as it is seen. */
double layout_aspect(const frame_store *store);

pane layout_pane(const layout *plan, const frame_store *store, box area);

/* Where a view puts the current frame, and the other one that the pair and locked views show. */
typedef struct arrangement {
    render_view view;
    pane other, current;
} arrangement;

arrangement layout_arrange(const layout *plan, const history *frames, render_view view);

#endif
