/* The points and surfaces that were seen in each of a stretch of frames, kept in a spill file. Failures are reported.
 */
#ifndef APP_PIPELINE_SIGHTING_LOG_H
#define APP_PIPELINE_SIGHTING_LOG_H

#include "app/pipeline/spill_file.h"
#include "siftcu.h"

/* Those seen in one frame, by id. */
typedef struct sightings {
    int point_count, surface_count;
    siftcu_chosen_point *points;
    siftcu_surface surfaces[SIFTCU_MAX_SURFACES];
} sightings;

typedef struct log_entry {
    off_t offset;
    int point_count, surface_count;
} log_entry;

/* All zeros is a log of no frames. */
typedef struct sighting_log {
    spill_file spill;
    int64_t first, count; /* frames */
    log_entry *entries;
    sightings buffer;
} sighting_log;

/* For the frames from `first` to `last`. Close the log whether or not this succeeds. */
bool sighting_log_open(sighting_log *log, int64_t first, int64_t last, int most_points);

/* Leaves it all zeros. */
void sighting_log_close(sighting_log *log);

/* Frames may come in any order. */
bool sighting_log_write(sighting_log *log, int64_t index, const siftcu_tracked_frame *tracked);

/* What it gives holds until the next call. A frame that was not written has nothing. NULL on a failure. */
const sightings *sighting_log_read(sighting_log *log, int64_t index);

#endif
