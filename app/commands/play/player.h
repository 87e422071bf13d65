/* Brings each tracked frame to the viewer when it is due, and pauses, steps, seeks and changes input. */
#ifndef APP_COMMANDS_PLAY_PLAYER_H
#define APP_COMMANDS_PLAY_PLAYER_H

#include "app/commands/play/input.h"
#include "app/commands/play/pacer.h"
#include "app/commands/play/viewer.h"

/* The latest choice, until it is known whether it can be followed. */
typedef struct awaited_subject {
    bool exists;
    subject_key key;
} awaited_subject;

typedef struct player {
    player_input *input;
    viewer view;

    /* While playing, the next frame is fetched as soon as one is shown, and waits until it is due. */
    pipeline_step step;
    enum { STEP_NONE, STEP_WAITING, STEP_LOADED } step_state;
    int64_t loaded_index;
    double loaded_time;
    siftcu_surface targets[SIFTCU_MAX_SURFACES]; /* of the frame loaded */
    int target_count;
    double work; /* seconds spent so far in getting the next frame */
    pacer pace;

    double speed;
    bool paused, held;  /* the latter for as long as a drag lasts */
    bool show_at_once;  /* the next frame is to be shown as soon as it comes, even in a pause */
    bool skipped;       /* the frame loaded was not shown */
    bool is_unattended; /* nobody can see the window */
    bool ended, rewinds_at_end, quit;

    bool loaded_early; /* before the chosen points had been followed through it, so that their trails have a gap */
    awaited_subject awaited;
    enum { SAVE_NONE, SAVE_WANTED, SAVE_AND_QUIT } saving; /* once all that was shown has been followed */
} player;

/* Opens the options' input, and shows its first frame. False if there is none to show. Close the player either way. */
bool player_open(player *play, const options *opts, bool is_unattended);

/* Returns the exit status. */
int player_close(player *play);

/* Does what is due. Returns the seconds until more will be. */
double player_advance(player *play);

/* Whether a frame is due now, which will bring a redraw. */
bool player_will_draw(const player *play);

bool player_is_done(const player *play);

/* Gives the step that is on the screen, for which it may have to show the next frame early. NULL if there is none. */
const pipeline_step *player_current_step(player *play);

void player_set_paused(player *play, bool paused);
void player_set_held(player *play, bool held);

/* Pauses an image, which would be gone at once, and lets a video play. */
void player_hold_still(player *play);

/* Pauses, and goes one frame on or back. */
void player_step(player *play, bool forwards);

void player_seek(player *play, double time);
void player_set_speed(player *play, double speed);
void player_set_loop(player *play, bool loop);
void player_set_budget(player *play, int max_features);

/* Gives each frame a pose from now on. The first time, that takes a new tracker. */
void player_start_posing(player *play);

/* Plays this file instead, unless it cannot be played. */
void player_switch_to(player *play, const char *path);

#endif
