#include "app/commands/play/following.h"

#include "app/commands/play/editing/saving.h"
#include "app/commands/play/loading.h"
#include "video/clock.h"

#include <inttypes.h>

#define FOLLOW_SECONDS 0.1 /* the longest that it keeps the window from its events, give or take a frame */

bool following_work_towards(player *play, frame_range frames)
{
    editor *edit = &play->input->edit;
    const double start = clock_seconds();
    const bool followed = editor_follow(edit, frames, FOLLOW_SECONDS);
    play->work += clock_seconds() - start;
    play->view.stale |= play->view.is_following || !followed;
    play->view.is_following = !followed;
    play->view.following = edit->following;
    return followed;
}

/* Between frames, the work may change the marks on the screen. Gives whether there was anything to do. */
static bool catch_up(player *play, frame_range frames)
{
    if (editor_has_followed(&play->input->edit, frames))
        return false;
    following_work_towards(play, frames);
    reload_chosen(play);
    return true;
}

static void save(player *play)
{
    editor *edit = &play->input->edit;
    saved_name name;
    play->saving = SAVE_NONE;
    if (editor_save(edit, &name))
        viewer_say(&play->view, "Saved %s-*, with frames %" PRId64 " to %" PRId64, name.stem, edit->shown.first,
                   edit->shown.last);
    else
        viewer_say(&play->view, "Cannot save in the working folder");
}

/* The frame on the screen comes first, and in a pause all the others that were shown. A drag must not be disturbed. */
bool following_work(player *play)
{
    const editor *edit = &play->input->edit;
    if (play->held || play->show_at_once)
        return false;
    if (catch_up(play, only_frame(play->loaded_index)))
        return true;
    if ((play->paused || play->saving != SAVE_NONE) && catch_up(play, edit->shown))
        return true;
    play->view.stale |= play->view.is_following && play->paused;
    play->view.is_following &= !play->paused;
    if (play->saving == SAVE_AND_QUIT)
        play->quit = true;
    else if (play->saving == SAVE_WANTED)
        save(play);
    return false;
}

void following_show_edits(player *play)
{
    if (play->step_state == STEP_LOADED)
        editor_show(&play->input->edit, &play->step);
    reload_chosen(play);
}

void following_save(player *play)
{
    editor *edit = &play->input->edit;
    if (edit->list.count == 0) {
        viewer_say(&play->view, "Nothing to save: click a point, or drag a box");
    } else if (editor_has_followed(edit, edit->shown)) {
        save(play);
    } else {
        player_set_paused(play, true);
        play->saving = SAVE_WANTED;
        viewer_say(&play->view, "Saving as soon as everything has been followed");
    }
}

void following_quit(player *play)
{
    const editor *edit = &play->input->edit;
    const bool has_work = editor_is_unsaved(edit) || (play->saving != SAVE_NONE && edit->list.count > 0);
    play->quit = !has_work || play->saving == SAVE_AND_QUIT || editor_has_followed(edit, edit->shown);
    play->input->edit.unsaved = has_work; /* so closing the input will save it */
    if (play->quit)
        return;
    player_set_paused(play, true);
    play->saving = SAVE_AND_QUIT;
    viewer_say(&play->view, "Following, to save before quitting; q again saves what there is");
}
