/* What a window shows over the view: the readout, the legend, the seek bar, the list of keys and so on. */
#ifndef RENDER_HUD_HUD_H
#define RENDER_HUD_HUD_H

#include "render/hud/readout.h"
#include "render/view.h"

enum { HUD_MAX_KEYS = 4, HUD_TIME_BYTES = 32 };

typedef struct hud_key {
    const char *meaning, *keys[HUD_MAX_KEYS + 1];
} hud_key;

typedef struct hud_progress {
    double time, duration; /* seconds; a duration of 0 is unknown */
    bool paused;
} hud_progress;

/* Whatever is NULL is not shown. */
typedef struct hud {
    const readout *figures; /* and with it the view's legend */
    const hud_progress *progress;
    const char *message;
    const hud_key *help; /* ends with one that has no meaning, and hides all the rest */
    const box *selection;
    const vec2 *pointer; /* the point nearest to it is described */
    bool shows_unseen;   /* marks chosen points and surfaces that are not seen, where they were loaded */
} hud;

/* Draws all but the description of a point. */
void hud_draw(const hud *display, render_view view, bool shows_tracks, sketch *pad, const placement *screen);

void hud_describe_point(const siftcu_track_point *point, vec2 place, sketch *pad, const placement *screen);

/* As 1:02.50, or 1:01:02.50. Returns the text. */
const char *hud_format_time(char text[static HUD_TIME_BYTES], double seconds, int decimals);

bool hud_is_on_seek_bar(const placement *screen, vec2 place);

/* How far along the seek bar a place is, from 0 to 1. */
double hud_seek_share(const placement *screen, vec2 place);

#endif
