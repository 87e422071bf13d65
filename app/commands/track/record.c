#include "app/commands/track/record.h"

#include <string.h>
#include <sys/param.h>

track_record track_record_of(const video_frame *frame, const siftcu_tracked_frame *tracked)
{
    const track_picture picture = {frame->width, frame->height, frame->pixel_aspect, frame->duration,
                                   frame->orientation};
    return (track_record){frame->index, frame->time, picture, *tracked};
}

static size_t array_bytes(const void *array, int count, size_t bytes_each)
{
    return array ? roundup(count * bytes_each, _Alignof(track_record)) : 0;
}

size_t track_record_bytes(const track_record *record)
{
    const siftcu_tracked_frame *tracked = &record->tracked;
    return sizeof *record + array_bytes(tracked->points, tracked->count, sizeof *tracked->points) +
           array_bytes(tracked->errors, tracked->count, sizeof *tracked->errors) +
           array_bytes(tracked->descriptors, tracked->count, SIFTCU_DESCRIPTOR_BYTES) +
           array_bytes(tracked->chosen, tracked->chosen_count, sizeof *tracked->chosen) +
           array_bytes(tracked->surfaces, tracked->surface_count, sizeof *tracked->surfaces);
}

static const void *append_array(char **end, const void *array, int count, size_t bytes_each)
{
    if (!array)
        return NULL;
    const void *copy = memcpy(*end, array, count * bytes_each);
    *end += array_bytes(array, count, bytes_each);
    return copy;
}

track_record *track_record_copy(void *memory, const track_record *record)
{
    track_record *copy = memory;
    *copy = *record;
    siftcu_tracked_frame *tracked = &copy->tracked;
    char *end = (char *)(copy + 1);
    tracked->points = append_array(&end, tracked->points, tracked->count, sizeof *tracked->points);
    tracked->errors = append_array(&end, tracked->errors, tracked->count, sizeof *tracked->errors);
    tracked->descriptors = append_array(&end, tracked->descriptors, tracked->count, SIFTCU_DESCRIPTOR_BYTES);
    tracked->chosen = append_array(&end, tracked->chosen, tracked->chosen_count, sizeof *tracked->chosen);
    tracked->surfaces = append_array(&end, tracked->surfaces, tracked->surface_count, sizeof *tracked->surfaces);
    return copy;
}
