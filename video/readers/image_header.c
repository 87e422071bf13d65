#include "video/readers/image_header.h"

#include "video/limit.h"

#include <libavutil/intreadwrite.h>
#include <string.h>

typedef struct bytes {
    const uint8_t *at;
    size_t size;
} bytes;

/* Empty past the end. */
static bytes after(bytes data, size_t count)
{
    return count < data.size ? (bytes){data.at + count, data.size - count} : (bytes){data.at, 0};
}

static bool has_at(bytes data, size_t offset, const char *text)
{
    return after(data, offset).size >= strlen(text) && memcmp(data.at + offset, text, strlen(text)) == 0;
}

static video_orientation read_exif(bytes block)
{
    block = after(block, has_at(block, 0, "Exif") ? 6 : 0);
    return video_tiff_read(block.at, block.size).orientation;
}

/* FFmpeg calls a JPEG invalid, without a word on its size, if it is short for the size that it claims. */
static video_image_header read_jpeg(bytes file)
{
    enum { MARKER = 0xff, HUFFMAN_FRAME = 0xc0, ARITHMETIC_FRAME = 0xc9, SCAN = 0xda, APP2 = 0xe2 };
    video_image_header header = {0};
    for (bytes rest = after(file, 2); rest.size >= 9 && rest.at[0] == MARKER && rest.at[1] != SCAN;
         rest = after(rest, 2 + (size_t)AV_RB16(rest.at + 2))) {
        const int kind = rest.at[1];
        if (kind >= HUFFMAN_FRAME && kind <= HUFFMAN_FRAME + 3)
            header.past_limit = video_is_past_limit(AV_RB16(rest.at + 7), AV_RB16(rest.at + 5));
        if (kind >= ARITHMETIC_FRAME && kind <= ARITHMETIC_FRAME + 2)
            header.variant = "a JPEG with arithmetic coding";
        if (kind == APP2 && has_at(rest, 4, "MPF")) {
            const video_image_header index = video_tiff_read(rest.at + 8, rest.size - 8);
            header.attachments = index.attachments;
            header.first_attachment = rest.at + 8 - file.at + index.first_attachment;
        }
    }
    return header;
}

static video_image_header read_png(bytes file)
{
    for (bytes rest = after(file, 8); rest.size >= 8; rest = after(rest, 12 + (size_t)AV_RB32(rest.at)))
        if (has_at(rest, 4, "eXIf"))
            return (video_image_header){.orientation = read_exif(after(rest, 8))};
    return (video_image_header){0};
}

static video_image_header read_webp(bytes file)
{
    video_image_header header = {0};
    for (bytes rest = after(file, 12); rest.size >= 8; rest = after(rest, 8 + (AV_RL32(rest.at + 4) + 1UL) / 2 * 2)) {
        if (has_at(rest, 0, "EXIF"))
            header.orientation = read_exif(after(rest, 8));
        if (has_at(rest, 0, "ANIM"))
            header.variant = "an animated WebP";
    }
    return header;
}

/* Goes through a run of boxes, and into those that hold an image's items and properties. */
static void read_boxes(video_image_header *header, bytes rest)
{
    while (rest.size >= 9) {
        size_t step = AV_RB32(rest.at);
        if (has_at(rest, 4, "iprp") || has_at(rest, 4, "ipco"))
            step = 8;
        else if (has_at(rest, 4, "meta"))
            step = 12;
        else if (has_at(rest, 4, "iinf"))
            step = rest.at[8] == 0 ? 14 : 16;
        else if (has_at(rest, 4, "infe") && has_at(rest, rest.at[8] == 2 ? 16 : 18, "grid"))
            *header = (video_image_header){.variant = "a HEIC or AVIF image that is made of tiles", .misread = true};
        else if (has_at(rest, 4, "irot") && rest.at[8] % 4)
            header->orientation = video_orientation_from_exif((const uint32_t[]){1, 8, 3, 6}[rest.at[8] % 4]);
        else if (has_at(rest, 4, "imir"))
            *(rest.at[8] % 2 ? &header->orientation.flip_x : &header->orientation.flip_y) ^= true;
        rest = after(rest, step ? step : rest.size);
    }
}

static video_image_header read_heif(bytes file)
{
    video_image_header header = {.variant = has_at(file, 8, "avif") ? NULL : "a HEIC image"};
    read_boxes(&header, file);
    return header;
}

video_image_header video_image_header_read(const uint8_t *file, size_t size)
{
    const bytes all = {file, size};
    if (has_at(all, 0, "\xff\xd8"))
        return read_jpeg(all);
    if (has_at(all, 0, "\x89PNG"))
        return read_png(all);
    if (has_at(all, 0, "RIFF") && has_at(all, 8, "WEBP"))
        return read_webp(all);
    if (has_at(all, 4, "ftypavif") || has_at(all, 4, "ftyphei") || has_at(all, 4, "ftypmif1"))
        return read_heif(all);
    return video_tiff_read(file, size);
}

static bool name_obstacle(const video_image_header *header, siftcu_error *err)
{
    if (header->past_limit)
        return video_explain_limit(err);
    return VIDEO_FAIL(err, "FFmpeg cannot read %s; convert it to PNG", header->variant);
}

bool video_image_header_check(const video_image_header *header, siftcu_error *err)
{
    return !(header->past_limit || header->misread) || name_obstacle(header, err);
}

void video_image_header_explain(const video_image_header *header, siftcu_error *err)
{
    if (header->variant && !video_lacked_memory(err))
        name_obstacle(header, err);
}
