/* What is being played: a pipeline, and the options that it points to. */
#ifndef APP_COMMANDS_PLAY_INPUT_H
#define APP_COMMANDS_PLAY_INPUT_H

#include "app/pipeline/pipeline.h"

typedef struct player_input {
    options opts;
    pipeline *pipe;
    char path[];
} player_input;

/* Copies both. Reports a failure and gives NULL. */
player_input *player_input_open(const options *opts, const char *path);

/* Returns the exit status. NULL is a failure. */
int player_input_close(player_input *input);

#endif
