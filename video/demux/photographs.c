#include "video/demux/photographs.h"

#include "video/pixels/orientation.h"

#include <libavutil/intreadwrite.h>
#include <libexif/exif-data.h>
#include <string.h>

#define EXIF_HEADER "Exif\0\0"
#define FIND(from, end, text) memmem(from, (end) - (from), text, sizeof(text) - 1)

enum {
    HEADER_BYTES = sizeof EXIF_HEADER - 1,
    EXIF_BYTES_READ = 1 << 14, /* the orientation is in the first directory */
    HEAD_BYTES = 1 << 20,      /* of a JPEG, within which its tags lie */
    MAX_TYPE_BOX_BYTES = 255,  /* an MP4 begins with this box, whose name may also occur by chance */
};

/* A camera's own pictures have EXIF tags, and what it attaches has none. A photograph announces its attachments by
 * their count (tag B001 of the Multi-Picture Format), or is a motion photo, which an MP4 follows. */
static bool take_jpeg(video_photographs *photographs, AVPacket *packet)
{
    const uint8_t *start = packet->data, *end = start + packet->size;
    const uint8_t *head = start + FFMIN(packet->size, HEAD_BYTES);
    const bool counts = FIND(start, head, "\xb0\x01\0\4\0\0\0\1") || FIND(start, head, "\x01\xb0\4\0\1\0\0\0");
    if (photographs->attachments_follow && !counts && !FIND(start, head, EXIF_HEADER)) {
        photographs->attached_time += packet->duration;
        return false;
    }
    const uint8_t *video = FIND(start, end, "ftyp");
    if (video && (video - start < 4 || AV_RB32(video - 4) > MAX_TYPE_BOX_BYTES))
        video = NULL;
    photographs->attachments_follow = counts || video;
    /* FFmpeg's parser takes the video's bytes for segments, and may skip on into the next photograph. */
    if (video && FIND(video, end, EXIF_HEADER))
        packet->flags |= AV_PKT_FLAG_CORRUPT;
    if (photographs->attached_time > 0 && packet->pts != AV_NOPTS_VALUE)
        packet->dts = packet->pts -= photographs->attached_time;
    return true;
}

/* Both formats are chunks, with a length and a name in eight bytes. */
static const uint8_t *find_exif_chunk(const AVPacket *packet, bool png)
{
    for (int64_t at = png ? 8 : 12; at + 8 < packet->size;) {
        const uint8_t *chunk = packet->data + at;
        if (memcmp(png ? chunk + 4 : chunk, png ? "eXIf" : "EXIF", 4) == 0)
            return chunk + 8;
        at += png ? 12L + AV_RB32(chunk) : 8 + FFALIGN((int64_t)AV_RL32(chunk + 4), 2);
    }
    return NULL;
}

static int add_display_matrix(AVPacket *packet, const uint8_t *chunk)
{
    uint8_t block[HEADER_BYTES + EXIF_BYTES_READ] = EXIF_HEADER; /* which libexif needs, and few writers give */
    const size_t size = FFMIN(packet->data + packet->size - chunk, EXIF_BYTES_READ);
    memcpy(block + (chunk[0] == EXIF_HEADER[0] ? 0 : HEADER_BYTES), chunk, size);
    ExifData *tags = exif_data_new_from_data(block, HEADER_BYTES + size);
    int32_t *matrix = (int32_t *)av_packet_new_side_data(packet, AV_PKT_DATA_DISPLAYMATRIX, 9 * sizeof *matrix);
    const bool allocated = tags && matrix;
    if (allocated) {
        const ExifEntry *tag = exif_content_get_entry(tags->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
        const int value = tag && tag->size >= 2 ? exif_get_short(tag->data, exif_data_get_byte_order(tags)) : 0;
        video_orientation_to_matrix(video_orientation_from_exif(value), matrix);
    }
    exif_data_unref(tags);
    if (allocated)
        return 0;
    av_packet_unref(packet);
    return AVERROR(ENOMEM);
}

/* FFmpeg may decode these in silence when they are cut short. A QOI ends in a marker, and an EXR in a block that begins
 * with its own length. */
static bool is_cut_short(enum AVCodecID codec, const AVPacket *packet)
{
    const uint8_t *end = packet->data + packet->size;
    if (codec == AV_CODEC_ID_QOI)
        return packet->size < 8 || AV_RB64(end - 8) != 1;
    for (int length = 1; codec == AV_CODEC_ID_EXR && length + 4 <= packet->size; length++)
        if (AV_RL32(end - length - 4) == (uint32_t)length)
            return false;
    return codec == AV_CODEC_ID_EXR;
}

int video_photographs_take(video_photographs *photographs, enum AVCodecID codec, AVPacket *packet)
{
    if (is_cut_short(codec, packet))
        packet->flags |= AV_PKT_FLAG_CORRUPT;
    if (codec == AV_CODEC_ID_MJPEG && packet->size != photographs->input_bytes && !take_jpeg(photographs, packet))
        av_packet_unref(packet);
    const bool png = codec == AV_CODEC_ID_PNG;
    const uint8_t *chunk = png || codec == AV_CODEC_ID_WEBP ? find_exif_chunk(packet, png) : NULL;
    return chunk ? add_display_matrix(packet, chunk) : 0;
}
