#include "video/decode/parallel.h"

#include "video/decode/packet_store.h"
#include "video/demux/entry.h"
#include "video/thread.h"

#define LEAST_CHUNK_PACKETS 48 /* about three are decoded twice at each cut */
#define HOST_FRAME_BYTES ((size_t)512 << 20)
#define PACKET_BYTES ((size_t)256 << 20)
#define UNSPLIT_BACKLOG 8 /* frames, and packets, that wait where reading further ahead gains nothing */

typedef struct chunk {
    struct chunk *next;
    int64_t first_packet, cursor; /* packets are numbered from the feed's first */
    int64_t first_pts;
    bool resets;
    AVFifo *frames; /* of video_decoded */
    bool done;
    video_decoded ending; /* the faults after its last frame */
} chunk;

typedef struct worker {
    video_parallel *all;
    video_thread thread;
    video_decoder *decoder;
    chunk *chunk;
    int64_t reached; /* the cursor at which it left its last chunk */
} worker;

struct video_parallel {
    video_parallel_params params;
    video_feed feed;
    video_thread reader;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t chunk_added, packet_added, frame_added, space_freed;
    bool stopping, fed_all;
    siftcu_error failure; /* empty unless that is why they stop */

    video_packet_store store;
    chunk *head, *unclaimed, *tail;
    int chunks, unfinished_chunks;

    bool splits;             /* false until a frame shows that it pays */
    int64_t frames_that_fit; /* in the memory allowed */
    size_t waiting_bytes[2]; /* by on_device */
    int worker_count;
    worker workers[VIDEO_MAX_DECODERS];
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

/* ---- A worker ---- */

static bool feed_worker(void *state, AVPacket *packet)
{
    const worker *self = state;
    video_parallel *all = self->all;
    pthread_mutex_lock(&all->lock);
    while (!all->stopping && !all->fed_all && self->chunk->cursor == all->store.end) {
        pthread_cond_broadcast(&all->space_freed);
        pthread_cond_wait(&all->packet_added, &all->lock);
    }
    if (!all->stopping && self->chunk->cursor < all->store.end &&
        !video_packet_store_copy(&all->store, self->chunk->cursor++, packet))
        run_out_of_memory(all);
    pthread_mutex_unlock(&all->lock);
    return packet->size > 0;
}

/* What is allowed, less a frame in each worker's hands and those with which the first chunk always goes on. */
static size_t count_budget(const video_parallel *all, const video_decoded *decoded)
{
    const size_t allowed = decoded->on_device ? all->params.device_bytes : HOST_FRAME_BYTES;
    const size_t reserved = (all->params.most_workers + UNSPLIT_BACKLOG) * frame_bytes(decoded->frame);
    return allowed > reserved ? allowed - reserved : 0;
}

static bool has_space(const video_parallel *all, const chunk *own, const video_decoded *decoded)
{
    if (own == all->head && av_fifo_can_read(own->frames) < UNSPLIT_BACKLOG)
        return true;
    return all->chunks > 1 && all->waiting_bytes[decoded->on_device] < count_budget(all, decoded);
}

static void queue_frame(video_parallel *all, chunk *own, video_decoded *decoded)
{
    /* Where NVDEC refused the stream, one decoder's threads already fill the cores. */
    all->splits = decoded->on_device || all->params.decoder.device == VIDEO_NO_DEVICE;
    all->frames_that_fit = (int64_t)(count_budget(all, decoded) / frame_bytes(decoded->frame));
    while (!all->stopping && !has_space(all, own, decoded))
        pthread_cond_wait(&all->space_freed, &all->lock);
    if (av_fifo_write(own->frames, decoded, 1) < 0) {
        av_frame_free(&decoded->frame);
        run_out_of_memory(all);
        return;
    }
    all->waiting_bytes[decoded->on_device] += frame_bytes(decoded->frame);
    if (own == all->head)
        pthread_cond_signal(&all->frame_added);
}

static video_status decode_unlocked(worker *self, video_decoded *decoded, siftcu_error *err)
{
    const chunk *own = self->chunk;
    const bool starts = own->cursor == own->first_packet;
    /* Frames left over from the last chunk must not be taken for this one's. */
    const bool resets = own->resets && self->reached <= own->first_packet;
    pthread_mutex_unlock(&self->all->lock);
    if (!self->decoder)
        self->decoder = video_decoder_open(&self->all->params.decoder, (video_feed){feed_worker, self}, err);
    if (self->decoder && starts && own->first_pts != AV_NOPTS_VALUE)
        video_decoder_jump(self->decoder, own->first_pts, resets);
    const video_status status = self->decoder ? video_decoder_read(self->decoder, decoded, err) : VIDEO_FAILED;
    pthread_mutex_lock(&self->all->lock);
    return status;
}

static void decode_chunk(worker *self)
{
    video_parallel *all = self->all;
    chunk *own = self->chunk;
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
    AVFifo *frames = create_unbounded_fifo(sizeof(video_decoded));
    if (!added || !frames) {
        free(added);
        av_fifo_freep2(&frames);
        run_out_of_memory(all);
        return;
    }
    *added = (chunk){NULL, all->store.end, all->store.end, first_pts, resets, .frames = frames};
    *(all->tail ? &all->tail->next : &all->head) = added;
    all->tail = added;
    all->unclaimed = all->unclaimed ? all->unclaimed : added;
    all->chunks++;
    pthread_cond_signal(&all->chunk_added);

    if (++all->unfinished_chunks > all->worker_count && all->worker_count < all->params.most_workers) {
        worker *started = &all->workers[all->worker_count++];
        siftcu_error err;
        started->all = all;
        if (!video_thread_start(&started->thread, run_worker, started, &err))
            stop(all, &err);
    }
}

static void free_used_packets(video_parallel *all)
{
    int64_t needed = all->store.end;
    for (const chunk *each = all->head; each; each = each->next)
        if (!each->done)
            needed = FFMIN(needed, each->cursor);
    video_packet_store_free_before(&all->store, needed);
}

static bool may_read_ahead(const video_parallel *all)
{
    const int64_t ahead = all->store.end - all->head->cursor + (int64_t)av_fifo_can_read(all->head->frames);
    const int most_chunks = all->params.most_workers * 3 / 2 + 1; /* some are done, and wait for their turn */
    return ahead < UNSPLIT_BACKLOG || (all->splits && ahead < all->frames_that_fit && all->chunks <= most_chunks &&
                                       all->store.bytes < PACKET_BYTES);
}

/* Takes the packet over. */
static void add_packet(video_parallel *all, AVPacket *packet, video_entry entry)
{
    if (entry != VIDEO_NO_ENTRY && all->splits && all->store.end - all->tail->first_packet >= LEAST_CHUNK_PACKETS)
        add_chunk(all, packet->pts, entry == VIDEO_RESETTING_ENTRY);
    if (!video_packet_store_add(&all->store, packet)) {
        av_packet_free(&packet);
        run_out_of_memory(all);
        return;
    }
    pthread_cond_broadcast(&all->packet_added);
    for (free_used_packets(all); !all->stopping && !may_read_ahead(all); free_used_packets(all))
        pthread_cond_wait(&all->space_freed, &all->lock);
}

static void *read_ahead(void *argument)
{
    video_parallel *all = argument;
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
            pthread_cond_broadcast(&all->chunk_added);
        }
        pthread_mutex_unlock(&all->lock);
    }
    return NULL;
}

/* ---- The caller ---- */

video_parallel *video_parallel_open(const video_parallel_params *params, video_feed feed, siftcu_error *err)
{
    video_parallel *all = video_allocate(sizeof *all, err);
    if (!all)
        return NULL;
    *all = (video_parallel){
        .params = *params,
        .feed = feed,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .chunk_added = PTHREAD_COND_INITIALIZER,
        .packet_added = PTHREAD_COND_INITIALIZER,
        .frame_added = PTHREAD_COND_INITIALIZER,
        .space_freed = PTHREAD_COND_INITIALIZER,
        .store.packets = create_unbounded_fifo(sizeof(AVPacket *)),
    };
    pthread_mutex_lock(&all->lock);
    if (all->store.packets)
        add_chunk(all, params->first_pts, false);
    else
        run_out_of_memory(all);
    *err = all->failure;
    const bool started = !all->stopping && video_thread_start(&all->reader, read_ahead, all, err);
    pthread_mutex_unlock(&all->lock);
    if (started)
        return all;
    video_parallel_close(all);
    return NULL;
}

static void remove_head(video_parallel *all)
{
    chunk *removed = all->head;
    for (video_decoded decoded; av_fifo_read(removed->frames, &decoded, 1) >= 0;)
        av_frame_free(&decoded.frame);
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
    video_packet_store_free_before(&all->store, all->store.end);
    av_fifo_freep2(&all->store.packets);
    free(all);
}

static void take_keeping_faults(video_decoded *into, const video_decoded *next)
{
    *into = (video_decoded){next->frame,
                            next->on_device,
                            into->flawed || next->flawed,
                            into->rejected + next->rejected,
                            into->too_large || next->too_large,
                            next->lossless};
}

static video_status take_frame(video_parallel *all, video_decoded *out)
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
            pthread_cond_broadcast(&all->space_freed);
        } else {
            pthread_cond_wait(&all->frame_added, &all->lock);
        }
    }
    return VIDEO_FAILED;
}

video_status video_parallel_read(video_parallel *all, video_decoded *out, siftcu_error *err)
{
    *out = (video_decoded){0};
    pthread_mutex_lock(&all->lock);
    const video_status status = take_frame(all, out);
    if (status == VIDEO_FAILED)
        *err = all->failure;
    pthread_mutex_unlock(&all->lock);
    pthread_cond_broadcast(&all->space_freed);
    return status;
}
