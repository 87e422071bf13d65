/* What the user does to the window. For the main thread only. */
#ifndef RENDER_WINDOW_EVENTS_H
#define RENDER_WINDOW_EVENTS_H

#include "render/window/window.h"

typedef enum event_kind {
    EVENT_EXPOSE, /* also after a change of size */
    EVENT_CLOSE,
    EVENT_KEY,
    EVENT_MOVE,
    EVENT_LEAVE,
    EVENT_PRESS,
    EVENT_RELEASE,
    EVENT_WHEEL,
    EVENT_DROP,
} event_kind;

typedef struct event {
    event_kind kind;
    char key[32];     /* the character typed, or a name such as "Home" or "Shift+Left" */
    bool repeated;    /* a key that is held down, or the second click of two */
    bool main_button; /* pressed or released */
    vec2 place;       /* where the pointer moved to or was pressed, in the window's pixels */
    double turns;     /* of the wheel, away from the user */
    const char *path; /* of the file dropped; it holds until the next wait */
} event;

/* Sleeps until an event comes, for at most so long. False if none did. */
bool event_wait(window *win, double seconds, event *out);

#endif
