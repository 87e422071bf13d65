/* The colour of each track. */
#ifndef APP_COMMANDS_SOLVE_COLOURS_H
#define APP_COMMANDS_SOLVE_COLOURS_H

#include "app/pipeline/frame_copy.h"

typedef enum colour_source { COLOUR_NONE, COLOUR_EARLIER_FRAME, COLOUR_OWN_FRAME } colour_source;

typedef struct track_colour {
    uint8_t rgb[3]; /* in sRGB */
    uint8_t source; /* a colour_source */
} track_colour;

/* Start from {.copy = {.context = context}}, and free them before the context is destroyed. */
typedef struct track_colours {
    frame_copy copy;
    int64_t frames;
    track_colour *by_track;
    int64_t capacity;
} track_colours;

/* The step has planes, and points in host memory. A failure is reported. */
bool track_colours_add(track_colours *colours, const pipeline_step *step);

/* Of a track that was in a step. */
const uint8_t *track_colours_find(const track_colours *colours, int64_t track);

void track_colours_free(track_colours *colours);

#endif
