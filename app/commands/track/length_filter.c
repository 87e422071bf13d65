#include "app/commands/track/length_filter.h"

#include <stdlib.h>
#include <string.h>

typedef struct held_frame {
    struct held_frame *next;
    track_record *record; /* a copy, with at least one point */
    size_t capacity;      /* in bytes */
} held_frame;

typedef struct track_length {
    int64_t rows;
    int64_t last_frame; /* by frames_added */
} track_length;

static int64_t last_id_of(const track_record *record)
{
    return record->tracked.points[record->tracked.count - 1].track;
}

static track_length *length_of(const length_filter *filter, int64_t id)
{
    return &filter->lengths[id - filter->first_id];
}

static bool is_short(const length_filter *filter, int64_t id)
{
    return id >= filter->first_id && length_of(filter, id)->rows < filter->min_length;
}

/* A short track is needed until its last row has been left out. */
static void forget_old_tracks(length_filter *filter)
{
    int64_t id = filter->first_id;
    while (id < filter->undecided_id &&
           (!is_short(filter, id) || length_of(filter, id)->last_frame <= filter->frames_written))
        id++;
    if (id > filter->first_id)
        memmove(filter->lengths, length_of(filter, id), (filter->end_id - id) * sizeof *filter->lengths);
    filter->first_id = id;
}

/* Leaves half of the array free, so that moving it costs little for each track. */
static bool reserve_tracks(length_filter *filter, int64_t end_id)
{
    if (end_id - filter->first_id <= filter->capacity)
        return true;
    forget_old_tracks(filter);
    const int64_t capacity = 2 * (end_id - filter->first_id);
    if (capacity <= filter->capacity)
        return true;
    track_length *lengths = reallocarray(filter->lengths, capacity, sizeof *lengths);
    if (!lengths)
        return false;
    filter->lengths = lengths;
    filter->capacity = capacity;
    return true;
}

/* Gives the first spare frame so many bytes. Frames are reused, since fresh pages cost more than the copying. */
static bool reserve_frame(length_filter *filter, size_t bytes)
{
    if (!filter->spare)
        filter->spare = calloc(1, sizeof *filter->spare);
    held_frame *frame = filter->spare;
    if (frame && frame->capacity < bytes) {
        free(frame->record);
        frame->record = malloc(bytes);
        frame->capacity = frame->record ? bytes : 0;
    }
    return frame && frame->record;
}

static void hold_frame(length_filter *filter, const track_record *record)
{
    held_frame *frame = filter->spare;
    filter->spare = frame->next;
    frame->next = NULL;
    track_record_copy(frame->record, record);
    if (filter->oldest)
        filter->newest->next = frame;
    else
        filter->oldest = frame;
    filter->newest = frame;
    filter->frames_added++;
}

static void count_rows(length_filter *filter, const track_record *record)
{
    for (; filter->end_id <= last_id_of(record); filter->end_id++)
        *length_of(filter, filter->end_id) = (track_length){0, filter->frames_added};
    for (int i = 0; i < record->tracked.count; i++) {
        const int64_t id = record->tracked.points[i].track;
        if (id < filter->first_id)
            continue;
        track_length *length = length_of(filter, id);
        length->rows++;
        length->last_frame = filter->frames_added;
    }
}

/* A track has ended unless it has a row in `earliest_frame` or later. */
static void decide_tracks(length_filter *filter, int64_t earliest_frame)
{
    for (; filter->undecided_id < filter->end_id; filter->undecided_id++) {
        if (!is_short(filter, filter->undecided_id))
            continue;
        const track_length *length = length_of(filter, filter->undecided_id);
        if (length->last_frame >= earliest_frame)
            return;
        filter->left_out += length->rows > 0;
    }
}

/* In place: the arrays are the filter's own copies. */
static void remove_short_tracks(const length_filter *filter, siftcu_tracked_frame *tracked)
{
    siftcu_track_point *points = (siftcu_track_point *)tracked->points;
    float *errors = (float *)tracked->errors;
    uint8_t(*descriptors)[SIFTCU_DESCRIPTOR_BYTES] = (void *)tracked->descriptors;
    int kept = 0;
    for (int i = 0; i < tracked->count; i++) {
        if (is_short(filter, points[i].track))
            continue;
        points[kept] = points[i];
        errors[kept] = errors[i];
        if (descriptors)
            memmove(descriptors[kept], descriptors[i], sizeof *descriptors);
        kept++;
    }
    tracked->count = kept;
}

static bool write_decided_frames(length_filter *filter)
{
    bool written = true;
    while (filter->oldest && last_id_of(filter->oldest->record) < filter->undecided_id) {
        held_frame *frame = filter->oldest;
        remove_short_tracks(filter, &frame->record->tracked);
        written &= filter->write(filter->writer, frame->record);
        filter->frames_written++;
        filter->oldest = frame->next;
        frame->next = filter->spare;
        filter->spare = frame;
    }
    return written;
}

static bool end_all_tracks(length_filter *filter)
{
    decide_tracks(filter, INT64_MAX);
    return write_decided_frames(filter);
}

static bool add_points(length_filter *filter, const track_record *record)
{
    if (!reserve_tracks(filter, last_id_of(record) + 1) || !reserve_frame(filter, track_record_bytes(record))) {
        filter->out_of_memory = true;
        return false;
    }
    hold_frame(filter, record);
    count_rows(filter, record);
    decide_tracks(filter, filter->frames_added - SIFTCU_MAX_HIDDEN_FRAMES);
    return write_decided_frames(filter);
}

bool length_filter_add(length_filter *filter, const track_record *record)
{
    if (filter->min_length <= 1)
        return filter->write(filter->writer, record);
    bool written = true;
    if (record->tracked.status == SIFTCU_MOTION_FIRST || record->tracked.status == SIFTCU_MOTION_CUT)
        written = end_all_tracks(filter);
    if (record->tracked.count == 0) /* any number of these may come while a frame is held, so they must not queue */
        return filter->write(filter->writer, record) && written;
    return add_points(filter, record) && written;
}

void length_filter_finish(length_filter *filter)
{
    end_all_tracks(filter);
    while (filter->spare) {
        held_frame *frame = filter->spare;
        filter->spare = frame->next;
        free(frame->record);
        free(frame);
    }
    free(filter->lengths);
}
