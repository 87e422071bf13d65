/* The packets that are read ahead, each under its number in the stream. */
#ifndef VIDEO_DECODE_PACKET_STORE_H
#define VIDEO_DECODE_PACKET_STORE_H

#include <libavcodec/packet.h>
#include <libavutil/fifo.h>
#include <stdbool.h>

typedef struct video_packet_store {
    AVFifo *packets; /* of AVPacket pointers */
    int64_t first, end;
    size_t bytes;
} video_packet_store;

/* Takes the packet over, unless memory runs out. */
static inline bool video_packet_store_add(video_packet_store *store, AVPacket *packet)
{
    if (av_fifo_write(store->packets, &packet, 1) < 0)
        return false;
    store->end++;
    store->bytes += packet->size;
    return true;
}

static inline bool video_packet_store_copy(video_packet_store *store, int64_t number, AVPacket *copy)
{
    const AVPacket *stored;
    return av_fifo_peek(store->packets, &stored, 1, number - store->first) >= 0 && av_packet_ref(copy, stored) >= 0;
}

static inline void video_packet_store_free_before(video_packet_store *store, int64_t number)
{
    for (AVPacket *packet; store->first < number && av_fifo_read(store->packets, &packet, 1) >= 0; store->first++) {
        store->bytes -= packet->size;
        av_packet_free(&packet);
    }
}

#endif
