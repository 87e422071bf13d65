#include "app/pipeline/reverse_reader.h"

#include "app/cli/interrupt.h"

#include <sys/param.h>

#define CHUNK_BYTES ((size_t)512 << 20) /* of frames and masks: 256 frames of 1080p, or 64 of 4K */
#define FRAME_ALIGNMENT 256

static bool check(reverse_reader *reader, bool succeeded)
{
    return succeeded || job_fail_to_open(reader->work, reader->work->opts->inputs[0]);
}

static const video_frame *read_frame(reverse_reader *reader)
{
    const video_frame *frame = NULL;
    reader->sought = -1;
    check(reader, video_source_read(reader->source, &frame, &reader->work->err) != VIDEO_FAILED);
    return frame;
}

static bool seek(reverse_reader *reader, int64_t index)
{
    if (index == reader->sought)
        return true;
    reader->sought = index;
    return check(reader, video_source_seek(reader->source, (video_position){.index = index}, &reader->work->err));
}

/* Empties the chunk, and plans for frames like this one. */
static void size_chunk(reverse_reader *reader, const siftcu_image *image)
{
    if (reader->pixels)
        siftcu_free(reader->work->context, SIFTCU_MEMORY_DEVICE, reader->pixels);
    reader->pixels = NULL;
    reader->count = 0;
    reader->frame_bytes = roundup(video_image_bytes(image), FRAME_ALIGNMENT);
    const size_t mask_bytes = reader->masks.source ? (size_t)image->width * image->height : 0;
    reader->capacity = (int)MAX(1, MIN(CHUNK_BYTES / (reader->frame_bytes + mask_bytes), (size_t)reader->most_frames));
    masks_limit(&reader->masks, reader->capacity);
}

bool reverse_reader_open(reverse_reader *reader, job *work, int most_frames)
{
    *reader = (reverse_reader){.work = work, .most_frames = most_frames};
    if (!job_open_again(work, &reader->source))
        return false;
    const video_frame *first = read_frame(reader);
    if (!first || !masks_open(&reader->masks, work, most_frames))
        return false;
    reader->first = (masked_frame){first->index, first->time, first->image};
    size_chunk(reader, &first->image);
    return true;
}

void reverse_reader_close(reverse_reader *reader)
{
    masks_close(&reader->masks);
    video_source_close(reader->source);
    if (reader->pixels)
        siftcu_free(reader->work->context, SIFTCU_MEMORY_DEVICE, reader->pixels);
}

const video_frame *reverse_reader_probe(reverse_reader *reader, int64_t index)
{
    return seek(reader, index) ? read_frame(reader) : NULL;
}

static bool allocate(reverse_reader *reader, int64_t last)
{
    job *work = reader->work;
    reader->capacity = (int)MIN(reader->capacity, last - reader->first.index + 1);
    void *memory = NULL;
    const size_t bytes = reader->capacity * reader->frame_bytes;
    job_check(work, 0, siftcu_alloc(work->context, SIFTCU_MEMORY_DEVICE, bytes, &memory, &work->err));
    reader->pixels = memory;
    return memory;
}

static bool append(reverse_reader *reader, const video_frame *frame)
{
    job *work = reader->work;
    uint8_t *pixels = reader->pixels + reader->count * reader->frame_bytes;
    masked_frame *copy = &reader->chunk[reader->count++];
    *copy = (masked_frame){frame->index, frame->time, frame->image};
    copy->image.pixels = pixels;
    copy->image.memory = SIFTCU_MEMORY_DEVICE;
    copy->image.stream = NULL;
    return job_check(work, 0, siftcu_wait_for_stream(work->context, frame->stream, &work->err)) &&
           job_check(
               work, 0,
               siftcu_copy(work->context, pixels, frame->image.pixels, video_image_bytes(&frame->image), &work->err)) &&
           masks_attach(&reader->masks, frame->index, &copy->image);
}

static int64_t chunk_start(const reverse_reader *reader, int64_t last)
{
    return MAX(reader->first.index, last - reader->capacity + 1);
}

/* Gives the index that the next chunk is to end at. The chunk is left empty by a gap in the frames' numbers, and by a
 * frame larger than planned for. */
static int64_t load_chunk(reverse_reader *reader, int64_t last)
{
    reader->count = 0;
    if (!reader->pixels && !allocate(reader, last))
        return -1;
    const int64_t start = chunk_start(reader, last);
    const video_frame *frame = reverse_reader_probe(reader, start);
    for (; frame && frame->index <= last; frame = read_frame(reader)) {
        if (video_image_bytes(&frame->image) > reader->frame_bytes) {
            size_chunk(reader, &frame->image);
            return last;
        }
        if (!append(reader, frame))
            return -1;
        if (frame->index == last)
            break;
        video_source_release(reader->source);
    }
    return start - 1;
}

bool reverse_reader_holds(const reverse_reader *reader, int64_t index)
{
    return reader->count > 0 && reader->chunk[0].index <= index && index <= reader->asked;
}

bool reverse_reader_poll(reverse_reader *reader, int64_t index, double seconds)
{
    return reverse_reader_holds(reader, index) ||
           (seek(reader, chunk_start(reader, index)) && video_source_poll(reader->source, seconds));
}

const masked_frame *reverse_reader_read(reverse_reader *reader, int64_t index)
{
    if (index > reader->asked)
        reader->count = 0;
    reader->asked = index;
    for (int64_t last = index; !reverse_reader_holds(reader, index);) {
        if (last < reader->first.index) {
            reader->work->err = (siftcu_error){"the file changed while it was being read"};
            check(reader, false);
            return NULL;
        }
        last = load_chunk(reader, last);
        if (reader->work->failed || interrupt_signal())
            return NULL;
        /* The decoder makes its way from the key frame to the next chunk while this one is tracked. */
        if (last >= reader->first.index && !seek(reader, chunk_start(reader, last)))
            return NULL;
    }
    while (reader->chunk[reader->count - 1].index > index)
        reader->count--;
    return &reader->chunk[reader->count - 1];
}
