/* What is being played: a pipeline, what is chosen in it, and the options that both point to. */
#ifndef APP_COMMANDS_PLAY_INPUT_H
#define APP_COMMANDS_PLAY_INPUT_H

#include "app/commands/play/editing/editor.h"
#include "app/pipeline/poser.h"
#include "app/pipeline/steady_preview.h"

typedef struct player_input {
    options opts;
    pipeline *pipe;
    editor edit;   /* which has its choices, and is the player's to open */
    bool is_posed; /* from when a view first needs that */
    poser poses;
    steady_preview steady;
    char path[];
} player_input;

/* Copies both. Reports a failure and gives NULL. */
player_input *player_input_open(const options *opts, const char *path);

/* Saves any edits. Returns the exit status. NULL is a failure. */
int player_input_close(player_input *input);

#endif
