#include "video/demux/truncation.h"

#include <libavutil/intreadwrite.h>
#include <libavutil/macros.h>
#include <string.h>

static bool ends_as_transport_stream(const uint8_t *tail, int size)
{
    static const int packet_sizes[] = {188, 204};
    const uint8_t sync = 0x47;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(packet_sizes); i++)
        if (size >= packet_sizes[i] && tail[size - packet_sizes[i]] == sync)
            return true;
    return tail[size - 1] == 0 && size >= 16 && AV_RN64(tail + size - 16) == 0 && AV_RN64(tail + size - 8) == 0;
}

/* The last page must be whole, and flagged as the last. */
static bool ends_as_ogg(const uint8_t *tail, int size)
{
    enum { FLAGS = 5, SEGMENT_COUNT = 26, HEADER = 27, LAST_PAGE = 4 };
    for (int page = size - HEADER; page >= 0; page--) {
        if (memcmp(tail + page, "OggS", 4) != 0)
            continue;
        const int segments = tail[page + SEGMENT_COUNT];
        int end = page + HEADER + segments;
        for (int i = 0; i < segments && end <= size; i++)
            end += tail[page + HEADER + i];
        return end <= size && tail[page + FLAGS] & LAST_PAGE;
    }
    return true;
}

/* An empty block and the trailer, which padding or text may follow. */
static bool ends_as_gif(const uint8_t *tail, int size)
{
    for (int last = size - 1; last > 0 && tail[last] < 0x80; last--)
        if (tail[last - 1] == 0 && tail[last] == ';')
            return true;
    return false;
}

static bool ends_as_png(const uint8_t *tail, int size)
{
    return memmem(tail, size, "\0\0\0\0IEND", 8);
}

bool video_ends_early(const char *demuxer, const uint8_t *tail, int size)
{
    static const struct {
        const char *demuxer;
        bool (*ends_well)(const uint8_t *tail, int size);
    } endings[] = {
        {"mpegts", ends_as_transport_stream}, {"ogg", ends_as_ogg}, {"gif", ends_as_gif}, {"apng", ends_as_png}};

    for (size_t i = 0; i < FF_ARRAY_ELEMS(endings); i++)
        if (strcmp(demuxer, endings[i].demuxer) == 0)
            return size > 0 && !endings[i].ends_well(tail, size);
    return false;
}
