#include "render/window.h"

#include <SDL.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "render/error.h"

struct window {
    SDL_Window *handle;
    SDL_GLContext context;
};

static bool is_offscreen(void)
{
    return strcmp(SDL_GetCurrentVideoDriver(), "offscreen") == 0;
}

display_kind display_connect(bool must_draw)
{
    /* Left to itself, SDL would take over the console or open a window that nobody can see. */
    SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, getenv("WAYLAND_DISPLAY") ? "x11,wayland" : "x11", SDL_HINT_DEFAULT);
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    if (SDL_Init(SDL_INIT_VIDEO) != 0) {
        SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, "offscreen", SDL_HINT_OVERRIDE);
        if (!must_draw || SDL_Init(SDL_INIT_VIDEO) != 0)
            return DISPLAY_NONE;
    }
    return is_offscreen() ? DISPLAY_OFFSCREEN : DISPLAY_VISIBLE;
}

void display_disconnect(void)
{
    SDL_Quit();
}

/* A picture has its own size, unless it is tiny or would overflow the screen. */
static double scale_to_suit(double width, double height)
{
    const double least_side = 640, screen_share = 0.9;
    double room_x = 1920, room_y = 1080;
    SDL_Rect screen;
    if (!is_offscreen() && SDL_GetDisplayUsableBounds(0, &screen) == 0) {
        room_x = screen_share * screen.w;
        room_y = screen_share * screen.h;
    }
    return fmin(fmax(1, least_side / fmax(width, height)), fmin(room_x / width, room_y / height));
}

static bool init(window *win, const char *title, double width, double height, siftcu_error *err)
{
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_GREEN_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_BLUE_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);

    const double scale = scale_to_suit(width, height);
    win->handle = SDL_CreateWindow(title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, (int)lround(width * scale),
                                   (int)lround(height * scale),
                                   SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (win->handle)
        win->context = SDL_GL_CreateContext(win->handle);
    if (!win->context)
        return render_fail(err, "cannot open a window with OpenGL 3.3: %s", SDL_GetError());
    SDL_GL_SetSwapInterval(1); /* against tearing; nothing relies on it for pace */
    SDL_StopTextInput();       /* or an input method could swallow the keys */
    return true;
}

window *window_open(const char *title, double width, double height, siftcu_error *err)
{
    window *win = calloc(1, sizeof *win);
    if (win ? init(win, title, width, height, err) : render_fail(err, "out of memory"))
        return win;
    window_close(win);
    return NULL;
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

render_target window_target(const window *win)
{
    render_target target;
    int points;
    SDL_GL_GetDrawableSize(win->handle, &target.width, &target.height);
    SDL_GetWindowSize(win->handle, &points, NULL);
    target.density = (float)target.width / (float)points;
    return target;
}

void window_present(window *win)
{
    SDL_GL_SwapWindow(win->handle);
}

static window_event meaning_of_key(SDL_Keycode key)
{
    switch (key) {
    case SDLK_SPACE:
        return WINDOW_PAUSE;
    case SDLK_s:
        return WINDOW_SCREENSHOT;
    case SDLK_q:
    case SDLK_ESCAPE:
        return WINDOW_QUIT;
    default:
        return WINDOW_NOTHING;
    }
}

static window_event meaning_of(const SDL_Event *event)
{
    if (event->type == SDL_KEYDOWN && !event->key.repeat)
        return meaning_of_key(event->key.keysym.sym);
    if (event->type == SDL_WINDOWEVENT &&
        (event->window.event == SDL_WINDOWEVENT_EXPOSED || event->window.event == SDL_WINDOWEVENT_SIZE_CHANGED))
        return WINDOW_REDRAW;
    return event->type == SDL_QUIT ? WINDOW_QUIT : WINDOW_NOTHING;
}

window_event window_wait(double seconds)
{
    SDL_Event event;
    for (int ms = (int)ceil(1000 * fmax(seconds, 0)); SDL_WaitEventTimeout(&event, ms); ms = 0) {
        const window_event meaning = meaning_of(&event);
        if (meaning != WINDOW_NOTHING)
            return meaning;
    }
    return WINDOW_NOTHING;
}
