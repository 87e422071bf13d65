#include "app/commands/track/record.h"

#include <string.h>
#include <sys/param.h>

static size_t array_bytes(const track_record *record, const void *array, size_t bytes_each)
{
    return array ? roundup(record->tracked.count * bytes_each, _Alignof(track_record)) : 0;
}

size_t track_record_bytes(const track_record *record)
{
    const siftcu_tracked_frame *tracked = &record->tracked;
    return sizeof *record + array_bytes(record, tracked->points, sizeof *tracked->points) +
           array_bytes(record, tracked->errors, sizeof *tracked->errors) +
           array_bytes(record, tracked->descriptors, SIFTCU_DESCRIPTOR_BYTES);
}

static const void *append_array(char **end, const track_record *record, const void *array, size_t bytes_each)
{
    if (!array)
        return NULL;
    const void *copy = memcpy(*end, array, record->tracked.count * bytes_each);
    *end += array_bytes(record, array, bytes_each);
    return copy;
}

track_record *track_record_copy(void *memory, const track_record *record)
{
    track_record *copy = memory;
    *copy = *record;
    siftcu_tracked_frame *tracked = &copy->tracked;
    char *end = (char *)(copy + 1);
    tracked->points = append_array(&end, record, tracked->points, sizeof *tracked->points);
    tracked->errors = append_array(&end, record, tracked->errors, sizeof *tracked->errors);
    tracked->descriptors = append_array(&end, record, tracked->descriptors, SIFTCU_DESCRIPTOR_BYTES);
    return copy;
}
