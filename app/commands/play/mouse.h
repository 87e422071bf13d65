/* What the mouse does. It starts as all zeros. */
#ifndef APP_COMMANDS_PLAY_MOUSE_H
#define APP_COMMANDS_PLAY_MOUSE_H

#include "app/commands/play/edits.h"
#include "render/window/events.h"

typedef struct mouse {
    enum { DRAG_NONE, DRAG_UNDECIDED, DRAG_SELECT, DRAG_HANDLE, DRAG_TURN, DRAG_PAN, DRAG_SEEK } drag;
    vec2 pressed_at;
    chosen_handle grabbed; /* as it was when the button was pressed */
    bool is_second_click;
    added_point first_click;
    bool seek_wanted;
} mouse;

void mouse_handle(mouse *state, player *play, const event *happened);

/* Call it once no event is waiting: a drag along the seek bar brings many, which one seek answers. */
void mouse_settle(mouse *state, player *play);

/* Whether a press on the picture has yet to be released. Until then, nothing else may change the frame or its marks. */
bool mouse_is_editing(const mouse *state);

#endif
