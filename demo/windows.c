/* Storeys of windows that never repeat, so that their features can be told apart. Each wall shows a part of them. */
#include "demo/artwork.h"
#include "demo/noise.h"

static void paint_bay(canvas *picture, float x, float y, uint32_t key)
{
    static const colour panes[] = {{34, 46, 70}, {44, 60, 88}, {28, 34, 50}, {62, 98, 136}, {255, 222, 130}};
    static const colour shutters[] = {{40, 110, 96}, {170, 56, 44}, {46, 86, 150}, {110, 70, 44}};
    const float kind = between(key, 0, 1);
    if (kind < 0.25f)
        return;
    const shape pane = {x, y, between(key + 1, 1.6f, 3.4f), between(key + 2, 1.6f, 3), 0, kind > 0.7f ? 1.5f : 0};
    if (kind < 0.45f)
        canvas_fill(picture, (shape){x, y, BAY / 2.0f - 0.5f, pane.half_width, 0, 0}, PICK(shutters, key + 3), 1);
    canvas_fill(picture, pane, PICK(panes, key + 4), 1);
}

void paint_windows(canvas *picture)
{
    for (int y = 0; y < WINDOWS_SIDE; y += STOREY) {
        if (between(y, 0, 1) < 0.3f)
            canvas_fill(picture, (shape){WINDOWS_SIDE / 2.0f, y, WINDOWS_SIDE, 0.6f, 0, 0}, (colour){90, 64, 48}, 0.5f);
        for (int x = 0; x < WINDOWS_SIDE; x += BAY)
            paint_bay(picture, x + BAY / 2.0f, y + STOREY / 2.0f, cell_key(21, x, y));
    }
}
