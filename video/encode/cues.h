/* MP4 and MOV show one subtitle at a time. This cuts cues that overlap into spans that do not, each with the lines of
 * all the cues that it has. Texts are ASS events, as libavcodec's subtitles have them. */
#ifndef VIDEO_ENCODE_CUES_H
#define VIDEO_ENCODE_CUES_H

#include <stdbool.h>
#include <stdint.h>

enum { VIDEO_MAX_CUES = 16, VIDEO_MAX_SPAN_BYTES = 1 << 15 };

/* Start from zeros. */
typedef struct video_cues {
    int64_t time; /* the next span's start */
    int count;
    struct {
        char *text;
        int64_t end;
    } shown[VIDEO_MAX_CUES];
} video_cues;

typedef struct video_cue_span {
    int64_t start, end;
    char text[VIDEO_MAX_SPAN_BYTES];
} video_cue_span;

/* The spans before `start` must have been taken. With too many at once, the oldest ends. False if out of memory. */
bool video_cues_add(video_cues *cues, const char *text, int64_t start, int64_t end);

/* Gives the next span, cut off at `until`, if there is one before that. */
bool video_cues_take(video_cues *cues, int64_t until, video_cue_span *span);

void video_cues_free(video_cues *cues);

#endif
