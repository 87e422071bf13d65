#include "render/window/window.h"

#include <SDL.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "render/error.h"

struct window {
    SDL_Window *handle;
    bool asked_for_full_screen; /* SDL over SDL3 sets its flag only once the window manager has answered */
    SDL_GLContext context;
};

static bool is_offscreen(void)
{
    return strcmp(SDL_GetCurrentVideoDriver(), "offscreen") == 0;
}

static bool connect_to(const char *drivers, SDL_HintPriority priority)
{
    SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, drivers, priority);
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    return SDL_Init(SDL_INIT_VIDEO) == 0;
}

display_kind display_connect(void)
{
    /* Left to itself, SDL would take over the console or open a window that nobody can see. */
    if (!connect_to(getenv("WAYLAND_DISPLAY") ? "x11,wayland" : "x11", SDL_HINT_DEFAULT))
        return DISPLAY_NONE;
    return is_offscreen() ? DISPLAY_OFFSCREEN : DISPLAY_VISIBLE;
}

bool display_connect_offscreen(siftcu_error *err)
{
    /* Some builds of SDL lack the first. */
    if (!connect_to("offscreen,x11", SDL_HINT_OVERRIDE))
        return render_fail(err, "SDL can draw neither on a display nor offscreen");
    return true;
}

void display_disconnect(void)
{
    SDL_Quit();
}

/* A picture has its own size, unless it is tiny or would overflow the screen. */
static double scale_to_suit(double width, double height)
{
    const double least_side = 640, screen_share = 0.9;
    double max_width = 1920, max_height = 1080;
    SDL_Rect screen;
    if (!is_offscreen() && SDL_GetDisplayUsableBounds(0, &screen) == 0) {
        max_width = screen_share * screen.w;
        max_height = screen_share * screen.h;
    }
    return fmin(fmax(1, least_side / fmax(width, height)), fmin(max_width / width, max_height / height));
}

static bool init(window *win, vec2 size, Uint32 flags, siftcu_error *err)
{
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_GREEN_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_BLUE_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);

    win->handle = SDL_CreateWindow("siftcu", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                   (int)fmax(round(size.x), 1), (int)fmax(round(size.y), 1), SDL_WINDOW_OPENGL | flags);
    if (win->handle)
        win->context = SDL_GL_CreateContext(win->handle);
    if (!win->context)
        return render_fail(err, "cannot open a window with OpenGL 3.3: %s", SDL_GetError());
    SDL_GL_SetSwapInterval(1); /* against tearing; nothing relies on it for pace */
    return true;
}

static window *create(vec2 size, Uint32 flags, siftcu_error *err)
{
    window *win = calloc(1, sizeof *win);
    if (!win) {
        render_fail(err, "out of memory");
        return NULL;
    }
    if (init(win, size, flags, err))
        return win;
    window_close(win);
    return NULL;
}

window *window_open(vec2 size, siftcu_error *err)
{
    const double scale = scale_to_suit(size.x, size.y);
    return create((vec2){scale * size.x, scale * size.y}, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI, err);
}

window *window_open_hidden(siftcu_error *err)
{
    return create((vec2){1, 1}, SDL_WINDOW_HIDDEN, err);
}

void window_close(window *win)
{
    if (!win)
        return;
    if (win->context)
        SDL_GL_DeleteContext(win->context);
    if (win->handle)
        SDL_DestroyWindow(win->handle);
    free(win);
}

void window_set_title(window *win, const char *title)
{
    SDL_SetWindowTitle(win->handle, title);
}

bool window_is_full_screen(const window *win)
{
    return win->asked_for_full_screen || SDL_GetWindowFlags(win->handle) & SDL_WINDOW_FULLSCREEN;
}

void window_set_full_screen(window *win, bool full)
{
    win->asked_for_full_screen = full;
    SDL_SetWindowFullscreen(win->handle, full ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0);
}

double window_density(const window *win)
{
    int pixels, units;
    SDL_GL_GetDrawableSize(win->handle, &pixels, NULL);
    SDL_GetWindowSize(win->handle, &units, NULL);
    return (double)pixels / units;
}

void window_size_layout(const window *win, layout *plan)
{
    int width, height;
    SDL_GL_GetDrawableSize(win->handle, &width, &height);
    layout_resize(plan, width, height, window_density(win));
}

void window_present(window *win)
{
    SDL_GL_SwapWindow(win->handle);
}
