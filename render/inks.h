/* The colours of marks and panels. */
#ifndef RENDER_INKS_H
#define RENDER_INKS_H

typedef struct ink {
    float r, g, b, opacity;
} ink;

/* The first four are in the order that marks.glsl knows. */
enum { INK_PINK, INK_ORANGE, INK_YELLOW, INK_CYAN, INK_BLUE, INK_VIOLET, INK_HUES, INK_MARK_HUES = INK_BLUE };

static const ink INKS[INK_HUES] = {
    {1, 0.4f, 0.75f, 1}, {1, 0.52f, 0.16f, 1}, {1, 0.93f, 0.3f, 1},
    {0.4f, 0.97f, 1, 1}, {0.3f, 0.6f, 1, 1},   {0.68f, 0.55f, 1, 1},
};

static const ink INK_TEXT = {1, 1, 1, 1}, INK_LABEL = {0.66f, 0.73f, 0.8f, 1}, INK_FAINT = {1, 1, 1, 0.14f};
static const ink INK_PANEL = {0.04f, 0.06f, 0.09f, 0.84f}, INK_SHADE = {0, 0, 0, 0.55f};
static const ink INK_POINT = {1, 0.93f, 0.3f, 1}, INK_SURFACE = {0.45f, 1, 0.35f, 1},
                 INK_WARNING = {1, 0.36f, 0.33f, 1};

#endif
