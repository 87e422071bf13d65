/* Gives a seekable input's frames from last to first. Video decodes only forwards, so it copies a chunk of frames into
 * the back end's memory, gives those out, and then seeks further back. It has a source and masks of its own, so the
 * job's stay where they are. A failure is the job's, but after a signal a call may give false with none. */
#ifndef APP_PIPELINE_REVERSE_READER_H
#define APP_PIPELINE_REVERSE_READER_H

#include "app/pipeline/masks.h"

/* Each chunk is decoded from the key frame before it, so it should be as long as encoders' groups of pictures. */
#define REVERSE_CHUNK_FRAMES 256

typedef struct reverse_reader {
    job *work;
    video_source *source;
    masks masks;
    masked_frame first; /* of the job's range; its pixels are gone */
    int64_t sought;     /* the index that the source was sent to, if nothing has been read since; otherwise -1 */
    int64_t asked;      /* the index of the last read */
    size_t frame_bytes; /* of the largest frame so far */
    uint8_t *pixels;    /* for `capacity` frames */
    int most_frames, capacity, count;
    masked_frame chunk[REVERSE_CHUNK_FRAMES];
} reverse_reader;

/* A chunk has at most so many frames, up to REVERSE_CHUNK_FRAMES. Close the reader whether or not this succeeds. */
bool reverse_reader_open(reverse_reader *reader, job *work, int most_frames);
void reverse_reader_close(reverse_reader *reader);

/* The first frame at or after the index, which holds until the next call. NULL past the end, and on a failure. */
const video_frame *reverse_reader_probe(reverse_reader *reader, int64_t index);

/* Whether reading at this index would leave the frames given so far in place. */
bool reverse_reader_holds(const reverse_reader *reader, int64_t index);

/* Whether, within so many seconds, the decoder has reached the chunk that reading at this index needs. */
bool reverse_reader_poll(reverse_reader *reader, int64_t index, double seconds);

/* The last frame at or before the index, which must be in the job's range. NULL on a failure. */
const masked_frame *reverse_reader_read(reverse_reader *reader, int64_t index);

#endif
