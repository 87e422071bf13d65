#include "app/pipeline/frame_log.h"

#include "app/cli/report.h"

#include <stdlib.h>
#include <sys/param.h>

#define MARGIN_SHARE 8 /* the last eighth of the limit is about to be written over */

/* A hole in the file reads as no bytes. */
typedef struct log_entry {
    off_t start; /* counted as `written` is */
    size_t bytes;
} log_entry;

/* A frame is stored as its struct and then these arrays, each of which leaves the next aligned. */
enum { POINTS, CHOSEN, SURFACES, STAGE_TIMES, ERRORS, ARRAYS };

static void measure_arrays(const siftcu_tracked_frame *tracked, size_t bytes[ARRAYS])
{
    bytes[POINTS] = tracked->count * sizeof *tracked->points;
    bytes[CHOSEN] = tracked->chosen_count * sizeof *tracked->chosen;
    bytes[SURFACES] = tracked->surface_count * sizeof *tracked->surfaces;
    bytes[STAGE_TIMES] = tracked->stage_ms ? SIFTCU_STAGE_COUNT * sizeof *tracked->stage_ms : 0;
    bytes[ERRORS] = tracked->count * sizeof *tracked->errors;
}

void frame_log_close(frame_log *log)
{
    spill_file_close(&log->frames);
    spill_file_close(&log->entries);
    *log = (frame_log){0};
}

static off_t offset_of(const frame_log *log, off_t start)
{
    return log->limit ? start % log->limit : start;
}

/* Gives no bytes for a frame that began more than `reach` ago, in a log that has a limit. */
static bool read_entry(const frame_log *log, int64_t index, off_t reach, log_entry *entry)
{
    *entry = (log_entry){0};
    if (index < 0 || index >= log->end)
        return true;
    if (!spill_file_read(&log->entries, index * (off_t)sizeof *entry, entry, sizeof *entry))
        return false;
    if (log->limit && log->written - entry->start > reach)
        entry->bytes = 0;
    return true;
}

/* Takes the place of the frame's earlier version if it fits there. The last frame of a lap may run past the limit. */
static bool make_room(frame_log *log, int64_t index, log_entry *entry)
{
    log_entry old;
    if (!read_entry(log, index, 0, &old))
        return false;
    entry->start = old.bytes >= entry->bytes ? old.start : log->written;
    log->written = MAX(log->written, entry->start + (off_t)entry->bytes);
    return true;
}

bool frame_log_write(frame_log *log, const logged_frame *frame)
{
    if (!log->frames.file && !(spill_file_open_temporary(&log->frames, log->optional) &&
                               spill_file_open_temporary(&log->entries, log->optional)))
        return false;
    const siftcu_tracked_frame *tracked = &frame->tracked;
    const void *arrays[ARRAYS] = {tracked->points, tracked->chosen, tracked->surfaces, tracked->stage_ms,
                                  tracked->errors};
    size_t bytes[ARRAYS];
    measure_arrays(tracked, bytes);
    log_entry entry = {.bytes = sizeof *frame};
    for (int i = 0; i < ARRAYS; i++)
        entry.bytes += bytes[i];
    if (!make_room(log, frame->index, &entry))
        return false;

    off_t offset = offset_of(log, entry.start);
    if (!spill_file_write(&log->frames, offset, frame, sizeof *frame))
        return false;
    offset += sizeof *frame;
    for (int i = 0; i < ARRAYS; offset += (off_t)bytes[i++])
        if (!spill_file_write(&log->frames, offset, arrays[i], bytes[i]))
            return false;
    if (!spill_file_write(&log->entries, frame->index * (off_t)sizeof entry, &entry, sizeof entry))
        return false;
    log->end = MAX(log->end, frame->index + 1);
    return true;
}

bool frame_log_holds(const frame_log *log, int64_t index, bool *held)
{
    log_entry entry;
    const bool read = read_entry(log, index, log->limit - log->limit / MARGIN_SHARE, &entry);
    *held = read && entry.bytes > 0;
    return read;
}

static bool reserve(frame_buffer *buffer, size_t bytes)
{
    if (bytes <= buffer->capacity)
        return true;
    free(buffer->arrays);
    buffer->arrays = malloc(2 * bytes);
    buffer->capacity = buffer->arrays ? 2 * bytes : 0;
    if (!buffer->arrays)
        return report_error("out of memory");
    return true;
}

static void point_to_arrays(siftcu_tracked_frame *tracked, const char *memory)
{
    size_t bytes[ARRAYS];
    const void *arrays[ARRAYS];
    measure_arrays(tracked, bytes);
    for (int i = 0; i < ARRAYS; i++) {
        arrays[i] = bytes[i] > 0 ? memory : NULL;
        memory += bytes[i];
    }
    tracked->points = arrays[POINTS];
    tracked->chosen = arrays[CHOSEN];
    tracked->surfaces = arrays[SURFACES];
    tracked->stage_ms = arrays[STAGE_TIMES];
    tracked->errors = arrays[ERRORS];
    tracked->descriptors = NULL;
}

const logged_frame *frame_log_read(const frame_log *log, int64_t index, frame_buffer *buffer)
{
    logged_frame *frame = &buffer->frame;
    *frame = (logged_frame){.index = -1};
    log_entry entry;
    if (!read_entry(log, index, log->limit, &entry))
        return NULL;
    if (entry.bytes == 0)
        return frame;
    const off_t offset = offset_of(log, entry.start);
    if (!reserve(buffer, entry.bytes) || !spill_file_read(&log->frames, offset, frame, sizeof *frame) ||
        !spill_file_read(&log->frames, offset + (off_t)sizeof *frame, buffer->arrays, entry.bytes - sizeof *frame))
        return NULL;
    point_to_arrays(&frame->tracked, buffer->arrays);
    return frame;
}

void frame_buffer_free(const frame_buffer *buffer)
{
    free(buffer->arrays);
}

const siftcu_chosen_point *frame_find_point(const siftcu_tracked_frame *tracked, int64_t id, int *next)
{
    while (*next < tracked->chosen_count && tracked->chosen[*next].id < id)
        ++*next;
    return *next < tracked->chosen_count && tracked->chosen[*next].id == id ? &tracked->chosen[*next] : NULL;
}

const siftcu_surface *frame_find_surface(const siftcu_tracked_frame *tracked, int64_t id)
{
    for (int i = 0; i < tracked->surface_count; i++)
        if (tracked->surfaces[i].id == id)
            return &tracked->surfaces[i];
    return NULL;
}
