#include "app/commands/track/files.h"

#include "app/cli/option_values.h"
#include "app/cli/report.h"
#include "app/commands/track/csv.h"
#include "app/commands/track/npy.h"

enum { CHOSEN_BATCH = 256 };

static bool write_tracks(track_files *files, const track_record *record)
{
    if (files->exported_tracks.out)
        return exporter_add(&files->exported_tracks, record);
    files->track_rows += record->tracked.count;
    if (files->tracks_are_npy)
        return npy_write_tracks(files->tracks, record);
    return csv_write_tracks(files->tracks, record) && output_deliver(files->tracks);
}

/* Those that are seen take the place of the record's points, a batch at a time. */
static bool write_chosen(track_files *files, const track_record *record)
{
    siftcu_track_point points[CHOSEN_BATCH];
    float errors[CHOSEN_BATCH];
    track_record batch = *record;
    bool written;
    int next = 0;
    do {
        int count = 0;
        while (count < CHOSEN_BATCH && next < record->tracked.chosen_count) {
            const siftcu_chosen_point *chosen = &record->tracked.chosen[next++];
            points[count] = (siftcu_track_point){
                .track = chosen->id,
                .keypoint = chosen->keypoint,
                .background = chosen->background,
            };
            errors[count] = chosen->error;
            count += chosen->sighting == SIFTCU_SIGHTING_SEEN;
        }
        batch.tracked = (siftcu_tracked_frame){.count = count, .points = points, .errors = errors};
        written = write_tracks(files, &batch);
    } while (written && next < record->tracked.chosen_count);
    return written;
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
        .tracks_are_chosen = opts->points != NULL,
        .tracks_are_npy = option_has_extension(opts->tracks, ".npy"),
    };
    files->features = output_set_open_folder(set, opts->features);
    files->tracks = output_set_open(set, opts->tracks);
    files->motion = output_set_open(set, opts->motion);
    files->corners = output_set_open(set, opts->corners);
    files->exported_tracks = exporter_for(files->tracks, EXPORT_TRACKS);
    files->exported_corners = exporter_for(files->corners, EXPORT_SURFACES);
    if (!set->failed && opts->loop && (files->exported_tracks.out || files->exported_corners.out)) {
        report_error("an export has each frame once, so it cannot be made with --loop");
        set->failed = true;
    }
}

bool track_files_want_points(const track_files *files)
{
    return !files->tracks_are_chosen && (files->tracks || files->features);
}

void track_files_begin(const track_files *files)
{
    if (files->tracks_are_npy)
        npy_write_tracks_header(files->tracks, 0);
    else if (files->tracks && !files->exported_tracks.out)
        output_print(files->tracks, CSV_TRACKS_HEADER);
    if (files->motion)
        output_print(files->motion, CSV_MOTION_HEADER);
    if (files->corners && !files->exported_corners.out)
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

static bool write_corners(track_files *files, const track_record *record)
{
    if (files->exported_corners.out)
        return exporter_add(&files->exported_corners, record);
    return csv_write_corners(files->corners, record) && output_deliver(files->corners);
}

bool track_files_write(track_files *files, const track_record *record)
{
    /* Each file gets the frame even if another fails, so that all end together when a pipe's reader leaves. */
    bool written = true;
    if (track_files_want_points(files))
        written &= length_filter_add(&files->filter, record);
    else if (files->tracks)
        written &= write_chosen(files, record);
    if (files->motion)
        written &= write_motion(files, record);
    if (files->corners)
        written &= write_corners(files, record);
    return written;
}

bool track_files_end(track_files *files)
{
    length_filter_finish(&files->filter);
    if (files->tracks_are_npy)
        npy_write_tracks_header(files->tracks, files->track_rows);
    bool sound = true;
    if (files->filter.out_of_memory)
        sound = report_error("out of memory");
    sound = sound && exporter_write(&files->exported_tracks) && exporter_write(&files->exported_corners);
    exporter_free(&files->exported_tracks);
    exporter_free(&files->exported_corners);
    return sound;
}
