/* Shares a player's time with the following of chosen points and regions, and saves and quits when that allows. */
#ifndef APP_COMMANDS_PLAY_FOLLOWING_H
#define APP_COMMANDS_PLAY_FOLLOWING_H

#include "app/commands/play/player.h"

/* Works for a moment. Gives whether everything has been followed through these frames. */
bool following_work_towards(player *play, frame_range frames);

/* Does a moment of whatever must come before the next frame. Gives false if there was nothing. */
bool following_work(player *play);

/* Call it after each edit. */
void following_show_edits(player *play);

/* Pauses if there is following to finish first. */
void following_save(player *play);

/* Saves any edits in that way first, unless it is asked twice. */
void following_quit(player *play);

#endif
