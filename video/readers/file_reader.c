/* Numbers, times and orients the frames of one container, counts their damage, and seeks among them. */
#include "video/decode/parallel.h"
#include "video/demux/seek_index.h"
#include "video/error.h"
#include "video/pixels/orientation.h"
#include "video/readers/still.h"

#include <libavutil/adler32.h>
#include <libavutil/avstring.h>
#include <libavutil/pixdesc.h>

#define MAX_SOUND_LEAD 2 /* seconds by which a muxer may put sound before its frames */

typedef struct file_reader {
    video_reader base;
    const char *name;
    video_demuxer demuxer;
    bool is_open, at_start; /* the demuxer is; a seek that is cancelled can leave it neither */
    video_seek_index index; /* opened when a seek needs it */
    video_decoder *single;  /* one of these two is open from the first read until a seek */
    video_parallel *parallel;
    int64_t first_pts; /* of the entry point at which decoding starts, or AV_NOPTS_VALUE */
    int64_t next_index;
    double next_time; /* by the nominal rate; NAN before the first frame */
} file_reader;

static bool feed_packet(void *state, AVPacket *packet)
{
    AVPacket *next = video_demuxer_peek(state);
    if (next)
        av_packet_move_ref(packet, next);
    return next;
}

static video_orientation find_orientation(const video_container *container, const AVFrame *frame)
{
    const AVFrameSideData *own = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    const int32_t *matrix = own ? (const int32_t *)own->data : video_container_display_matrix(container);
    return matrix ? video_orientation_from_matrix(matrix) : (video_orientation){0};
}

static bool is_portable(enum AVCodecID codec, const AVFrame *frame)
{
    return av_match_name(avcodec_get_name(codec), "mjpeg,pgm,png,ppm") &&
           av_pix_fmt_desc_get(frame->format)->comp[0].depth == 8;
}

/* A rate may vary, so a gap in time is a missing segment only after a warning, and where a segment can begin. */
static int64_t count_frames_of_missing_segments(const file_reader *reader, const AVFrame *frame, double time)
{
    const double frames = (time - reader->next_time) / reader->demuxer.container.frame_duration;
    const bool may_follow_one = frame->pts > reader->demuxer.warned_after && frame->pict_type == AV_PICTURE_TYPE_I;
    return may_follow_one && frames >= 1 ? llround(fmin(frames, INT_MAX)) : 0;
}

static video_frame accept_frame(file_reader *reader, AVFrame *frame)
{
    const video_container *container = &reader->demuxer.container;
    const int64_t timestamp = frame->best_effort_timestamp;
    const double expected = isnan(reader->next_time) ? 0 : reader->next_time;
    const double time = timestamp == AV_NOPTS_VALUE ? expected : video_demuxer_time(&reader->demuxer, timestamp);
    const int64_t missing = count_frames_of_missing_segments(reader, frame, time);
    reader->base.damage.lost += missing;
    reader->next_index += missing;
    reader->next_time = time + container->frame_duration;
    frame->sample_aspect_ratio = av_guess_sample_aspect_ratio(container->format, container->stream, frame);
    return (video_frame){
        .portable = container->info.still && is_portable(container->codec->codec_id, frame),
        .orientation = find_orientation(container, frame),
        .index = reader->next_index++,
        .time = time,
        .duration = container->frame_duration,
    };
}

/* A header's count may be out, so it only tells the size of a loss that has other signs. */
static void add_ending(file_reader *reader)
{
    const video_ending *ending = &reader->demuxer.pass.ending;
    const video_container *container = &reader->demuxer.container;
    video_damage *damage = &reader->base.damage;
    reader->base.end_in_doubt = ending->in_doubt;
    /* A recording of known length has ended if nothing else is amiss. */
    if (ending->cause.message[0] && !(ending->in_doubt && !container->open_ended && !ending->damaged))
        damage->cause = ending->cause;
    if (!ending->damaged && damage->lost + damage->flawed == 0)
        return;
    /* Where the sound went on after the last frame, the declared duration is the sound's. */
    const double last_time = (double)ending->highest_stamp * av_q2d(container->stream->time_base);
    const int64_t not_given =
        ending->end - last_time > MAX_SOUND_LEAD ? 0 : container->info.frames - reader->next_index;
    damage->broken_end = ending->damaged && not_given <= 0;
    damage->lost = FFMAX(damage->lost, not_given);
}

static bool start_decoding(file_reader *reader, siftcu_error *err)
{
    const video_feed feed = {feed_packet, &reader->demuxer};
    video_decoding_plan plan;
    if (!video_plan_decoding(&plan, &reader->demuxer.container, err))
        return false;
    if (plan.most_workers > 1)
        return video_parallel_open(&reader->parallel, &plan, feed, reader->first_pts, err);
    if (!video_decoder_open(&reader->single, &plan.decoder, feed, err))
        return false;
    if (reader->first_pts != AV_NOPTS_VALUE)
        video_decoder_jump(reader->single, reader->first_pts, false);
    return true;
}

static video_status read_file(video_reader *base, video_picture *picture, siftcu_error *err)
{
    file_reader *reader = (file_reader *)base;
    video_demuxer *demuxer = &reader->demuxer;
    reader->at_start = false;
    if (!reader->single && !reader->parallel && !start_decoding(reader, err))
        return VIDEO_FAILED;
    video_status status;
    if (reader->single)
        status = video_decoder_read(reader->single, picture, err);
    else
        status = video_parallel_read(reader->parallel, picture, err);
    /* A cancelled read can end in the middle of a packet, which is no damage. */
    if (video_is_cancelled(reader->base.request))
        return VIDEO_END;
    if (demuxer->out_of_memory)
        return VIDEO_FAIL_AS(VIDEO_FAILED, err, "out of memory");
    video_add_damage(&base->damage, &picture->faults);
    if (status == VIDEO_FRAME)
        picture->frame = accept_frame(reader, picture->stored);
    else if (status == VIDEO_END)
        add_ending(reader);
    else if (reader->single && demuxer->pass.ending.cause.message[0])
        *err = demuxer->pass.ending.cause;
    return status;
}

/* Opening again, unlike seeking, gives the same packets in every format. */
static bool rewind_demuxer(file_reader *reader, siftcu_error *err)
{
    if (reader->at_start)
        return true;
    video_demuxer_close(&reader->demuxer);
    reader->is_open = reader->at_start = video_demuxer_open(&reader->demuxer, reader->base.request, reader->name, err);
    return reader->at_start;
}

static bool seek_demuxer(video_demuxer *demuxer, const video_seek_point *point)
{
    const int64_t earlier = point->dts == AV_NOPTS_VALUE ? point->pts : FFMIN(point->pts, point->dts);
    if (!video_demuxer_seek(demuxer, earlier))
        return false;
    for (const AVPacket *packet; (packet = video_demuxer_peek(demuxer)) && packet->pos <= point->byte;) {
        if (packet->pts == point->pts && packet->pos == point->byte)
            return true;
        video_demuxer_skip(demuxer);
    }
    return false;
}

static bool go_to_point(file_reader *reader, const video_seek_point *point, siftcu_error *err)
{
    reader->first_pts = point->pts;
    reader->next_index = point->frame;
    reader->at_start = false;
    if (reader->is_open && seek_demuxer(&reader->demuxer, point))
        return true;
    if (!rewind_demuxer(reader, err))
        return false;
    reader->at_start = false;
    for (int64_t i = 0; i < point->packet && video_demuxer_peek(&reader->demuxer); i++)
        video_demuxer_skip(&reader->demuxer);
    if (!video_demuxer_peek(&reader->demuxer))
        return VIDEO_FAIL(err, "the file changed while it was being read");
    return true;
}

static void stop_decoding(file_reader *reader)
{
    video_parallel_close(reader->parallel);
    video_decoder_close(reader->single);
    reader->parallel = NULL;
    reader->single = NULL;
    reader->first_pts = AV_NOPTS_VALUE;
    reader->next_index = 0;
    reader->next_time = NAN;
    reader->base.damage = (video_damage){0};
}

static bool seek_file(video_reader *base, video_position position, siftcu_error *err)
{
    file_reader *reader = (file_reader *)base;
    stop_decoding(reader);
    if (position.index > 0 || position.time > 0) {
        if (!reader->index.is_open && !video_seek_index_open(&reader->index, base->request, reader->name, err))
            return false;
        const video_seek_point *point = video_seek_index_find(&reader->index, position);
        if (point)
            return go_to_point(reader, point, err);
    }
    return rewind_demuxer(reader, err);
}

static void close_file(video_reader *base)
{
    file_reader *reader = (file_reader *)base;
    stop_decoding(reader);
    video_seek_index_close(&reader->index);
    video_demuxer_close(&reader->demuxer);
    free(reader);
}

bool video_open_file(video_reader **out, const video_request *request, const char *name, siftcu_error *err)
{
    file_reader *reader = video_allocate(sizeof *reader, err);
    if (!reader)
        return false;
    reader->base = (video_reader){.read = read_file, .seek = seek_file, .close = close_file, .request = request};
    reader->name = name;
    *out = &reader->base;
    if (!seek_file(*out, (video_position){0}, err))
        return false;
    video_container *container = &reader->demuxer.container;
    if (container->library != VIDEO_FFMPEG) {
        *out = NULL;
        const bool opened = video_open_stills(out, request, container, err);
        close_file(&reader->base);
        return opened;
    }
    reader->base.info = container->info;
    const AVPacket *first = reader->demuxer.next;
    reader->base.open_ended = container->open_ended;
    reader->base.fingerprint = container->open_ended ? av_adler32_update(1, first->data, first->size) : 0;
    reader->base.waits_for_device = !container->info.still;
    /* Motion JPEG's times are made up, so its frames cannot be paced by them. */
    reader->base.newest_only = container->info.live && container->codec->codec_id == AV_CODEC_ID_MJPEG;
    return true;
}
