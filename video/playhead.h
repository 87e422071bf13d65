/* Takes from a reader the frames that were asked for: those of a stretch of time, again and again, or from a seek on.
 */
#ifndef VIDEO_PLAYHEAD_H
#define VIDEO_PLAYHEAD_H

#include "video/readers/reader.h"

typedef struct video_playhead {
    const video_request *request;
    video_reader *reader;
    atomic_bool loops, damaged; /* any thread may use these */
    video_position wanted;
    bool must_seek, short_of_wanted;
    video_damage damage, earlier_damage; /* of the worst pass, with and without the present one */
} video_playhead;

/* Takes effect at the next read. A reader that cannot seek is read up to there. */
void video_playhead_move(video_playhead *head, video_position position);

video_status video_playhead_read(video_playhead *head, video_picture *picture, siftcu_error *err);

/* Words why the first read met the end, and gives false. */
bool video_playhead_explain_end(const video_playhead *head, siftcu_error *err);

#endif
