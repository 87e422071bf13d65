/* The ways to show a frame. */
#ifndef RENDER_VIEW_H
#define RENDER_VIEW_H

#include <stdbool.h>

typedef enum render_view {
    VIEW_TRAILS,
    VIEW_KEYPOINTS,
    VIEW_MATCHES,
    VIEW_PAIR,
    VIEW_GAUSSIAN,
    VIEW_DOG,
    VIEW_LOCKED,
    VIEW_SCENE,
    VIEW_MARKERS,
    VIEW_STEADY,
    VIEW_COUNT,
} render_view;

#define VIEW_NAMES "trails|keypoints|matches|pair|gaussian|dog|locked|scene|markers|steady"

static inline bool view_is_pyramid(render_view view)
{
    return view == VIEW_GAUSSIAN || view == VIEW_DOG;
}

static inline bool view_needs_poses(render_view view)
{
    return view == VIEW_SCENE || view == VIEW_MARKERS;
}

static inline bool view_is_side_by_side(render_view view)
{
    return view == VIEW_PAIR || view == VIEW_STEADY;
}

/* Of tracks, and of chosen points and surfaces. */
static inline bool view_shows_marks(render_view view)
{
    return !view_is_pyramid(view) && !view_needs_poses(view) && view != VIEW_STEADY;
}

#endif
