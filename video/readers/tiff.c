#include "video/readers/image_header.h"

#include "video/limit.h"

#include <libavutil/intreadwrite.h>
#include <libavutil/macros.h>
#include <string.h>

/* From TIFF 6.0, and the specifications of DNG and of the Multi-Picture Format. */
enum {
    TAG_SUBFILE_TYPE = 254,
    TAG_WIDTH = 256,
    TAG_HEIGHT = 257,
    TAG_BITS = 258,
    TAG_COMPRESSION = 259,
    TAG_COLOUR_SPACE = 262,
    TAG_ORIENTATION = 274,
    TAG_TILE_WIDTH = 322,
    TAG_SAMPLE_FORMAT = 339,
    TAG_PICTURE_COUNT = 45057,
    TAG_PICTURE_LIST = 45058,
    TAG_DNG_VERSION = 50706,
};
enum { CLASSIC_TIFF = 42, BIG_TIFF = 43, ENTRY_BYTES = 12, TYPE_SHORT = 3, SPACE_LAB = 8 };
enum { SECOND_PICTURE_OFFSET = 24 }; /* its place in the list */
enum { SUBFILE_REDUCED = 1, SUBFILE_MASK = 4 };
enum { COMPRESSION_OLD_JPEG = 6, COMPRESSION_JPEG = 7, COMPRESSION_ZSTD = 50000, COMPRESSION_WEBP = 50001 };
enum { SAMPLES_SIGNED = 2, SAMPLES_FLOAT = 3 };

/* One directory of tags. */
typedef struct page {
    const uint8_t *file;
    size_t size;
    size_t offset;
} page;

/* 0 past the end. */
static uint32_t read_number(page from, size_t offset, size_t bytes)
{
    if (offset > from.size || bytes > from.size - offset)
        return 0;
    const uint8_t *at = from.file + offset;
    if (from.file[0] == 'M')
        return bytes == 2 ? AV_RB16(at) : AV_RB32(at);
    return bytes == 2 ? AV_RL16(at) : AV_RL32(at);
}

static size_t end_of_entries(page from)
{
    return from.offset + 2 + (size_t)ENTRY_BYTES * read_number(from, from.offset, 2);
}

/* The number that lies so many bytes into a tag's values, or 0 if the tag is absent. */
static uint32_t read_tag_at(page from, uint32_t tag, size_t skipped)
{
    const size_t end = end_of_entries(from);
    for (size_t entry = from.offset + 2; entry < end && entry < from.size; entry += ENTRY_BYTES) {
        if (read_number(from, entry, 2) != tag)
            continue;
        const size_t bytes = read_number(from, entry + 2, 2) == TYPE_SHORT ? 2 : 4;
        const bool fits_in_entry = read_number(from, entry + 4, 4) <= 4 / bytes || tag == TAG_DNG_VERSION;
        return read_number(from, skipped + (fits_in_entry ? entry + 8 : read_number(from, entry + 8, 4)), bytes);
    }
    return 0;
}

static uint32_t read_tag(page from, uint32_t tag)
{
    return read_tag_at(from, tag, 0);
}

/* Smaller copies and masks are not pages. Only links that lead forwards are followed, so a loop ends. */
static int count_further_pages(page from)
{
    const uint32_t width = read_tag(from, TAG_WIDTH);
    int count = 0;
    for (size_t end = end_of_entries(from); read_number(from, end, 4) > end; end = end_of_entries(from)) {
        from.offset = read_number(from, end, 4);
        const bool belongs_to_another = read_tag(from, TAG_SUBFILE_TYPE) & (SUBFILE_REDUCED | SUBFILE_MASK);
        count += read_tag(from, TAG_WIDTH) == width && !belongs_to_another;
    }
    return count;
}

static const char *name_misread_variant(page first)
{
    const uint32_t compression = read_tag(first, TAG_COMPRESSION), samples = read_tag(first, TAG_SAMPLE_FORMAT);
    if (read_tag(first, TAG_DNG_VERSION))
        return NULL;
    if (read_tag(first, TAG_SUBFILE_TYPE) & SUBFILE_REDUCED)
        return "a camera's raw file, or a TIFF that starts with a thumbnail";
    if (compression == COMPRESSION_JPEG || compression == COMPRESSION_OLD_JPEG)
        return "a JPEG-compressed TIFF";
    if (read_tag(first, TAG_TILE_WIDTH))
        return "a tiled TIFF";
    if (samples == SAMPLES_SIGNED)
        return "a TIFF of signed samples";
    return samples == SAMPLES_FLOAT && read_tag(first, TAG_BITS) == 16 ? "a TIFF of 16-bit floats" : NULL;
}

static const char *name_refused_variant(page first)
{
    const uint32_t compression = read_tag(first, TAG_COMPRESSION);
    if (read_tag(first, TAG_DNG_VERSION))
        return "this kind of DNG";
    if (compression == COMPRESSION_ZSTD || compression == COMPRESSION_WEBP)
        return "a TIFF compressed by Zstandard or WebP";
    if (read_tag(first, TAG_BITS) > 16)
        return "a TIFF of floats or 32-bit integers";
    return read_tag(first, TAG_COLOUR_SPACE) == SPACE_LAB ? "a TIFF in Lab colours" : NULL;
}

video_image_header video_tiff_read(const uint8_t *file, size_t size)
{
    page first = {file, size, 0};
    if (size < 8 || (memcmp(file, "II", 2) != 0 && memcmp(file, "MM", 2) != 0))
        return (video_image_header){0};
    const uint32_t version = read_number(first, 2, 2);
    if (version != CLASSIC_TIFF)
        return (video_image_header){.variant = version == BIG_TIFF ? "a BigTIFF" : NULL};
    first.offset = read_number(first, 4, 4);
    const char *misread = name_misread_variant(first);
    return (video_image_header){
        .variant = misread ? misread : name_refused_variant(first),
        .misread = misread,
        .past_limit = video_is_past_limit(read_tag(first, TAG_WIDTH), read_tag(first, TAG_HEIGHT)),
        .further_pages = count_further_pages(first),
        .attachments = FFMAX(read_tag(first, TAG_PICTURE_COUNT), 1) - 1,
        .first_attachment = read_tag_at(first, TAG_PICTURE_LIST, SECOND_PICTURE_OFFSET),
        .orientation = video_orientation_from_exif(read_tag(first, TAG_ORIENTATION)),
    };
}
