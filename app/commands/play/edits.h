/* What the user does to the chosen points, regions and markers of the frame on the screen. Each says how it went.
 * Positions are in the frame. */
#ifndef APP_COMMANDS_PLAY_EDITS_H
#define APP_COMMANDS_PLAY_EDITS_H

#include "app/commands/play/player.h"

/* With it, a click can be taken back when it turns out to be the first of two. */
typedef struct added_point {
    bool exists;
    int64_t id;
    bool was_edited, was_unsaved;
    bool is_marker; /* which is then the newest */
} added_point;

added_point edits_add_point(player *play, vec2 position);
added_point edits_add_marker(player *play, vec2 position);
void edits_take_back(player *play, added_point point);

/* Between these opposite corners. */
void edits_add_region(player *play, vec2 a, vec2 b);

/* The handle has been dragged to its position. */
void edits_move(player *play, const chosen_handle *handle);

void edits_delete_under_pointer(player *play);
void edits_delete_last_surface(player *play);

#endif
