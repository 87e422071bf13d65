/* What the keys do. They are mpv's, where mpv has one. */
#ifndef APP_PLAY_KEYS_H
#define APP_PLAY_KEYS_H

#include "app/play/player.h"
#include "render/events.h"

void keys_obey(player *play, const event *press);

#endif
