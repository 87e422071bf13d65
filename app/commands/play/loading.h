/* Gives the viewer a player's frame, with what the editor knows of it and with the trails that lead up to it. */
#ifndef APP_COMMANDS_PLAY_LOADING_H
#define APP_COMMANDS_PLAY_LOADING_H

#include "app/commands/play/player.h"

/* The player's step, whose index must be its `loaded_index`. */
void load_step(player *play);

/* The step's levels, if the view shows them. */
void load_levels(player *play);

/* The step's warp, if the view shows it. */
void load_warp(player *play);

/* The chosen points and surfaces again, for the frame that is loaded. */
void reload_chosen(player *play);

#endif
