#include "render/hud/hud.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { LEGEND_ENTRIES = 4 };
enum { READOUT_EMS = 18 }; /* from the left of the window to just past the readout */

static const struct legend {
    const char *title;
    struct legend_entry {
        int hue;
        const char *meaning;
    } entries[LEGEND_ENTRIES + 1];
} LEGENDS[VIEW_COUNT] = {
    [VIEW_TRAILS] = {"Trails",
                     {{INK_PINK, "new"}, {INK_ORANGE, "10"}, {INK_YELLOW, "30"}, {INK_CYAN, "90 frames old"}}},
    [VIEW_KEYPOINTS] = {"Keypoints", {{INK_CYAN, "tracked"}, {INK_PINK, "new"}}},
    [VIEW_MATCHES] = {"Matches, motion ×4", {{INK_CYAN, "still"}, {INK_ORANGE, "moving"}, {INK_PINK, "new"}}},
    [VIEW_PAIR] = {"Side by side", {{INK_CYAN, "still"}, {INK_ORANGE, "moving"}, {INK_PINK, "new"}}},
    [VIEW_GAUSSIAN] = {"Gaussian pyramid", {{0}}},
    [VIEW_DOG] = {"Difference of Gaussians", {{INK_ORANGE, "bright"}, {INK_BLUE, "dark"}}},
    [VIEW_LOCKED] = {"Locked", {{INK_CYAN, "still"}, {INK_ORANGE, "moving"}, {INK_PINK, "new"}}},
    [VIEW_SCENE] = {"Scene: drag to turn", {{INK_YELLOW, "camera"}, {INK_CYAN, "path"}}},
    [VIEW_MARKERS] = {"Markers: click to place, x to delete", {{0}}},
    [VIEW_STEADY] = {"Original and stabilised", {{INK_CYAN, "kept"}}},
};

/* In the top-right corner, if the readout leaves room. */
static void draw_legend(const struct legend *key, sketch *pad, const placement *screen)
{
    const int em = sketch_em(screen), small = em * 6 / 7, indent = 2 * em;
    int width = sketch_measure(pad, em, key->title) + 2 * em;
    for (const struct legend_entry *entry = key->entries; entry->meaning; entry++)
        width += indent + sketch_measure(pad, small, entry->meaning);
    const box panel = {screen->viewport.x - em - width, em, width, 2 * em};
    if (panel.left < READOUT_EMS * em)
        return;

    sketch_box(pad, panel, em / 2.0, INK_PANEL);
    vec2 pen = {panel.left + em, panel.top + em};
    pen.x += sketch_text(pad, pen, em, INK_TEXT, key->title);
    for (const struct legend_entry *entry = key->entries; entry->meaning; entry++) {
        pen.x += indent;
        sketch_disc(pad, (vec2){pen.x - 0.6 * em, pen.y}, 0.28 * em, INKS[entry->hue]);
        pen.x += sketch_text(pad, pen, small, INK_LABEL, entry->meaning);
    }
}

static box seek_panel(const placement *screen)
{
    const int em = sketch_em(screen);
    return (box){em, screen->viewport.y - 3 * em, screen->viewport.x - 2 * em, 2 * em};
}

static box seek_groove(const placement *screen)
{
    const box panel = seek_panel(screen);
    const double em = sketch_em(screen), thickness = 2 * round(em / 7);
    return (box){panel.left + 7.5 * em, panel.top + em - thickness / 2, fmax(panel.width - 13.5 * em, 1), thickness};
}

bool hud_is_on_seek_bar(const placement *screen, vec2 place)
{
    return place.y >= seek_panel(screen).top;
}

double hud_seek_share(const placement *screen, vec2 place)
{
    const box groove = seek_groove(screen);
    return fmin(fmax((place.x - groove.left) / groove.width, 0), 1);
}

const char *hud_format_time(char text[static HUD_TIME_BYTES], double seconds, int decimals)
{
    const int64_t unit = llround(pow(10, decimals));
    const int64_t ticks = (int64_t)((double)unit * fmin(fmax(seconds + 1e-4, 0), 1e8));
    const int whole = (int)(ticks / unit), part = (int)(ticks % unit);
    if (whole >= 3600)
        snprintf(text, HUD_TIME_BYTES, "%d:%02d:%02d.%0*d", whole / 3600, whole / 60 % 60, whole % 60, decimals, part);
    else
        snprintf(text, HUD_TIME_BYTES, "%d:%02d.%0*d", whole / 60, whole % 60, decimals, part);
    return text;
}

/* Hours take the place of the tenths. */
static const char *format_time(char text[static HUD_TIME_BYTES], double seconds)
{
    hud_format_time(text, seconds, 1);
    if (strchr(text, ':') != strrchr(text, ':'))
        text[strcspn(text, ".")] = '\0';
    return text;
}

static void draw_seek_bar(const hud_progress *progress, sketch *pad, const placement *screen)
{
    const int em = sketch_em(screen);
    const box panel = seek_panel(screen);
    box groove = seek_groove(screen);
    const double middle = panel.top + em, rounding = groove.height / 2;
    char time[HUD_TIME_BYTES];
    sketch_box(pad, panel, em / 2.0, INK_PANEL);
    sketch_text(pad, (vec2){panel.left + 0.8 * em, middle}, em, INK_TEXT, progress->paused ? "❚❚" : "▶");
    sketch_text_before(pad, (vec2){groove.left - em, middle}, em, INK_TEXT, format_time(time, progress->time));
    sketch_box(pad, groove, rounding, INK_FAINT);
    if (progress->duration <= 0)
        return;
    sketch_text(pad, (vec2){groove.left + groove.width + em, middle}, em, INK_LABEL,
                format_time(time, progress->duration));
    groove.width *= fmin(fmax(progress->time / progress->duration, 0), 1);
    sketch_box(pad, groove, rounding, INKS[INK_CYAN]);
    sketch_disc(pad, (vec2){groove.left + groove.width, middle}, 0.42 * em, INK_TEXT);
}

static int keycap_width(const char *key, int em, sketch *pad)
{
    return MAX(sketch_measure(pad, em, key) + em * 2 / 3, em * 4 / 3);
}

static int keycaps_width(const hud_key *entry, int em, sketch *pad)
{
    int width = 0;
    for (const char *const *key = entry->keys; *key; key++)
        width += keycap_width(*key, em, pad) + em / 4;
    return width;
}

static void draw_keycaps(const hud_key *entry, vec2 pen, int em, sketch *pad)
{
    for (const char *const *key = entry->keys; *key; key++) {
        const int width = keycap_width(*key, em, pad), height = em * 4 / 3, gap = em / 4;
        sketch_box(pad, (box){pen.x, round(pen.y - height / 2.0), width, height}, em / 4.0, INK_FAINT);
        sketch_text(pad, (vec2){pen.x + (width - sketch_measure(pad, em, *key)) / 2.0, pen.y}, em, INKS[INK_CYAN],
                    *key);
        pen.x += width + gap;
    }
}

/* In the middle, and smaller if the window is. */
static void draw_help(const hud_key *entries, sketch *pad, const placement *screen)
{
    int count = 0;
    while (entries[count].meaning)
        count++;
    const vec2 viewport = screen->viewport;
    const int em = (int)fmax(fmin(sketch_em(screen), fmin(viewport.y / (1.6 * count + 2), viewport.x / 36)), 6),
              line = em * 8 / 5;
    int keys_width = 0, meaning_width = 0;
    for (int i = 0; i < count; i++) {
        keys_width = MAX(keys_width, keycaps_width(&entries[i], em, pad));
        meaning_width = MAX(meaning_width, sketch_measure(pad, em, entries[i].meaning));
    }
    const double width = keys_width + meaning_width + 4 * em, height = count * line + 2 * em;
    const box panel = {floor((viewport.x - width) / 2), floor((viewport.y - height) / 2), width, height};
    sketch_box(pad, panel, em, (ink){INK_PANEL.r, INK_PANEL.g, INK_PANEL.b, 0.95f});
    for (int i = 0; i < count; i++) {
        const vec2 gutter = {panel.left + round(1.5 * em) + keys_width, panel.top + em + (i + 0.5) * line};
        draw_keycaps(&entries[i], (vec2){gutter.x - keycaps_width(&entries[i], em, pad), gutter.y}, em, pad);
        sketch_text(pad, (vec2){gutter.x + em, gutter.y}, em, INK_TEXT, entries[i].meaning);
    }
}

static void draw_selection(box area, sketch *pad, const placement *screen)
{
    const double right = area.left + area.width, bottom = area.top + area.height;
    const vec2 corners[] = {{area.left, area.top}, {right, area.top}, {right, bottom}, {area.left, bottom}};
    sketch_box(pad, area, 0, INK_FAINT);
    sketch_outline(pad, corners, 2 * screen->unit, INK_TEXT);
}

void hud_draw(const hud *display, render_view view, bool shows_tracks, sketch *pad, const placement *screen)
{
    const int em = sketch_em(screen);
    if (display->help) {
        draw_help(display->help, pad, screen);
        return;
    }
    if (display->selection)
        draw_selection(*display->selection, pad, screen);
    if (display->figures)
        readout_draw(display->figures, pad, screen);
    if (display->figures && shows_tracks)
        draw_legend(&LEGENDS[view], pad, screen);
    if (display->progress)
        draw_seek_bar(display->progress, pad, screen);
    if (display->message)
        sketch_label(pad, screen, (vec2){screen->viewport.x / 2, seek_panel(screen).top - 2 * em}, em * 6 / 5,
                     display->message);
}

void hud_describe_point(const siftcu_track_point *point, vec2 place, sketch *pad, const placement *screen)
{
    const int em = sketch_em(screen);
    char text[96];
    snprintf(text, sizeof text, "track %" PRId64 "  ·  age %d  ·  scale %.1f", point->track, point->age,
             point->keypoint.scale);
    sketch_disc(pad, place, 0.55 * em, INK_SHADE);
    sketch_disc(pad, place, 0.32 * em, INK_TEXT);
    sketch_label(pad, screen, (vec2){place.x, place.y + (place.y < 3 * em ? 2 : -2) * em}, em, text);
}
