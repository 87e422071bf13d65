#include "render/hud/readout.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { KEY_ROWS = (SIFTCU_STAGE_COUNT + 1) / 2 };

static const int STAGE_HUES[] = {INK_VIOLET, INK_BLUE, INK_CYAN, INK_YELLOW, INK_ORANGE, INK_PINK};
static_assert(sizeof STAGE_HUES / sizeof *STAGE_HUES == SIFTCU_STAGE_COUNT, "each stage has a hue");

void readout_add(readout *table, const char *label, const char *format, ...)
{
    assert(table->count < READOUT_MAX_ROWS);
    struct readout_row *row = &table->rows[table->count++];
    row->label = label;
    va_list values;
    va_start(values, format);
    vsnprintf(row->value, sizeof row->value, format, values);
    va_end(values);
}

void readout_warn(readout *table)
{
    table->rows[table->count - 1].warns = true;
}

static double total_of(const float stage_ms[SIFTCU_STAGE_COUNT])
{
    double total = 0;
    for (int stage = 0; stage < SIFTCU_STAGE_COUNT; stage++)
        total += stage_ms[stage];
    return total;
}

/* A stacked bar for each frame. The usual frame reaches two thirds of the way up, and a very slow one is cut off. */
static void draw_graph(const readout *table, sketch *pad, box area)
{
    const double scale = area.height / fmax(1.5 * total_of(table->stage_ms), 1e-6);
    sketch_box(pad, area, 0, (ink){1, 1, 1, 0.06f});
    for (int i = 0; i < READOUT_GRAPH_FRAMES; i++) {
        const double left = area.left + round(i * area.width / READOUT_GRAPH_FRAMES);
        const double right = area.left + round((i + 1) * area.width / READOUT_GRAPH_FRAMES);
        double bottom = area.top + area.height, reached = bottom;
        for (int stage = 0; stage < SIFTCU_STAGE_COUNT; stage++) {
            reached -= scale * table->graph[i][stage];
            const double top = fmax(round(reached), area.top);
            if (top < bottom)
                sketch_box(pad, (box){left, top, right - left, bottom - top}, 0, INKS[STAGE_HUES[stage]]);
            bottom = top;
        }
    }
}

/* The stages' names and times, in two columns. */
static void draw_key(const readout *table, sketch *pad, box area, int em)
{
    const double gap = em, width = (area.width - gap) / 2, line = area.height / KEY_ROWS;
    const int decimals = total_of(table->stage_ms) < 2 ? 2 : total_of(table->stage_ms) < 100;
    for (int stage = 0; stage < SIFTCU_STAGE_COUNT; stage++) {
        const int column = stage / KEY_ROWS, row = stage % KEY_ROWS;
        const vec2 place = {area.left + column * (width + gap), area.top + (row + 0.5) * line};
        char time[16];
        snprintf(time, sizeof time, "%.*f", decimals, table->stage_ms[stage]);
        sketch_disc(pad, (vec2){place.x + 0.3 * em, place.y}, 0.3 * em, INKS[STAGE_HUES[stage]]);
        sketch_text(pad, (vec2){place.x + em, place.y}, em, INK_LABEL, siftcu_stage_name(stage));
        sketch_text_before(pad, (vec2){place.x + width, place.y}, em, INK_TEXT, time);
    }
}

void readout_draw(const readout *table, sketch *pad, const placement *screen)
{
    const int em = sketch_em(screen), small = em * 4 / 5, line = em * 7 / 5, margin = em * 4 / 5;
    const double left = em + margin, top = em + margin / 2.0, width = (table->shows_stages ? 18 : 15) * small;
    const double rows_end = top + table->count * line;
    const box graph = {left, round(rows_end + em / 3.0), width, 2 * em};
    const box key = {left, graph.top + graph.height + em / 3.0, width, KEY_ROWS * 1.4 * small};
    const double hint_top = table->shows_stages ? key.top + key.height : rows_end;
    const double bottom = hint_top + (table->hint ? line : 0) + 0.5 * margin;
    sketch_box(pad, (box){em, em, width + 2 * margin, round(bottom - em)}, em / 2.0, INK_PANEL);
    for (int i = 0; i < table->count; i++) {
        const struct readout_row *row = &table->rows[i];
        const double middle = top + (i + 0.5) * line;
        sketch_text(pad, (vec2){left, middle}, em, INK_LABEL, row->label);
        sketch_text_before(pad, (vec2){left + width, middle}, em, row->warns ? INK_WARNING : INK_TEXT, row->value);
    }
    if (table->shows_stages) {
        draw_graph(table, pad, graph);
        draw_key(table, pad, key, small);
    }
    if (table->hint)
        sketch_text(pad, (vec2){left, hint_top + 0.5 * line}, small, INK_LABEL, table->hint);
}
