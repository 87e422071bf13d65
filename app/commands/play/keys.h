/* What the keys do. They are mpv's, where mpv has one. */
#ifndef APP_COMMANDS_PLAY_KEYS_H
#define APP_COMMANDS_PLAY_KEYS_H

#include "app/commands/play/player.h"
#include "render/window/events.h"

void keys_handle(player *play, const event *press);

#endif
