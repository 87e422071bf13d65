/* An SDL window with a current OpenGL 3.3 context. For the main thread only. */
#ifndef RENDER_WINDOW_WINDOW_H
#define RENDER_WINDOW_WINDOW_H

#include "render/layout.h"

typedef enum display_kind {
    DISPLAY_NONE,
    DISPLAY_OFFSCREEN, /* windows work, but nobody sees them */
    DISPLAY_VISIBLE,
} display_kind;

typedef struct window window;

/* One of these comes before any window. The first goes offscreen only if SDL_VIDEODRIVER says so. The second leaves the
 * display alone, which may lack OpenGL or go away. Disconnect afterwards, whatever they returned. */
display_kind display_connect(void);
bool display_connect_offscreen(siftcu_error *err);
void display_disconnect(void);

/* Takes the size of the picture to show, and keeps its shape but suits the screen. */
window *window_open(vec2 size, siftcu_error *err);

/* Only for its context. */
window *window_open_hidden(siftcu_error *err);

/* Accepts NULL. */
void window_close(window *win);

void window_set_title(window *win, const char *title);
bool window_is_full_screen(const window *win);
void window_set_full_screen(window *win, bool full);

/* Pixels to each of the units that the desktop measures in. */
double window_density(const window *win);

/* Gives the layout the window's present size. */
void window_size_layout(const window *win, layout *plan);

/* Shows what has been drawn. */
void window_present(window *win);

#endif
