#include "render/window/events.h"

#include <SDL.h>
#include <math.h>
#include <stdio.h>

/* Characters come as text, after their key's own event, so that they follow the keyboard's layout. */
static bool read_key(const SDL_Keysym *key, event *out)
{
    const bool named = key->sym < ' ' || key->sym == SDLK_DELETE || key->sym & SDLK_SCANCODE_MASK;
    const char *modifier = key->mod & KMOD_SHIFT ? "Shift+" : key->mod & KMOD_ALT ? "Alt+" : "";
    out->kind = EVENT_KEY;
    snprintf(out->key, sizeof out->key, "%s%s", modifier, SDL_GetKeyName(key->sym));
    return named;
}

static bool read_window_event(int what, event *out)
{
    out->kind = what == SDL_WINDOWEVENT_LEAVE ? EVENT_LEAVE : EVENT_EXPOSE;
    return what == SDL_WINDOWEVENT_LEAVE || what == SDL_WINDOWEVENT_EXPOSED || what == SDL_WINDOWEVENT_SIZE_CHANGED;
}

/* False for an event that means nothing here. */
static bool translate(const SDL_Event *raw, double density, event *out)
{
    static bool key_is_held;
    static char dropped[FILENAME_MAX];
    *out = (event){0};
    switch (raw->type) {
    case SDL_KEYDOWN:
        out->repeated = key_is_held = raw->key.repeat;
        return read_key(&raw->key.keysym, out);
    case SDL_TEXTINPUT:
        *out = (event){EVENT_KEY, .repeated = key_is_held};
        snprintf(out->key, sizeof out->key, "%s", raw->text.text[0] == ' ' ? "Space" : raw->text.text);
        return true;
    case SDL_MOUSEMOTION:
        *out = (event){EVENT_MOVE, .place = {density * (raw->motion.x + 0.5), density * (raw->motion.y + 0.5)}};
        return true;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        *out = (event){raw->button.state == SDL_PRESSED ? EVENT_PRESS : EVENT_RELEASE,
                       .repeated = raw->button.clicks == 2, .main_button = raw->button.button == SDL_BUTTON_LEFT,
                       .place = {density * (raw->button.x + 0.5), density * (raw->button.y + 0.5)}};
        return true;
    case SDL_MOUSEWHEEL:
        *out = (event){EVENT_WHEEL, .turns = raw->wheel.preciseY};
        return true;
    case SDL_DROPFILE:
        snprintf(dropped, sizeof dropped, "%s", raw->drop.file);
        SDL_free(raw->drop.file);
        *out = (event){EVENT_DROP, .path = dropped};
        return true;
    case SDL_DROPTEXT:
        SDL_free(raw->drop.file);
        return false;
    case SDL_WINDOWEVENT:
        return read_window_event(raw->window.event, out);
    default:
        out->kind = EVENT_CLOSE;
        return raw->type == SDL_QUIT;
    }
}

bool event_wait(window *win, double seconds, event *out)
{
    SDL_Event raw;
    for (int ms = (int)ceil(1000 * fmax(seconds, 0)); SDL_WaitEventTimeout(&raw, ms); ms = 0)
        if (translate(&raw, window_density(win), out))
            return true;
    return false;
}
