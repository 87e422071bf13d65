/* The pages of a TIFF. Samples of 8 bits or more keep their values; libtiff turns other pages into 8-bit RGBA. */
#include "video/limit.h"
#include "video/pixels/convert.h"
#include "video/pixels/pixel_format.h"
#include "video/readers/still.h"

#include <libavutil/avstring.h>
#include <libavutil/imgutils.h>
#include <libdeflate.h>
#include <math.h>
#include <tiffio.h>

/* The decoders that only warn when they have had to make up pixels. */
#define CONCEALING_MODULES "JPEGLib,PackBitsDecode,Fax3Decode1D,Fax3Decode2D,Fax4Decode"
#define DEFLATE_OVERHEAD 1024 /* bytes; a stream of a few pixels is longer than they are */

typedef struct page {
    uint32_t width, height, kind;
    uint32_t block_width, block_height; /* of a tile or a strip */
    uint16_t bits, samples, sample_format, photometric, planar, compression, orientation;
} page;

static int hear_error(TIFF *tiff, void *listener, const char *module, const char *format, va_list arguments)
{
    (void)module;
    siftcu_error *fault = listener;
    char text[200];
    vsnprintf(text, sizeof text, format, arguments);
    const char *cause = text;
    if (tiff && av_strstart(text, TIFFFileName(tiff), &cause))
        cause += strspn(cause, ": ");
    if (!fault->message[0])
        (void)VIDEO_FAIL(fault, "a damaged or unsupported TIFF: %s", cause);
    return true;
}

static int hear_warning(TIFF *tiff, void *listener, const char *module, const char *format, va_list arguments)
{
    if (av_match_name(module, CONCEALING_MODULES))
        hear_error(tiff, listener, module, format, arguments);
    return true;
}

/* In the mode, m maps no memory, O reads no list of strips, and h reads no directory. */
static TIFF *open_tiff(const char *path, const char *mode, siftcu_error *fault)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return VIDEO_FAIL_AS(NULL, fault, "out of memory");
    TIFFOpenOptionsSetErrorHandlerExtR(options, hear_error, fault);
    TIFFOpenOptionsSetWarningHandlerExtR(options, hear_warning, fault);
    TIFF *tiff = TIFFOpenExt(path, mode, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

static page describe_page(TIFF *tiff)
{
    page tags = {.photometric = PHOTOMETRIC_MINISBLACK};
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &tags.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &tags.height);
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &tags.kind);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &tags.photometric);
    /* OpenCV saves floats so. Their XYZ is near enough to RGB, and libtiff's own RGB would clip them at 1. */
    if (tags.photometric == PHOTOMETRIC_LOGLUV && TIFFSetField(tiff, TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT))
        tags.photometric = PHOTOMETRIC_RGB;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &tags.bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &tags.samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &tags.sample_format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &tags.planar);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &tags.compression);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &tags.orientation);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &tags.block_height);
    tags.block_width = tags.width;
    tags.block_height = FFMIN(tags.block_height, tags.height);
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &tags.block_width);
    TIFFGetField(tiff, TIFFTAG_TILELENGTH, &tags.block_height);
    return tags;
}

/* Not every writer marks a smaller copy as one, so that is also known by its shape, which rounding leaves within a
 * pixel of the first page's. */
static bool is_frame(const page *tags, const page *first)
{
    if (tags->kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK))
        return false;
    if (tags->kind & FILETYPE_PAGE || tags->width >= first->width)
        return true;
    return fabs((double)tags->width * first->height - (double)tags->height * first->width) >
           FFMAX(first->width, first->height);
}

/* Past 4 GiB, ImageJ gives a stack one directory, and only its description tells of the rest. */
static int64_t count_declared_pages(TIFF *tiff)
{
    const char *text = "";
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
    const char *count = av_strstart(text, "ImageJ=", NULL) ? strstr(text, "\nimages=") : NULL;
    return count ? av_clip64(strtoll(strchr(count, '=') + 1, NULL, 10), 0, INT_MAX) : 0;
}

bool video_list_tiff_pages(video_stills *pages, const char *path, siftcu_error *err)
{
    siftcu_error *fault = &pages->unlisted.cause;
    TIFF *tiff = open_tiff(path, "rmO", fault);
    if (!tiff)
        return VIDEO_FAIL(err, "%s", fault->message[0] ? fault->message : VIDEO_NOT_VIDEO);
    const int64_t declared = count_declared_pages(tiff);
    page first = {0};
    bool added = true, last = false;
    do {
        *fault = (siftcu_error){0};
        last = TIFFLastDirectory(tiff);
        const page tags = describe_page(tiff);
        if (!is_frame(&tags, &first))
            continue;
        if (pages->count == 0)
            first = tags;
        added = video_stills_add(pages, (video_still){path, TIFFCurrentDirOffset(tiff), pages->count}, err);
    } while (added && !last && TIFFReadDirectory(tiff));
    TIFFClose(tiff);
    if (!added)
        return false;
    if (pages->count == 0)
        return VIDEO_FAIL(err, "a camera's raw file, or a TIFF that holds only a thumbnail; develop it first");
    pages->unlisted.lost = FFMAX(declared - pages->count, !last);
    if (pages->unlisted.lost > 0)
        (void)VIDEO_FAIL(fault, "the pages after page %d cannot be found", pages->count);
    return true;
}

static bool is_float(const page *tags)
{
    return tags->sample_format == SAMPLEFORMAT_IEEEFP || tags->sample_format == SAMPLEFORMAT_INT || tags->bits > 16;
}

/* One that holds every value, or none for a page that libtiff must convert. Samples past the fourth are left out. */
static enum AVPixelFormat choose_format(const page *tags)
{
    static const enum AVPixelFormat formats[][4] = {
        {AV_PIX_FMT_GRAY8, AV_PIX_FMT_YA8, AV_PIX_FMT_RGB24, AV_PIX_FMT_RGBA},
        {AV_PIX_FMT_GRAY16, AV_PIX_FMT_YA16, AV_PIX_FMT_RGB48, AV_PIX_FMT_RGBA64},
        {AV_PIX_FMT_GRAYF32, AV_PIX_FMT_GRAYF32, AV_PIX_FMT_GBRPF32, AV_PIX_FMT_GBRAPF32},
    };
    const bool whole_bytes = tags->bits == 8 || tags->bits == 16 || tags->bits == 32 || tags->bits == 64;
    if (tags->bits < 8 || tags->photometric > PHOTOMETRIC_RGB || tags->sample_format > SAMPLEFORMAT_VOID ||
        (is_float(tags) && !whole_bytes))
        return AV_PIX_FMT_NONE;
    return formats[is_float(tags) ? 2 : tags->bits > 8][FFMIN(tags->samples, 4) - 1];
}

/* libtiff leaves whole bytes in the host's order, and packed samples with their highest bit first. */
static double read_sample(const page *tags, const void *row, size_t i)
{
    const bool real = tags->sample_format == SAMPLEFORMAT_IEEEFP, sign = tags->sample_format == SAMPLEFORMAT_INT;
    switch (tags->bits) {
    case 8:
        return sign ? ((const int8_t *)row)[i] : ((const uint8_t *)row)[i];
    case 16:
        if (real)
            return video_from_half(((const uint16_t *)row)[i]);
        return sign ? ((const int16_t *)row)[i] : ((const uint16_t *)row)[i];
    case 32:
        if (real)
            return ((const float *)row)[i];
        return sign ? ((const int32_t *)row)[i] : (double)((const uint32_t *)row)[i];
    case 64:
        return real ? ((const double *)row)[i] : (double)((const int64_t *)row)[i];
    default: {
        const uint8_t *at = (const uint8_t *)row + i * tags->bits / 8;
        const uint32_t window = at[0] << 16 | at[1] << 8 | at[2];
        return window >> (24 - i * tags->bits % 8 - tags->bits) & ((1U << tags->bits) - 1);
    }
    }
}

/* Stores one row of a block, which holds either every sample of its pixels or those of one plane. */
static void store_row(AVFrame *frame, const page *tags, const uint8_t *row, int plane, int left, ptrdiff_t y)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    const bool inverted = tags->photometric == PHOTOMETRIC_MINISWHITE;
    const size_t samples = tags->planar == PLANARCONFIG_SEPARATE ? 1 : tags->samples;
    const size_t width = FFMIN((int)tags->block_width, frame->width - left), step = layout->comp[0].step;
    const bool same_type = layout->comp[0].depth == tags->bits && !inverted &&
                           is_float(tags) == (tags->sample_format == SAMPLEFORMAT_IEEEFP);
    if (same_type && step * 8 == samples * tags->bits && samples == layout->nb_components) {
        memcpy(frame->data[0] + y * frame->linesize[0] + left * step, row, width * step);
        return;
    }
    const double white = is_float(tags) ? 0 : (1 << tags->bits) - 1;
    for (size_t sample = 0; sample < samples && plane + sample < layout->nb_components; sample++) {
        const AVComponentDescriptor place = layout->comp[plane + sample];
        const bool inverts = inverted && plane + sample == 0;
        uint8_t *to = frame->data[place.plane] + y * frame->linesize[place.plane] + left * step + place.offset;
        for (size_t x = 0; x < width; x++, to += step) {
            const double stored = read_sample(tags, row, x * samples + sample);
            const double value = inverts ? white - stored : stored;
            if (place.depth == 8)
                *to = (uint8_t)value;
            else if (place.depth == 16)
                *(uint16_t *)to = (uint16_t)value;
            else
                *(float *)to = (float)value;
        }
    }
}

/* libtiff stops inflating once it has enough bytes, and so takes a corrupt stream without reaching its checksum. */
static bool check_deflated(TIFF *tiff, uint32_t number, uint8_t *block, size_t block_bytes, siftcu_error *fault)
{
    const tmsize_t size = (tmsize_t)FFMIN(TIFFGetStrileByteCount(tiff, number), 2 * block_bytes + DEFLATE_OVERHEAD);
    uint8_t *stream = malloc(size + 1);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    const bool allocated = stream && inflater;
    size_t inflated;
    if (!allocated)
        (void)VIDEO_FAIL(fault, "out of memory");
    else if ((TIFFIsTiled(tiff) ? TIFFReadRawTile : TIFFReadRawStrip)(tiff, number, stream, size) == size &&
             libdeflate_zlib_decompress(inflater, stream, size, block, block_bytes, &inflated) != LIBDEFLATE_SUCCESS)
        (void)VIDEO_FAIL(fault, "a damaged TIFF: its pixels fail their checksum");
    libdeflate_free_decompressor(inflater);
    free(stream);
    return allocated;
}

static bool read_block(TIFF *tiff, const page *tags, uint32_t number, uint8_t *block, size_t bytes, siftcu_error *fault)
{
    const bool deflated = tags->compression == COMPRESSION_ADOBE_DEFLATE || tags->compression == COMPRESSION_DEFLATE;
    if (deflated && !check_deflated(tiff, number, block, bytes, fault))
        return false;
    return (TIFFIsTiled(tiff) ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, number, block, -1) >= 0;
}

static bool read_samples(TIFF *tiff, const page *tags, AVFrame *frame, siftcu_error *fault)
{
    const size_t row_bytes = TIFFIsTiled(tiff) ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
    const size_t block_bytes = row_bytes * tags->block_height;
    uint8_t *block = video_allocate(block_bytes + 2, fault); /* packed samples are read in threes */
    const int planes = tags->planar == PLANARCONFIG_SEPARATE ? FFMIN(tags->samples, 4) : 1;
    bool sound = block;
    uint32_t number = 0;
    for (int plane = 0; plane < planes; plane++)
        for (uint32_t top = 0; top < tags->height; top += tags->block_height)
            for (uint32_t left = 0; sound && left < tags->width; left += tags->block_width) {
                sound = read_block(tiff, tags, number++, block, block_bytes, fault);
                for (uint32_t y = 0; sound && y < FFMIN(tags->block_height, tags->height - top); y++)
                    store_row(frame, tags, block + y * row_bytes, plane, (int)left, top + y);
            }
    free(block);
    return sound;
}

/* Asking for the page's own orientation leaves it as it is stored. */
static bool read_converted(TIFF *tiff, const page *tags, AVFrame *frame)
{
    frame->linesize[0] = 4 * frame->width;
    return TIFFReadRGBAImageOriented(tiff, tags->width, tags->height, (uint32_t *)frame->data[0], tags->orientation,
                                     true) > 0;
}

static bool decode_page(TIFF *tiff, video_picture *picture, siftcu_error *fault)
{
    *fault = (siftcu_error){0}; /* a tag that cannot be read harms no pixel */
    const page tags = describe_page(tiff);
    if (video_is_past_limit(tags.width, tags.height) || video_is_past_limit(tags.block_width, tags.block_height))
        return video_explain_limit(fault);
    const enum AVPixelFormat format = choose_format(&tags);
    const bool converted = format == AV_PIX_FMT_NONE;
    if (!video_reserve_frame(&picture->stored, converted ? AV_PIX_FMT_BGR32 : format, (int)tags.width, (int)tags.height,
                             fault))
        return false;
    const bool simply_coded = tags.compression == COMPRESSION_NONE || tags.compression == COMPRESSION_LZW ||
                              tags.compression == COMPRESSION_ADOBE_DEFLATE;
    picture->lossless = tags.compression != COMPRESSION_JPEG && tags.compression != COMPRESSION_OJPEG;
    picture->frame.orientation = video_orientation_from_exif(tags.orientation);
    picture->frame.portable = simply_coded && (format == AV_PIX_FMT_GRAY8 || format == AV_PIX_FMT_RGB24) &&
                              !TIFFIsTiled(tiff) && !TIFFIsBigTIFF(tiff) && tags.orientation == ORIENTATION_TOPLEFT &&
                              tags.photometric == (tags.samples == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    if (converted)
        return read_converted(tiff, &tags, picture->stored);
    return read_samples(tiff, &tags, picture->stored, fault);
}

bool video_decode_tiff(const video_still *still, video_picture *picture, siftcu_error *fault)
{
    TIFF *tiff = open_tiff(still->path, "rmh", fault);
    const bool decoded = tiff && TIFFSetSubDirectory(tiff, still->page) && decode_page(tiff, picture, fault);
    if (tiff)
        TIFFClose(tiff);
    if (!decoded && !fault->message[0])
        return VIDEO_FAIL(fault, "a damaged TIFF");
    return decoded;
}
