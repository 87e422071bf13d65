#include "app/pipeline/sighting_log.h"

#include "app/cli/report.h"

#include <stdlib.h>

bool sighting_log_open(sighting_log *log, int64_t first, int64_t last, int most_points)
{
    *log = (sighting_log){.first = first, .count = last - first + 1};
    log->entries = calloc(log->count, sizeof *log->entries);
    log->buffer.points = calloc(most_points + 1, sizeof *log->buffer.points);
    if (!log->entries || !log->buffer.points)
        return report_error("out of memory");
    return spill_file_open_temporary(&log->spill);
}

void sighting_log_close(sighting_log *log)
{
    spill_file_close(&log->spill);
    free(log->entries);
    free(log->buffer.points);
    *log = (sighting_log){0};
}

bool sighting_log_write(sighting_log *log, int64_t index, const siftcu_tracked_frame *tracked)
{
    sightings *seen = &log->buffer;
    seen->point_count = seen->surface_count = 0;
    for (int i = 0; i < tracked->chosen_count; i++)
        if (tracked->chosen[i].sighting == SIFTCU_SIGHTING_SEEN)
            seen->points[seen->point_count++] = tracked->chosen[i];
    for (int i = 0; i < tracked->surface_count; i++)
        if (tracked->surfaces[i].sighting == SIFTCU_SIGHTING_SEEN)
            seen->surfaces[seen->surface_count++] = tracked->surfaces[i];
    log->entries[index - log->first] = (log_entry){log->spill.end, seen->point_count, seen->surface_count};
    return spill_file_append(&log->spill, seen->points, seen->point_count * sizeof *seen->points) &&
           spill_file_append(&log->spill, seen->surfaces, seen->surface_count * sizeof *seen->surfaces);
}

const sightings *sighting_log_read(sighting_log *log, int64_t index)
{
    sightings *seen = &log->buffer;
    seen->point_count = seen->surface_count = 0;
    if (index < log->first || index >= log->first + log->count)
        return seen;
    const log_entry entry = log->entries[index - log->first];
    const size_t point_bytes = entry.point_count * sizeof *seen->points;
    if (!spill_file_read(&log->spill, entry.offset, seen->points, point_bytes) ||
        !spill_file_read(&log->spill, entry.offset + (off_t)point_bytes, seen->surfaces,
                         entry.surface_count * sizeof *seen->surfaces))
        return NULL;
    seen->point_count = entry.point_count;
    seen->surface_count = entry.surface_count;
    return seen;
}
