/* The user's points and regions: it takes edits, and follows what they call for. Failures are reported, and after one
 * it follows nothing more, though the choices can still be saved. */
#ifndef APP_COMMANDS_PLAY_EDITING_EDITOR_H
#define APP_COMMANDS_PLAY_EDITING_EDITOR_H

#include "app/commands/play/editing/pass.h"
#include "app/pipeline/pipeline.h"

typedef struct frame_range {
    int64_t first, last;
} frame_range;

static inline frame_range only_frame(int64_t frame)
{
    return (frame_range){frame, frame};
}

/* It must stay where it is. Start from zeros, and load `set`. */
typedef struct editor {
    choices set;
    subjects list;
    job work; /* a copy of the pipeline's, which owns the context and the source */
    pass passes[DIRECTIONS];
    frame_range shown;    /* the earliest and the furthest frame */
    int64_t following;    /* the frame that work is at */
    bool edited, unsaved; /* since it was opened, and since it was saved */

    logged_frame merged; /* the frame read last, with these lists */
    sightings lists;
} editor;

/* Given the input's first frame. Close the editor, before the pipeline, whether or not these are called and succeed. */
bool editor_open(editor *edit, const pipeline *pipe, const video_frame *first);
void editor_close(editor *edit);

/* An edit that is refused changes nothing, and says why in work.err. A point that has the id is corrected in this
 * frame, and a surface that has it is replaced. */
bool editor_put_point(editor *edit, point_choice point);
bool editor_put_region(editor *edit, surface_choice region, siftcu_size picture);
void editor_remove(editor *edit, subject_key key);

/* Call it for each frame that is shown. If the input cannot seek, that is when things are followed, so call it again
 * after an edit. */
void editor_show(editor *edit, const pipeline_step *step);

/* Whether everything has been followed through these frames, or as far as it can be. */
bool editor_has_followed(const editor *edit, frame_range frames);

/* Works towards that for about so many seconds, and gives whether it is so. */
bool editor_follow(editor *edit, frame_range frames, double seconds);

bool editor_is_unsaved(const editor *edit);

/* Whether anything has been followed in the frame. */
bool editor_knows(editor *edit, int64_t frame);

/* All of the set in a frame, merged from what subjects_read() gives for each direction. It holds until the next call of
 * this or of editor_list(). NULL on a failure. */
const logged_frame *editor_read(editor *edit, int64_t frame);

/* The same, with each target as `targets` has it. After a failure it has nothing. */
const siftcu_tracked_frame *editor_list(editor *edit, int64_t frame, const siftcu_tracked_frame *targets);

#endif
