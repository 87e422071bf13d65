#include "video/readers/still.h"

#include "video/demux/still_format.h"
#include "video/error.h"

#include <libavformat/avformat.h>
#include <libavutil/intreadwrite.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define MAX_SPOOLED_BYTES (1L << 32) /* so that an endless pipe does not fill the disk */

enum { TIFF_SIGNATURE_BYTES = 4, SIGNATURE_BYTES = 12, DIRECTORY_START_BYTES = 10 };

bool video_list_files(video_stills *stills, const char *const *paths, int count, siftcu_error *err)
{
    stills->items = av_calloc(count, sizeof *stills->items);
    if (!stills->items)
        return VIDEO_FAIL(err, "out of memory");
    for (; stills->count < count; stills->count++)
        stills->items[stills->count] = (video_still){.path = paths[stills->count], .index = stills->count};
    return true;
}

/* A TIFF's signature is short enough to occur among pixels, so its directory must begin like the first one's too. */
static bool is_same_kind_of_tiff(const uint8_t *first, const uint8_t *other, const uint8_t *end)
{
    if (end - other < SIGNATURE_BYTES)
        return false;
    const int64_t a = first[0] == 'M' ? AV_RB32(first + 4) : AV_RL32(first + 4);
    const int64_t b = first[0] == 'M' ? AV_RB32(other + 4) : AV_RL32(other + 4);
    return FFMAX(a, other - first + b) + DIRECTORY_START_BYTES <= end - first &&
           memcmp(first + a, other + b, DIRECTORY_START_BYTES) == 0;
}

/* Of files that follow each other down a pipe, the libraries would read the first and say nothing. */
static bool check_single(const video_stills *stills, size_t size, siftcu_error *err)
{
    uint8_t *first = mmap(NULL, size, PROT_READ, MAP_SHARED, fileno(stills->spool), 0), *other = first;
    if (first == MAP_FAILED)
        return VIDEO_FAIL(err, "%s", strerror(errno));
    const bool tiff = stills->decode == video_decode_tiff;
    do
        other = memmem(other + 1, first + size - other - 1, first, tiff ? TIFF_SIGNATURE_BYTES : SIGNATURE_BYTES);
    while (other && tiff && !is_same_kind_of_tiff(first, other, first + size));
    munmap(first, size);
    if (other)
        return VIDEO_FAIL(err, "several images of this kind cannot come through a pipe; give them as files");
    return true;
}

static bool spool(video_stills *stills, AVIOContext *bytes, siftcu_error *err)
{
    FILE *copy = stills->spool = tmpfile();
    uint8_t block[1 << 16];
    int count = 0;
    while (copy && !ferror(copy) && (count = avio_read(bytes, block, sizeof block)) > 0) {
        if (avio_tell(bytes) > MAX_SPOOLED_BYTES)
            return VIDEO_FAIL(err, "an image of over %ld GiB must be given as a file", MAX_SPOOLED_BYTES >> 30);
        (void)fwrite(block, 1, count, copy);
    }
    if (!copy || ferror(copy) || fflush(copy) != 0)
        return VIDEO_FAIL(err, "cannot copy it to a temporary file: %s", strerror(errno));
    if (count != AVERROR_EOF)
        return VIDEO_FAIL(err, "%s", av_err2str(count));
    snprintf(stills->spool_path, sizeof stills->spool_path, "/dev/fd/%d", fileno(copy));
    return check_single(stills, avio_tell(bytes), err);
}

bool video_list_still(video_stills *stills, const char *name, AVIOContext *bytes, siftcu_error *err)
{
    stills->decode = video_find_still_format(bytes, name) == VIDEO_STILL_TIFF ? video_decode_tiff : video_decode_heif;
    struct stat status;
    if (strcmp(name, "-") == 0 || stat(name, &status) != 0 || !S_ISREG(status.st_mode)) {
        if (!spool(stills, bytes, err))
            return false;
        name = stills->spool_path;
    }
    if (stills->decode == video_decode_tiff)
        return video_list_tiff_pages(stills, name, err);
    return video_list_files(stills, &name, 1, err);
}

void video_stills_free(video_stills *stills)
{
    av_free(stills->items);
    if (stills->spool)
        fclose(stills->spool);
}
