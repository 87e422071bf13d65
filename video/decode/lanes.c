#include "video/decode/lanes.h"

#include "video/decode/packet_store.h"
#include "video/demux/entry.h"
#include "video/thread.h"

#define LEAST_PART_PACKETS 48 /* about three are decoded twice at each cut */
#define HOST_FRAME_BYTES ((size_t)512 << 20)
#define PACKET_BYTES ((size_t)256 << 20)
#define UNSPLIT_BACKLOG 8 /* frames, and packets, that wait where reading further ahead gains nothing */

typedef struct part {
    struct part *next;
    int64_t first_packet, cursor; /* packets are numbered from the feed's first */
    int64_t first_pts;
    bool resets;
    AVFifo *frames; /* of video_decoded */
    bool done;
    video_decoded ending; /* the faults after its last frame */
} part;

typedef struct lane {
    video_lanes *all;
    video_thread thread;
    video_decoder *decoder;
    part *part;
    int64_t reached; /* the cursor at which it left its last part */
} lane;

struct video_lanes {
    video_lanes_params params;
    video_feed feed;
    video_thread reader;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t part_added, packet_added, frame_added, room_made;
    bool stopping, fed_all;
    siftcu_error failure; /* empty unless that is why they stop */

    video_packet_store store;
    part *head, *unclaimed, *tail;
    int parts, unfinished_parts;

    bool splits;             /* false until a frame shows that it pays */
    int64_t frames_that_fit; /* in the memory allowed */
    size_t waiting_bytes[2]; /* by on_device */
    int lane_count;
    lane lanes[VIDEO_MAX_DECODERS];
};

/* All but the threads' main functions, the feed and the public functions are called with the lock held. */

static void stop(video_lanes *all, const siftcu_error *failure)
{
    if (failure && !all->stopping)
        all->failure = *failure;
    all->stopping = true;
    pthread_cond_t *conditions[] = {&all->part_added, &all->packet_added, &all->frame_added, &all->room_made};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(conditions); i++)
        pthread_cond_broadcast(conditions[i]);
}

static void run_out_of_memory(video_lanes *all)
{
    stop(all, &(siftcu_error){"out of memory"});
}

static size_t frame_bytes(const AVFrame *frame)
{
    size_t bytes = 0;
    for (int i = 0; i < AV_NUM_DATA_POINTERS && frame->buf[i]; i++)
        bytes += frame->buf[i]->size;
    return bytes;
}

static AVFifo *create_unbounded_fifo(size_t item_bytes)
{
    AVFifo *fifo = av_fifo_alloc2(LEAST_PART_PACKETS, item_bytes, AV_FIFO_FLAG_AUTO_GROW);
    if (fifo)
        av_fifo_auto_grow_limit(fifo, SIZE_MAX);
    return fifo;
}

/* ---- A lane ---- */

static bool feed_lane(void *state, AVPacket *packet)
{
    const lane *self = state;
    video_lanes *all = self->all;
    pthread_mutex_lock(&all->lock);
    while (!all->stopping && !all->fed_all && self->part->cursor == all->store.end) {
        pthread_cond_broadcast(&all->room_made);
        pthread_cond_wait(&all->packet_added, &all->lock);
    }
    if (!all->stopping && self->part->cursor < all->store.end &&
        !video_packet_store_copy(&all->store, self->part->cursor++, packet))
        run_out_of_memory(all);
    pthread_mutex_unlock(&all->lock);
    return packet->size > 0;
}

/* What is allowed, less a frame in each lane's hands and those with which the first part always goes on. */
static size_t count_room(const video_lanes *all, const video_decoded *decoded)
{
    const size_t allowed = decoded->on_device ? all->params.device_bytes : HOST_FRAME_BYTES;
    const size_t reserved = (all->params.most_lanes + UNSPLIT_BACKLOG) * frame_bytes(decoded->frame);
    return allowed > reserved ? allowed - reserved : 0;
}

static bool has_room(const video_lanes *all, const part *own, const video_decoded *decoded)
{
    if (own == all->head && av_fifo_can_read(own->frames) < UNSPLIT_BACKLOG)
        return true;
    return all->parts > 1 && all->waiting_bytes[decoded->on_device] < count_room(all, decoded);
}

static void queue_frame(video_lanes *all, part *own, video_decoded *decoded)
{
    /* Where NVDEC refused the stream, one decoder's threads already fill the cores. */
    all->splits = decoded->on_device || all->params.decoder.device == VIDEO_NO_DEVICE;
    all->frames_that_fit = (int64_t)(count_room(all, decoded) / frame_bytes(decoded->frame));
    while (!all->stopping && !has_room(all, own, decoded))
        pthread_cond_wait(&all->room_made, &all->lock);
    if (av_fifo_write(own->frames, decoded, 1) < 0) {
        av_frame_free(&decoded->frame);
        run_out_of_memory(all);
        return;
    }
    all->waiting_bytes[decoded->on_device] += frame_bytes(decoded->frame);
    if (own == all->head)
        pthread_cond_signal(&all->frame_added);
}

static video_status decode_unlocked(lane *self, video_decoded *decoded, siftcu_error *err)
{
    const part *own = self->part;
    const bool starts = own->cursor == own->first_packet;
    /* Frames left over from the last part must not be taken for this one's. */
    const bool resets = own->resets && self->reached <= own->first_packet;
    pthread_mutex_unlock(&self->all->lock);
    if (!self->decoder)
        self->decoder = video_decoder_open(&self->all->params.decoder, (video_feed){feed_lane, self}, err);
    if (self->decoder && starts && own->first_pts != AV_NOPTS_VALUE)
        video_decoder_jump(self->decoder, own->first_pts, resets);
    const video_status status = self->decoder ? video_decoder_read(self->decoder, decoded, err) : VIDEO_FAILED;
    pthread_mutex_lock(&self->all->lock);
    return status;
}

static void decode_part(lane *self)
{
    video_lanes *all = self->all;
    part *own = self->part;
    while (!all->stopping && !own->done) {
        video_decoded decoded = {0};
        siftcu_error err;
        const video_status status = decode_unlocked(self, &decoded, &err);
        if (status == VIDEO_FAILED) {
            stop(all, &err);
        } else if (status == VIDEO_FRAME && !(own->next && decoded.frame->pts >= own->next->first_pts)) {
            queue_frame(all, own, &decoded);
        } else {
            av_frame_free(&decoded.frame);
            own->ending = decoded;
            own->done = true;
        }
    }
    self->reached = own->cursor;
    all->unfinished_parts--;
    pthread_cond_signal(&all->frame_added);
}

static void *run_lane(void *argument)
{
    lane *self = argument;
    video_lanes *all = self->all;
    pthread_mutex_lock(&all->lock);
    while (!all->stopping && (all->unclaimed || !all->fed_all)) {
        if (all->unclaimed) {
            self->part = all->unclaimed;
            all->unclaimed = self->part->next;
            decode_part(self);
        } else {
            pthread_cond_wait(&all->part_added, &all->lock);
        }
    }
    pthread_mutex_unlock(&all->lock);
    video_decoder_close(self->decoder);
    return NULL;
}

/* ---- The thread that reads ahead ---- */

/* Lanes start only as parts need them, so long parts, of which few fit in memory, get few. */
static void add_part(video_lanes *all, int64_t first_pts, bool resets)
{
    part *added = malloc(sizeof *added);
    AVFifo *frames = create_unbounded_fifo(sizeof(video_decoded));
    if (!added || !frames) {
        free(added);
        av_fifo_freep2(&frames);
        run_out_of_memory(all);
        return;
    }
    *added = (part){NULL, all->store.end, all->store.end, first_pts, resets, .frames = frames};
    *(all->tail ? &all->tail->next : &all->head) = added;
    all->tail = added;
    all->unclaimed = all->unclaimed ? all->unclaimed : added;
    all->parts++;
    pthread_cond_signal(&all->part_added);

    if (++all->unfinished_parts > all->lane_count && all->lane_count < all->params.most_lanes) {
        lane *started = &all->lanes[all->lane_count++];
        siftcu_error err;
        started->all = all;
        if (!video_thread_start(&started->thread, run_lane, started, &err))
            stop(all, &err);
    }
}

static void free_used_packets(video_lanes *all)
{
    int64_t needed = all->store.end;
    for (const part *each = all->head; each; each = each->next)
        if (!each->done)
            needed = FFMIN(needed, each->cursor);
    video_packet_store_free_before(&all->store, needed);
}

static bool may_read_ahead(const video_lanes *all)
{
    const int64_t ahead = all->store.end - all->head->cursor + (int64_t)av_fifo_can_read(all->head->frames);
    const int most_parts = all->params.most_lanes * 3 / 2 + 1; /* some are done, and wait for their turn */
    return ahead < UNSPLIT_BACKLOG ||
           (all->splits && ahead < all->frames_that_fit && all->parts <= most_parts && all->store.bytes < PACKET_BYTES);
}

/* Takes the packet over. */
static void add_packet(video_lanes *all, AVPacket *packet, video_entry entry)
{
    if (entry != VIDEO_NO_ENTRY && all->splits && all->store.end - all->tail->first_packet >= LEAST_PART_PACKETS)
        add_part(all, packet->pts, entry == VIDEO_RESETTING_ENTRY);
    if (!video_packet_store_add(&all->store, packet)) {
        av_packet_free(&packet);
        run_out_of_memory(all);
        return;
    }
    pthread_cond_broadcast(&all->packet_added);
    for (free_used_packets(all); !all->stopping && !may_read_ahead(all); free_used_packets(all))
        pthread_cond_wait(&all->room_made, &all->lock);
}

static void *read_ahead(void *argument)
{
    video_lanes *all = argument;
    video_entry_finder finder = video_entry_finder_start(all->params.decoder.codec);
    for (bool more = true; more;) {
        AVPacket *packet = av_packet_alloc();
        more = packet && all->feed.next(all->feed.state, packet);
        const video_entry entry = more ? video_entry_finder_judge(&finder, packet) : VIDEO_NO_ENTRY;
        pthread_mutex_lock(&all->lock);
        if (!packet)
            run_out_of_memory(all);
        more &= !all->stopping;
        if (more) {
            add_packet(all, packet, entry);
        } else {
            av_packet_free(&packet);
            all->fed_all = true;
            pthread_cond_broadcast(&all->packet_added);
            pthread_cond_broadcast(&all->part_added);
        }
        pthread_mutex_unlock(&all->lock);
    }
    return NULL;
}

/* ---- The caller ---- */

video_lanes *video_lanes_open(const video_lanes_params *params, video_feed feed, siftcu_error *err)
{
    video_lanes *all = video_allocate(sizeof *all, err);
    if (!all)
        return NULL;
    *all = (video_lanes){
        .params = *params,
        .feed = feed,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .part_added = PTHREAD_COND_INITIALIZER,
        .packet_added = PTHREAD_COND_INITIALIZER,
        .frame_added = PTHREAD_COND_INITIALIZER,
        .room_made = PTHREAD_COND_INITIALIZER,
        .store.packets = create_unbounded_fifo(sizeof(AVPacket *)),
    };
    pthread_mutex_lock(&all->lock);
    if (all->store.packets)
        add_part(all, params->first_pts, false);
    else
        run_out_of_memory(all);
    *err = all->failure;
    const bool started = !all->stopping && video_thread_start(&all->reader, read_ahead, all, err);
    pthread_mutex_unlock(&all->lock);
    if (started)
        return all;
    video_lanes_close(all);
    return NULL;
}

static void remove_head(video_lanes *all)
{
    part *removed = all->head;
    for (video_decoded decoded; av_fifo_read(removed->frames, &decoded, 1) >= 0;)
        av_frame_free(&decoded.frame);
    av_fifo_freep2(&removed->frames);
    all->head = removed->next;
    all->parts--;
    free(removed);
}

void video_lanes_close(video_lanes *all)
{
    if (!all)
        return;
    pthread_mutex_lock(&all->lock);
    stop(all, NULL);
    pthread_mutex_unlock(&all->lock);
    video_thread_join(&all->reader);
    for (int i = 0; i < all->lane_count; i++)
        video_thread_join(&all->lanes[i].thread);
    while (all->head)
        remove_head(all);
    video_packet_store_free_before(&all->store, all->store.end);
    av_fifo_freep2(&all->store.packets);
    free(all);
}

static void take_keeping_faults(video_decoded *into, const video_decoded *next)
{
    *into = (video_decoded){next->frame, next->on_device, into->flawed || next->flawed, into->rejected + next->rejected,
                            into->too_large || next->too_large};
}

static video_status take_frame(video_lanes *all, video_decoded *out)
{
    while (!all->stopping) {
        video_decoded decoded;
        if (av_fifo_read(all->head->frames, &decoded, 1) >= 0) {
            all->waiting_bytes[decoded.on_device] -= frame_bytes(decoded.frame);
            take_keeping_faults(out, &decoded);
            return VIDEO_FRAME;
        }
        if (all->head->done) {
            take_keeping_faults(out, &all->head->ending);
            if (!all->head->next)
                return VIDEO_END;
            remove_head(all);
            pthread_cond_broadcast(&all->room_made);
        } else {
            pthread_cond_wait(&all->frame_added, &all->lock);
        }
    }
    return VIDEO_FAILED;
}

video_status video_lanes_read(video_lanes *all, video_decoded *out, siftcu_error *err)
{
    *out = (video_decoded){0};
    pthread_mutex_lock(&all->lock);
    const video_status status = take_frame(all, out);
    if (status == VIDEO_FAILED)
        *err = all->failure;
    pthread_mutex_unlock(&all->lock);
    pthread_cond_broadcast(&all->room_made);
    return status;
}
