#include "app/commands/track/files.h"

#include "app/cli/option_values.h"
#include "app/commands/track/csv.h"
#include "app/commands/track/npy.h"

static bool write_tracks(track_files *files, const track_record *record)
{
    files->track_rows += record->tracked.count;
    if (files->tracks_are_npy)
        return npy_write_tracks(files->tracks, record);
    return csv_write_tracks(files->tracks, record) && output_deliver(files->tracks);
}

static bool write_points(void *writer, const track_record *record)
{
    track_files *files = writer;
    bool written = true;
    if (files->tracks)
        written &= write_tracks(files, record);
    if (files->features)
        written &= npy_write_features(output_folder_begin(files->features, record->frame), record);
    return written;
}

void track_files_open(track_files *files, output_set *set)
{
    const options *opts = set->opts;
    *files = (track_files){
        .filter = {.min_length = opts->min_length, .write = write_points, .writer = files},
        .tracks_are_npy = option_has_extension(opts->tracks, ".npy"),
    };
    files->features = output_set_open_folder(set, opts->features);
    files->tracks = output_set_open(set, opts->tracks);
    files->motion = output_set_open(set, opts->motion);
    files->corners = output_set_open(set, opts->corners);
}

void track_files_begin(const track_files *files)
{
    if (files->tracks_are_npy)
        npy_write_tracks_header(files->tracks, 0);
    else if (files->tracks)
        output_print(files->tracks, CSV_TRACKS_HEADER);
    if (files->motion)
        output_print(files->motion, CSV_MOTION_HEADER);
    if (files->corners)
        output_print(files->corners, CSV_CORNERS_HEADER);
}

/* A live source skips frames, so `frames_back` cannot be taken from the frame's index. */
static bool write_motion(track_files *files, const track_record *record)
{
    if (record->tracked.frames_back == 1)
        files->motion_from = files->last_frame;
    files->last_frame = record->frame;
    return csv_write_motion(files->motion, record, files->motion_from) && output_deliver(files->motion);
}

bool track_files_write(track_files *files, const track_record *record)
{
    /* Each file gets the frame even if another fails, so that all end together when a pipe's reader leaves. */
    bool written = length_filter_add(&files->filter, record);
    if (files->motion)
        written &= write_motion(files, record);
    if (files->corners)
        written &= csv_write_corners(files->corners, record) && output_deliver(files->corners);
    return written;
}

void track_files_end(track_files *files)
{
    length_filter_finish(&files->filter);
    if (files->tracks_are_npy)
        npy_write_tracks_header(files->tracks, files->track_rows);
}
