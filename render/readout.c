#include "render/readout.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

#include "render/text.h"

static const text_colour PANEL = {0.04f, 0.06f, 0.09f, 0.8f}, LABEL = {0.66f, 0.73f, 0.8f, 1}, VALUE = {1, 1, 1, 1};
static const float FONT_POINTS = 13;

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

bool readout_draw(const readout *table, text_painter *text, const view *area, siftcu_error *err)
{
    const int em = (int)lroundf(FONT_POINTS * area->unit), line = em * 7 / 5;
    if (table->count == 0)
        return true;
    if (!text_set_size(text, em, err))
        return false;

    int width = 10 * em; /* enough that changing figures seldom move the edge */
    for (int i = 0; i < table->count; i++)
        width = MAX(width, text_width(text, table->rows[i].label) + em + text_width(text, table->rows[i].value));

    text_add_panel(text, em, em, width + 2 * em, table->count * line + em + em / 4, PANEL);
    for (int i = 0; i < table->count; i++) {
        const struct readout_row *row = &table->rows[i];
        const int baseline = em + em / 4 + (i + 1) * line;
        text_add(text, 2 * em, baseline, row->label, LABEL);
        text_add(text, 2 * em + width - text_width(text, row->value), baseline, row->value, VALUE);
    }
    text_draw(text, area);
    return true;
}
