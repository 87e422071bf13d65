#include "video/decode/parallel.h"

#include "video/demux/entry.h"
#include "video/thread.h"

#include <libavutil/fifo.h>

#define LEAST_CHUNK_PACKETS 48 /* about three are decoded twice at each cut */
#define HOST_FRAME_BYTES ((size_t)512 << 20)
#define PACKET_BYTES ((size_t)256 << 20)
#define UNSPLIT_BACKLOG 8 /* frames, and packets, that wait where reading further ahead gains nothing */

typedef struct chunk {
    struct chunk *next;
    int64_t first_packet, cursor; /* packets are numbered from the feed's first */
    int64_t first_pts;
    bool resets;
    AVFifo *frames; /* of video_picture */
    bool done;
    video_damage ending; /* the faults after its last frame */
} chunk;

typedef struct worker {
    video_parallel *all;
    video_thread thread;
    video_decoder *decoder;
    chunk *chunk;
    int64_t reached; /* the cursor at which it left its last chunk */
} worker;

struct video_parallel {
    video_decoding_plan plan;
    video_feed feed;
    video_thread reader;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t chunk_added, packet_added, frame_added, space_freed;
    bool stopping, fed_all;
    siftcu_error failure; /* empty unless that is why they stop */

    AVFifo *packets; /* pointers to the last of those that were read */
    int64_t packets_read;
    size_t packet_bytes;
    chunk *head, *unclaimed, *tail;
    int chunks, unfinished_chunks;

    bool splits;             /* false until a frame shows that it pays */
    int64_t frames_that_fit; /* in the memory allowed */
    size_t waiting_bytes[2]; /* by on_device */
    int worker_count;
    worker workers[SIFTCU_MAX_DECODERS];
};

/* All but the threads' main functions, the feed and the public functions are called with the lock held. */

static void stop(video_parallel *all, const siftcu_error *failure)
{
    if (failure && !all->stopping)
        all->failure = *failure;
    all->stopping = true;
    pthread_cond_t *conditions[] = {&all->chunk_added, &all->packet_added, &all->frame_added, &all->space_freed};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(conditions); i++)
        pthread_cond_broadcast(conditions[i]);
}

static void run_out_of_memory(video_parallel *all)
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
    AVFifo *fifo = av_fifo_alloc2(LEAST_CHUNK_PACKETS, item_bytes, AV_FIFO_FLAG_AUTO_GROW);
    if (fifo)
        av_fifo_auto_grow_limit(fifo, SIZE_MAX);
    return fifo;
}

static int64_t first_kept_packet(const video_parallel *all)
{
    return all->packets_read - (int64_t)av_fifo_can_read(all->packets);
}

/* ---- A worker ---- */

static bool feed_worker(void *state, AVPacket *packet)
{
    const worker *self = state;
    video_parallel *all = self->all;
    pthread_mutex_lock(&all->lock);
    while (!all->stopping && !all->fed_all && self->chunk->cursor == all->packets_read) {
        pthread_cond_broadcast(&all->space_freed);
        pthread_cond_wait(&all->packet_added, &all->lock);
    }
    const AVPacket *kept;
    if (!all->stopping && self->chunk->cursor < all->packets_read &&
        (av_fifo_peek(all->packets, &kept, 1, self->chunk->cursor++ - first_kept_packet(all)) < 0 ||
         av_packet_ref(packet, kept) < 0))
        run_out_of_memory(all);
    pthread_mutex_unlock(&all->lock);
    return packet->size > 0;
}

/* What is allowed, less a frame in each worker's hands and those with which the first chunk always goes on. */
static size_t count_budget(const video_parallel *all, const video_picture *picture)
{
    const size_t allowed = picture->on_device ? all->plan.device_bytes : HOST_FRAME_BYTES;
    const size_t reserved = (all->plan.most_workers + UNSPLIT_BACKLOG) * frame_bytes(picture->stored);
    return allowed > reserved ? allowed - reserved : 0;
}

static bool has_space(const video_parallel *all, const chunk *own, const video_picture *picture)
{
    if (own == all->head && av_fifo_can_read(own->frames) < UNSPLIT_BACKLOG)
        return true;
    return all->chunks > 1 && all->waiting_bytes[picture->on_device] < count_budget(all, picture);
}

static void queue_frame(video_parallel *all, chunk *own, video_picture *decoded)
{
    /* Where NVDEC refused the stream, one decoder's threads already fill the cores. */
    all->splits = decoded->on_device || all->plan.decoder.device == VIDEO_NO_DEVICE;
    all->frames_that_fit = (int64_t)(count_budget(all, decoded) / frame_bytes(decoded->stored));
    while (!all->stopping && !has_space(all, own, decoded))
        pthread_cond_wait(&all->space_freed, &all->lock);
    if (av_fifo_write(own->frames, decoded, 1) < 0) {
        av_frame_free(&decoded->stored);
        run_out_of_memory(all);
        return;
    }
    all->waiting_bytes[decoded->on_device] += frame_bytes(decoded->stored);
    if (own == all->head)
        pthread_cond_signal(&all->frame_added);
}

static video_status decode_unlocked(worker *self, video_picture *decoded, siftcu_error *err)
{
    const chunk *own = self->chunk;
    const bool starts = own->cursor == own->first_packet;
    /* Frames left over from the last chunk must not be taken for this one's. */
    const bool resets = own->resets && self->reached <= own->first_packet;
    pthread_mutex_unlock(&self->all->lock);
    const bool is_open = self->decoder || video_decoder_open(&self->decoder, &self->all->plan.decoder,
                                                             (video_feed){feed_worker, self}, err);
    if (is_open && starts && own->first_pts != AV_NOPTS_VALUE)
        video_decoder_jump(self->decoder, own->first_pts, resets);
    const video_status status = is_open ? video_decoder_read(self->decoder, decoded, err) : VIDEO_FAILED;
    pthread_mutex_lock(&self->all->lock);
    return status;
}

static void decode_chunk(worker *self)
{
    video_parallel *all = self->all;
    chunk *own = self->chunk;
    while (!all->stopping && !own->done) {
        video_picture decoded = {0};
        siftcu_error err;
        const video_status status = decode_unlocked(self, &decoded, &err);
        if (status == VIDEO_FRAME && !(own->next && decoded.stored->pts >= own->next->first_pts)) {
            queue_frame(all, own, &decoded);
            continue;
        }
        av_frame_free(&decoded.stored);
        own->ending = decoded.faults;
        own->done = true;
        if (status == VIDEO_FAILED)
            stop(all, &err);
    }
    self->reached = own->cursor;
    all->unfinished_chunks--;
    pthread_cond_signal(&all->frame_added);
}

static void *run_worker(void *argument)
{
    worker *self = argument;
    video_parallel *all = self->all;
    pthread_mutex_lock(&all->lock);
    while (!all->stopping && (all->unclaimed || !all->fed_all)) {
        if (all->unclaimed) {
            self->chunk = all->unclaimed;
            all->unclaimed = self->chunk->next;
            decode_chunk(self);
        } else {
            pthread_cond_wait(&all->chunk_added, &all->lock);
        }
    }
    pthread_mutex_unlock(&all->lock);
    video_decoder_close(self->decoder);
    return NULL;
}

/* ---- The thread that reads ahead ---- */

/* Workers start only as chunks need them, so long chunks, of which few fit in memory, get few. */
static void add_chunk(video_parallel *all, int64_t first_pts, bool resets)
{
    chunk *added = malloc(sizeof *added);
    AVFifo *frames = create_unbounded_fifo(sizeof(video_picture));
    if (!added || !frames) {
        free(added);
        av_fifo_freep2(&frames);
        run_out_of_memory(all);
        return;
    }
    *added = (chunk){NULL, all->packets_read, all->packets_read, first_pts, resets, .frames = frames};
    *(all->tail ? &all->tail->next : &all->head) = added;
    all->tail = added;
    all->unclaimed = all->unclaimed ? all->unclaimed : added;
    all->chunks++;
    pthread_cond_signal(&all->chunk_added);

    if (++all->unfinished_chunks > all->worker_count && all->worker_count < all->plan.most_workers) {
        worker *started = &all->workers[all->worker_count++];
        siftcu_error err;
        started->all = all;
        if (!video_thread_start(&started->thread, run_worker, started, &err))
            stop(all, &err);
    }
}

static void free_used_packets(video_parallel *all)
{
    int64_t needed = all->packets_read;
    for (const chunk *each = all->head; each; each = each->next)
        if (!each->done)
            needed = FFMIN(needed, each->cursor);
    for (AVPacket *packet; first_kept_packet(all) < needed && av_fifo_read(all->packets, &packet, 1) >= 0;) {
        all->packet_bytes -= packet->size;
        av_packet_free(&packet);
    }
}

static bool may_read_ahead(const video_parallel *all)
{
    const int64_t ahead = all->packets_read - all->head->cursor + (int64_t)av_fifo_can_read(all->head->frames);
    const int most_chunks = all->plan.most_workers * 3 / 2 + 1; /* some are done, and wait for their turn */
    return ahead < UNSPLIT_BACKLOG || (all->splits && ahead < all->frames_that_fit && all->chunks <= most_chunks &&
                                       all->packet_bytes < PACKET_BYTES);
}

/* Takes the packet over. */
static void add_packet(video_parallel *all, AVPacket *packet, video_entry entry)
{
    if (entry != VIDEO_NO_ENTRY && all->splits && all->packets_read - all->tail->first_packet >= LEAST_CHUNK_PACKETS)
        add_chunk(all, packet->pts, entry == VIDEO_RESETTING_ENTRY);
    if (av_fifo_write(all->packets, &packet, 1) < 0) {
        av_packet_free(&packet);
        run_out_of_memory(all);
        return;
    }
    all->packets_read++;
    all->packet_bytes += packet->size;
    pthread_cond_broadcast(&all->packet_added);
    for (free_used_packets(all); !all->stopping && !may_read_ahead(all); free_used_packets(all))
        pthread_cond_wait(&all->space_freed, &all->lock);
}

static void *read_ahead(void *argument)
{
    video_parallel *all = argument;
    video_entry_finder finder = video_entry_finder_start(all->plan.decoder.codec);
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
            pthread_cond_broadcast(&all->chunk_added);
        }
        pthread_mutex_unlock(&all->lock);
    }
    return NULL;
}

/* ---- The caller ---- */

bool video_parallel_open(video_parallel **out, const video_decoding_plan *plan, video_feed feed, int64_t first_pts,
                         siftcu_error *err)
{
    video_parallel *all = *out = video_allocate(sizeof *all, err);
    if (!all)
        return false;
    *all = (video_parallel){
        .plan = *plan,
        .feed = feed,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .chunk_added = PTHREAD_COND_INITIALIZER,
        .packet_added = PTHREAD_COND_INITIALIZER,
        .frame_added = PTHREAD_COND_INITIALIZER,
        .space_freed = PTHREAD_COND_INITIALIZER,
        .packets = create_unbounded_fifo(sizeof(AVPacket *)),
    };
    if (!all->packets)
        return VIDEO_FAIL(err, "out of memory");
    pthread_mutex_lock(&all->lock);
    add_chunk(all, first_pts, false);
    *err = all->failure;
    const bool started = !all->stopping && video_thread_start(&all->reader, read_ahead, all, err);
    pthread_mutex_unlock(&all->lock);
    return started;
}

static void remove_head(video_parallel *all)
{
    chunk *removed = all->head;
    for (video_picture decoded; av_fifo_read(removed->frames, &decoded, 1) >= 0;)
        av_frame_free(&decoded.stored);
    av_fifo_freep2(&removed->frames);
    all->head = removed->next;
    all->chunks--;
    free(removed);
}

void video_parallel_close(video_parallel *all)
{
    if (!all)
        return;
    pthread_mutex_lock(&all->lock);
    stop(all, NULL);
    pthread_mutex_unlock(&all->lock);
    video_thread_join(&all->reader);
    for (int i = 0; i < all->worker_count; i++)
        video_thread_join(&all->workers[i].thread);
    while (all->head)
        remove_head(all);
    if (all->packets)
        free_used_packets(all);
    av_fifo_freep2(&all->packets);
    free(all);
}

static video_status take_frame(video_parallel *all, video_picture *out)
{
    while (!all->stopping) {
        video_picture decoded;
        if (av_fifo_read(all->head->frames, &decoded, 1) >= 0) {
            all->waiting_bytes[decoded.on_device] -= frame_bytes(decoded.stored);
            video_add_damage(&decoded.faults, &out->faults);
            *out = decoded;
            return VIDEO_FRAME;
        }
        if (all->head->done) {
            video_add_damage(&out->faults, &all->head->ending);
            if (!all->head->next)
                return VIDEO_END;
            remove_head(all);
            pthread_cond_broadcast(&all->space_freed);
        } else {
            pthread_cond_wait(&all->frame_added, &all->lock);
        }
    }
    return VIDEO_FAILED;
}

video_status video_parallel_read(video_parallel *all, video_picture *out, siftcu_error *err)
{
    *out = (video_picture){0};
    pthread_mutex_lock(&all->lock);
    const video_status status = take_frame(all, out);
    if (status == VIDEO_FAILED)
        *err = all->failure;
    pthread_mutex_unlock(&all->lock);
    pthread_cond_broadcast(&all->space_freed);
    return status;
}
