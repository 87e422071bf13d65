/* Numbers, times and orients the frames of one container, and seeks among them. */
#include "video/catalogue.h"
#include "video/decoding.h"
#include "video/error.h"
#include "video/reader.h"
#include "video/tally.h"

#include <libavutil/avstring.h>

#define AVI_UNKNOWN_FRAMES (1 << 30) /* what a writer that cannot seek back declares */
#define LONGEST_GAP 60               /* seconds; a longer one is a jump of the clock */

/* All that starts afresh at a seek. */
typedef struct run {
    video_decoding decoding;
    int64_t first_pts;
    int64_t next_index;
    double next_time;
    video_tally tally;
} run;

typedef struct file_reader {
    video_reader base;
    const video_request *request;
    const char *name;
    video_container container;
    video_catalogue *catalogue; /* NULL until a seek needs it */
    AVPacket *first_packet;     /* after a seek, until it is fed */
    AVFrame *frame;
    run run;
} file_reader;

static bool feed_packet(void *state, AVPacket *packet)
{
    file_reader *reader = state;
    if (reader->first_packet->size == 0)
        return !video_is_cancelled(reader->request) && video_container_read(&reader->container, packet);
    av_packet_move_ref(packet, reader->first_packet);
    return true;
}

static video_orientation find_orientation(const video_container *container, const AVFrame *frame)
{
    /* PFM is stored bottom row first. FFmpeg 5.1 leaves it so; later versions turn it by a negative stride. */
    if (container->stream->codecpar->codec_id == AV_CODEC_ID_PFM)
        return (video_orientation){.flip_y = frame->linesize[0] > 0};
    const AVFrameSideData *own_matrix = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    return video_orientation_from_matrix(own_matrix ? (const int32_t *)own_matrix->data
                                                    : video_container_display_matrix(container));
}

static video_picture describe_frame(const file_reader *reader, bool on_device)
{
    const video_container *container = &reader->container;
    AVFrame *frame = reader->frame;
    const int64_t timestamp = frame->best_effort_timestamp;
    const AVRational aspect = av_guess_sample_aspect_ratio(container->format, container->stream, frame);
    return (video_picture){
        .stored = frame,
        .on_device = on_device,
        .orientation = find_orientation(container, frame),
        .index = reader->run.next_index,
        .time = timestamp == AV_NOPTS_VALUE ? reader->run.next_time : video_container_time(container, timestamp),
        .duration = container->frame_duration,
        .pixel_aspect = aspect.num > 0 ? av_q2d(aspect) : 1,
    };
}

/* How many frames fit between the last one and this time, which may be earlier. */
static int64_t count_frames_until(const file_reader *reader, double time, double longest)
{
    const double seconds = time - reader->run.next_time;
    return fabs(seconds) < longest ? llround(seconds / reader->container.frame_duration) : 0;
}

/* By the header. Where the duration is found from the last timestamp, it tells nothing. */
static int64_t count_frames_to_come(const file_reader *reader, int64_t lost)
{
    const video_container *container = &reader->container;
    const int64_t declared = container->stream->nb_frames;
    if (declared > 0 && av_match_name("mp4", container->format->iformat->name))
        return FFMAX(0, declared - container->hidden_packets - reader->run.next_index - lost);
    const bool counted = declared > 0 && av_match_name("avi", container->format->iformat->name);
    if (container->format->duration_estimation_method == AVFMT_DURATION_FROM_PTS || declared >= AVI_UNKNOWN_FRAMES ||
        !(counted || container->pass.cut_short))
        return 0;
    const double end = counted ? (double)declared * av_q2d(container->stream->time_base) : container->info.duration;
    return FFMAX(0, count_frames_until(reader, end, INT_MAX));
}

static void sum_up(file_reader *reader, const video_decoded *ending)
{
    const video_container_pass *pass = &reader->container.pass;
    video_damage *damage = &reader->base.damage;
    video_tally *tally = &reader->run.tally;
    video_tally_add(tally, ending, 0);
    if (pass->cut_short)
        video_tally_blame(tally);
    *damage = video_tally_sum(tally);
    damage->cause = pass->failure;
    if (reader->base.info.live || !(pass->cut_short || damage->lost > 0 || damage->flawed > 0))
        return;
    const int64_t to_come = reader->base.info.still ? 0 : count_frames_to_come(reader, damage->lost);
    damage->more_lost = pass->cut_short && to_come == 0;
    damage->lost = FFMAX(damage->lost + to_come, pass->cut_short);
}

static video_status read_file(video_reader *base, video_picture *picture, siftcu_error *err)
{
    file_reader *reader = (file_reader *)base;
    run *now = &reader->run;
    av_frame_free(&reader->frame);
    if (!now->decoding.codec && !video_decoding_start(&now->decoding, &reader->container,
                                                      (video_feed){feed_packet, reader}, now->first_pts, err))
        return VIDEO_FAILED;
    video_decoded decoded;
    const video_status status = video_decoding_read(&now->decoding, &decoded, err);
    reader->frame = decoded.frame;
    /* A cancelled read can end in the middle of a packet, which is no damage. */
    if (video_is_cancelled(reader->request))
        return VIDEO_END;
    if (reader->container.out_of_memory) {
        (void)VIDEO_FAIL(err, "out of memory");
        return VIDEO_FAILED;
    }
    if (status == VIDEO_END)
        sum_up(reader, &decoded);
    if (status == VIDEO_FAILED && !now->decoding.lanes && reader->container.pass.failure.message[0])
        *err = reader->container.pass.failure;
    if (status != VIDEO_FRAME)
        return status;

    *picture = describe_frame(reader, decoded.on_device);
    video_tally_add(&now->tally, &decoded,
                    now->tally.frames ? count_frames_until(reader, picture->time, LONGEST_GAP) : 0);
    base->damage = video_tally_sum(&now->tally);
    base->fingerprint = reader->container.fingerprint;
    now->next_index++;
    now->next_time = picture->time + picture->duration;
    return VIDEO_FRAME;
}

static void end_run(file_reader *reader)
{
    av_frame_free(&reader->frame);
    video_decoding_stop(&reader->run.decoding);
    reader->run = (run){.first_pts = AV_NOPTS_VALUE};
    reader->base.damage = (video_damage){0};
}

/* Opening again, unlike seeking, gives the same packets in every format. */
static bool reopen(file_reader *reader, siftcu_error *err)
{
    video_container_close(&reader->container);
    return video_container_open(&reader->container, reader->request, reader->name, err);
}

static bool read_first_packet(file_reader *reader)
{
    av_packet_unref(reader->first_packet);
    return feed_packet(reader, reader->first_packet);
}

static bool seek_to_landmark(file_reader *reader, const video_landmark *landmark)
{
    const AVPacket *packet = reader->first_packet;
    const int64_t earlier = landmark->dts == AV_NOPTS_VALUE ? landmark->pts : FFMIN(landmark->pts, landmark->dts);
    if (!reader->container.stream || !video_container_seek(&reader->container, earlier))
        return false;
    while (read_first_packet(reader) && packet->pos <= landmark->byte)
        if (packet->pts == landmark->pts && packet->pos == landmark->byte)
            return true;
    return false;
}

static bool go_to_landmark(file_reader *reader, const video_landmark *landmark, siftcu_error *err)
{
    reader->run.first_pts = landmark->pts;
    reader->run.next_index = landmark->index;
    if (seek_to_landmark(reader, landmark))
        return true;
    if (!reopen(reader, err))
        return false;
    for (int64_t i = 0; i <= landmark->packet; i++)
        if (!read_first_packet(reader))
            return VIDEO_FAIL(err, "the file changed while it was being read");
    return true;
}

static bool seek_file(video_reader *base, video_position position, siftcu_error *err)
{
    file_reader *reader = (file_reader *)base;
    const bool untouched = !reader->run.decoding.codec && reader->container.stream && !reader->container.pass.packets;
    end_run(reader);
    av_packet_unref(reader->first_packet);
    if (position.index > 0 || position.time > 0) {
        if (!reader->catalogue && !(reader->catalogue = video_catalogue_open(reader->request, reader->name, err)))
            return false;
        const video_landmark *landmark = video_catalogue_find(reader->catalogue, position);
        if (landmark)
            return go_to_landmark(reader, landmark, err);
    }
    return untouched || reopen(reader, err);
}

static void close_file(video_reader *base)
{
    file_reader *reader = (file_reader *)base;
    end_run(reader);
    video_catalogue_close(reader->catalogue);
    video_container_close(&reader->container);
    av_packet_free(&reader->first_packet);
    free(reader);
}

video_reader *video_open_file(const video_request *request, const char *name, siftcu_error *err)
{
    file_reader *reader = video_allocate(sizeof *reader, err);
    if (!reader)
        return NULL;
    *reader = (file_reader){
        .base = {.read = read_file, .seek = seek_file, .close = close_file},
        .request = request,
        .name = name,
        .first_packet = av_packet_alloc(),
        .run = {.first_pts = AV_NOPTS_VALUE},
    };
    if (!(reader->first_packet || VIDEO_FAIL(err, "out of memory")) || !reopen(reader, err)) {
        close_file(&reader->base);
        return NULL;
    }
    const video_container *container = &reader->container;
    reader->base.info = container->info;
    reader->base.waits_for_device = !container->info.still;
    /* Motion JPEG's times are made up, so its frames cannot be paced by them. */
    reader->base.newest_only = container->info.live && container->stream->codecpar->codec_id == AV_CODEC_ID_MJPEG;
    return &reader->base;
}
