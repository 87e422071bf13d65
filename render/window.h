/* An SDL window with a current OpenGL 3.3 context, and what the user does to it. For the main thread only. */
#ifndef RENDER_WINDOW_H
#define RENDER_WINDOW_H

#include "render/renderer.h"

typedef enum display_kind {
    DISPLAY_NONE,
    DISPLAY_OFFSCREEN, /* windows work, but nobody sees them */
    DISPLAY_VISIBLE,
} display_kind;

typedef enum window_event {
    WINDOW_NOTHING,
    WINDOW_REDRAW,
    WINDOW_PAUSE,
    WINDOW_SCREENSHOT,
    WINDOW_QUIT,
} window_event;

typedef struct window window;

/* Comes before any window. It goes offscreen if SDL_VIDEODRIVER says so, or if there is no display and the caller
 * must draw. Disconnect afterwards, whatever it returned. */
display_kind display_connect(bool must_draw);
void display_disconnect(void);

/* Takes the size of the picture to show, and keeps its shape but suits the screen. */
window *window_open(const char *title, double width, double height, siftcu_error *err);

/* Accepts NULL. */
void window_close(window *win);

render_target window_target(const window *win);

/* Shows what has been drawn. */
void window_present(window *win);

/* Sleeps until an event comes, for at most so long. WINDOW_NOTHING means that none is waiting. */
window_event window_wait(double seconds);

#endif
