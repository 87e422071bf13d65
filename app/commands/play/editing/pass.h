/* A tracker that takes the subjects through the input in one direction, a frame at a time, so that the window goes on
 * answering. It reads the frames for itself. When it has passed a choice that it lacks, it starts again from the
 * earliest that is needed. A failure is the job's. */
#ifndef APP_COMMANDS_PLAY_EDITING_PASS_H
#define APP_COMMANDS_PLAY_EDITING_PASS_H

#include "app/commands/play/editing/subjects.h"
#include "app/pipeline/reverse_reader.h"

/* Start from {.way, .work, .set, .list, .extraction}. */
typedef struct pass {
    direction way;
    job *work;
    const choices *set;
    subjects *list;
    siftcu_extractor_params extraction;

    siftcu_tracker *tracker;
    int64_t due; /* the ordinal to be read next */
    /* The last frame tracked, which is held in case something more is chosen in it. */
    masked_frame frame;
    bool has_frame;

    video_source *source; /* forwards */
    masks masks;
    reverse_reader *reader; /* backwards */
} pass;

void pass_close(pass *run);

/* For the backward pass: looks at the frames most likely to show that a choice does not suit the input. */
bool pass_check_choices(pass *run);

/* Tracks a frame on the way to this one, unless none has been decoded within so many seconds. The input must be
 * seekable, and some subject must be behind. */
bool pass_advance(pass *run, int64_t goal, double seconds);

/* For an input that cannot seek: tracks the frame that has come, or the same one again, if any subject is behind. */
bool pass_take(pass *run, const masked_frame *frame);

/* Gives the region to the tracker, in place of the one with its id. A refusal does not fail the job, whose `err` says
 * why. */
bool pass_add_region(pass *run, const surface_choice *region);

bool pass_forget(pass *run, subject_key key);

#endif
