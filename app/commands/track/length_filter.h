/* Leaves out the rows of short tracks. A frame is held back until each of its tracks is long enough or has ended, and
 * so for at most (min_length - 1) (SIFTCU_MAX_HIDDEN_FRAMES + 1) frames that have points.
 *
 * It relies on the tracker's numbering of tracks in the order in which they begin, which lets an id index an array. */
#ifndef APP_COMMANDS_TRACK_LENGTH_FILTER_H
#define APP_COMMANDS_TRACK_LENGTH_FILTER_H

#include "app/commands/track/record.h"

/* Start from {.min_length, .write, .writer}. */
typedef struct length_filter {
    int min_length;
    /* Gets every frame once: those that had points in order, and one that had none at once. Gives false on a failure,
     * after which it still gets the rest. */
    bool (*write)(void *writer, const track_record *record);
    void *writer;

    int64_t left_out; /* tracks */
    bool out_of_memory;

    struct held_frame *oldest, *newest, *spare;
    int64_t frames_added, frames_written; /* of those with points */

    /* Of the tracks from first_id up to end_id. An earlier one is long enough, or has no more rows to come. */
    struct track_length *lengths;
    int64_t first_id, end_id, capacity;
    int64_t undecided_id; /* the first track that is short and may yet grow */
} length_filter;

/* Writes whichever frames this one settles. Gives false if a write failed, or for want of memory. */
bool length_filter_add(length_filter *filter, const track_record *record);

/* Ends every track, writes the frames that are held, and frees the memory. */
void length_filter_finish(length_filter *filter);

#endif
