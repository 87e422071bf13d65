/* Numbers, times and orients the frames of one container, and seeks among them. */
#include "video/decode/decoding.h"
#include "video/demux/catalogue.h"
#include "video/demux/losses.h"
#include "video/error.h"
#include "video/readers/reader.h"

/* All that starts afresh at a seek. */
typedef struct run {
    video_decoding decoding;
    int64_t first_pts;
    video_losses losses;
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
    const AVFrameSideData *own = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    const int32_t *matrix = own ? (const int32_t *)own->data : video_container_display_matrix(container);
    return matrix ? video_orientation_from_matrix(matrix) : container->image.orientation;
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
        .index = reader->run.losses.next_index,
        .time = timestamp == AV_NOPTS_VALUE ? reader->run.losses.next_time : video_container_time(container, timestamp),
        .duration = container->frame_duration,
        .pixel_aspect = aspect.num > 0 ? av_q2d(aspect) : 1,
    };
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
    if (reader->container.out_of_memory)
        return VIDEO_FAIL_AS(VIDEO_FAILED, err, "out of memory");
    if (status == VIDEO_END)
        base->damage = video_losses_finish(&now->losses, &reader->container, &decoded);
    if (status == VIDEO_FAILED && !now->decoding.lanes)
        video_container_explain(&reader->container, err);
    if (status != VIDEO_FRAME)
        return status;

    *picture = describe_frame(reader, decoded.on_device);
    base->damage = video_losses_add(&now->losses, &reader->container, &decoded, picture->time);
    base->fingerprint = reader->container.fingerprint;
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
    reader->run.losses.next_index = landmark->index;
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
