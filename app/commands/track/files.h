/* The files that `track` writes. Any of them may be absent. A failed write is kept by its output. */
#ifndef APP_COMMANDS_TRACK_FILES_H
#define APP_COMMANDS_TRACK_FILES_H

#include "app/commands/track/export/export.h"
#include "app/commands/track/length_filter.h"
#include "app/output/set.h"

typedef struct track_files {
    output *tracks, *motion, *corners;
    exporter exported_tracks, exported_corners; /* where the names ask for one, it takes the place of the table */
    output_folder *features;
    length_filter filter;   /* through which the tracker's own points go */
    bool tracks_are_chosen; /* the tracks file has the chosen points instead. Their ids must not be negative. */
    bool tracks_are_npy;
    int64_t track_rows;
    int64_t last_frame, motion_from;
} track_files;

/* Opens those that the options name, as part of the set. */
void track_files_open(track_files *files, output_set *set);

/* Whether a record's `points` and `errors` are read. */
bool track_files_want_points(const track_files *files);

/* Begin, write each frame in order, and end, also after a failure. The set is then ready to be closed. */
void track_files_begin(const track_files *files);
bool track_files_write(track_files *files, const track_record *record);

/* Gives false on a failure that is not an output's, which has been reported. */
bool track_files_end(track_files *files);

#endif
