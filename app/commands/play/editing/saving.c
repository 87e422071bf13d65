#include "app/commands/play/editing/saving.h"

#include "app/cli/report.h"
#include "app/commands/track/files.h"

#include <errno.h>

/* The choices come first, since the rest can be made again from them. */
typedef enum saved_file { POINTS, REGIONS, TRACKS, CORNERS, SAVED_FILES } saved_file;

static pathname name_of(const saved_name *name, saved_file which)
{
    static const char *const ENDINGS[] = {
        [POINTS] = "points.csv", [REGIONS] = "regions.txt", [TRACKS] = "tracks.csv", [CORNERS] = "corners.csv"};
    pathname path;
    snprintf(path.text, sizeof path.text, "%s-%s", name->stem, ENDINGS[which]);
    return path;
}

static bool is_taken(const saved_name *name)
{
    for (saved_file which = 0; which < SAVED_FILES; which++)
        if (lstat(name_of(name, which).text, &(struct stat){0}) == 0)
            return true;
    return false;
}

/* They are numbered as --region will number them. One that has not been followed so far has no row. */
static int list_regions(const choices *set, const siftcu_tracked_frame *known,
                        siftcu_surface regions[SIFTCU_MAX_SURFACES])
{
    int count = 0;
    for (int i = 0, id = 0; i < known->surface_count; i++) {
        if (set->surfaces.items[i].target)
            continue;
        regions[count] = known->surfaces[i];
        regions[count].id = id++;
        count += known->surfaces[i].sighting != SIGHTING_NO_PLACE;
    }
    return count;
}

/* Gives false on a failure that is not the output's. */
static bool write_sightings(editor *edit, track_files *files)
{
    bool read = true;
    track_files_begin(files);
    for (int64_t frame = edit->shown.first; frame <= edit->shown.last; frame++) {
        const logged_frame *known = editor_read(edit, frame);
        read = known != NULL;
        if (!read)
            break;
        siftcu_surface regions[SIFTCU_MAX_SURFACES];
        track_record record = {.frame = frame, .time = known->time, .tracked = known->tracked};
        record.tracked.surfaces = regions;
        record.tracked.surface_count = list_regions(&edit->set, &known->tracked, regions);
        if (known->index == frame && !track_files_write(files, &record))
            break;
    }
    return track_files_end(files) && read;
}

static bool write_contents(editor *edit, saved_file which, output *out)
{
    if (which == TRACKS)
        return write_sightings(edit, &(track_files){.tracks = out, .tracks_are_chosen = true});
    if (which == CORNERS)
        return write_sightings(edit, &(track_files){.corners = out});
    if (which == POINTS)
        choices_write_points(&edit->set, out->file);
    else
        choices_write_regions(&edit->set, out->file);
    out->error = ferror(out->file) ? errno : 0;
    return true;
}

static bool write_file(editor *edit, saved_file which, const char *path)
{
    output out;
    if (!output_create(&out, edit->work.opts, path))
        return false;
    const bool written = write_contents(edit, which, &out);
    return output_keep(&out, written);
}

bool editor_save(editor *edit, saved_name *name)
{
    int number = 0;
    do
        snprintf(name->stem, sizeof name->stem, "siftcu-%04d", ++number);
    while (is_taken(name));
    const bool has_points = edit->list.point_count > 0, has_regions = edit->list.count > edit->list.point_count;
    for (saved_file which = 0; which < SAVED_FILES; which++) {
        const bool wanted = which == POINTS || which == TRACKS ? has_points : has_regions;
        if (wanted && !write_file(edit, which, name_of(name, which).text))
            return false;
    }
    edit->unsaved = false;
    if (!editor_has_followed(edit, edit->shown))
        report_note("following had not finished, so some frames are missing; `siftcu track` gives them all");
    return true;
}

bool editor_rescue(editor *edit)
{
    saved_name name;
    if (!editor_is_unsaved(edit) || editor_save(edit, &name))
        return true;
    report_error("these choices may not have been saved:");
    if (edit->list.point_count > 0)
        choices_write_points(&edit->set, stderr);
    choices_write_regions(&edit->set, stderr);
    return false;
}
