/* The video stream of a file, a pipe or a URL. Neither a file's name nor its content can lead FFmpeg anywhere else. */
#ifndef VIDEO_DEMUX_CONTAINER_H
#define VIDEO_DEMUX_CONTAINER_H

#include "video/demux/census.h"
#include "video/demux/jpeg_run.h"
#include "video/demux/nal.h"
#include "video/demux/network.h"
#include "video/demux/timeline.h"
#include "video/ffmpeg_log.h"
#include "video/readers/image_header.h"

#define VIDEO_AVI_UNKNOWN_FRAMES (1 << 30) /* what a writer that cannot seek back declares */

/* Of one run through the packets. */
typedef struct video_container_pass {
    int64_t packets, end_of_packets, highest_stamp;
    video_timeline timeline;
    video_census census;
    video_jpeg_run jpegs;
    int packets_to_join; /* a key frame within so many excuses a packet flagged as corrupt */
    bool last_was_short, cut_short;
    siftcu_error failure; /* empty unless the packets ended because they could not be read */
} video_container_pass;

/* It must stay where it is while it is open. */
typedef struct video_container {
    const video_request *request;
    AVIOContext *file; /* NULL for a URL */
    video_connection connection;
    AVFormatContext *format;
    AVStream *stream;
    video_info info;
    double frame_duration; /* by the nominal rate */
    double promised_time;  /* of the last frame, in formats that may lose frames without a sign; otherwise 0 */
    uint64_t beginning;    /* a local input's first bytes */
    video_image_header image;
    bool takes_census; /* in formats where a stream may begin anywhere */
    bool bare_jpegs;   /* one after another, in no container */
    video_nal_syntax syntax;
    video_faults faults;
    video_container_pass pass;
    atomic_bool out_of_memory;           /* which ended the packets */
    atomic_uint fingerprint;             /* of the first packet */
    atomic_int_least64_t hidden_packets; /* which an edit list leaves out */
} video_container;

/* Close the container whether or not this succeeds. */
bool video_container_open(video_container *container, const video_request *request, const char *name,
                          siftcu_error *err);
void video_container_close(video_container *container);

/* Rewords a failure to get any picture, if its cause is known, and gives false. */
bool video_container_explain(const video_container *container, siftcu_error *err);

/* Whether its demuxer answers to one of these names, which commas part. */
bool video_container_is(const video_container *container, const char *names);

/* Forgets the packets read so far. */
void video_container_start_pass(video_container *container);

/* Gives the video stream's next packet that holds data, flagged as corrupt if damage came with it, or false at the
 * end. */
bool video_container_read(video_container *container, AVPacket *packet);

/* Takes the error with which FFmpeg ended the packets, and notes in the pass what it means. */
void video_container_judge_ending(video_container *container, int result);

/* Goes to some packet at or before this timestamp, as nearly as the format allows. */
bool video_container_seek(video_container *container, int64_t timestamp);

/* Seconds from the stream's start. */
double video_container_time(const video_container *container, int64_t timestamp);

/* The stream's display matrix, or NULL. */
const int32_t *video_container_display_matrix(const video_container *container);

#endif
