#include "app/commands/track/export/export.h"

#include "app/cli/option_values.h"
#include "app/cli/report.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *ending;
    export_writer *writers[2]; /* by export_kind */
} formats[] = {
    {".py", {blender_write_tracks, blender_write_surfaces}},
    {".nk", {nuke_write_tracks, nuke_write_surfaces}},
    {".ae.txt", {after_effects_write_tracks, after_effects_write_surfaces}},
};

exporter exporter_for(output *out, export_kind kind)
{
    for (size_t i = 0; out && i < sizeof formats / sizeof *formats; i++)
        if (option_has_extension(out->name, formats[i].ending))
            return (exporter){out, kind, formats[i].writers[kind], .changed_frame = -1, .uneven_frame = -1};
    return (exporter){0};
}

static void add_key(exporter *self, const track_record *record, int64_t id, key_corner corner, float x, float y)
{
    const key added = {id, corner, (int32_t)record->frame, x + 0.5f, y + 0.5f};
    if (!self->keys_refused)
        self->keys_refused = !keys_add(&self->content.keys, added);
}

static void add_points(exporter *self, const track_record *record)
{
    for (int i = 0; i < record->tracked.count; i++) {
        const siftcu_track_point *point = &record->tracked.points[i];
        add_key(self, record, point->track, 0, point->keypoint.x, point->keypoint.y);
    }
}

static void add_surfaces(exporter *self, const track_record *record)
{
    for (int i = 0; i < record->tracked.surface_count; i++) {
        const siftcu_surface *surface = &record->tracked.surfaces[i];
        for (int corner = 0; surface->fit.found && corner < KEY_CORNERS; corner++)
            add_key(self, record, surface->id, corner, surface->corners[corner][0], surface->corners[corner][1]);
    }
}

static bool is_same_shape(const track_picture *a, const track_picture *b)
{
    return a->width == b->width && a->height == b->height &&
           memcmp(&a->orientation, &b->orientation, sizeof a->orientation) == 0;
}

static void note_picture(exporter *self, const track_record *record)
{
    if (self->content.keys.count == 0)
        self->content.picture = record->picture;
    if (self->changed_frame < 0 && !is_same_shape(&record->picture, &self->content.picture))
        self->changed_frame = record->frame;
    if (self->uneven_frame < 0 && fabs(record->time / record->picture.duration - (double)record->frame) > 0.5)
        self->uneven_frame = record->frame;
}

bool exporter_add(exporter *self, const track_record *record)
{
    note_picture(self, record);
    if (self->kind == EXPORT_TRACKS)
        add_points(self, record);
    else
        add_surfaces(self, record);
    return !self->keys_refused && self->changed_frame < 0;
}

static bool check_complete(const exporter *self)
{
    const char *name = self->out->name;
    if (self->changed_frame >= 0)
        return report_error("cannot write %s: the picture changes size or turns at frame %" PRId64
                            "; export each part by itself, with --start and --duration",
                            name, self->changed_frame);
    if (self->content.keys.count == KEYS_MAX && self->keys_refused)
        return report_error("cannot write %s: an export holds at most %d million positions; take fewer points or "
                            "frames, or write .csv",
                            name, KEYS_MAX / 1000000);
    if (self->keys_refused)
        return report_error("out of memory");
    return true;
}

static void note_doubts(const exporter *self)
{
    if (self->content.keys.count == 0)
        report_note("nothing was followed, so %s has no positions", self->out->name);
    else if (self->uneven_frame >= 0 && self->content.footage.path.text[0])
        report_note("the frames are unevenly timed from frame %" PRId64 ", so other programs may number them "
                    "differently; to be sure, track and load an image sequence",
                    self->uneven_frame);
}

bool exporter_write(exporter *self)
{
    export_content *content = &self->content;
    if (!self->out)
        return true;
    if (!check_complete(self) || !footage_find(&content->footage, self->out->opts))
        return false;
    keys_sort(&content->keys);
    self->write(self->out, content);
    if (!self->out->error && !report_has_errors()) /* a failure has only one line */
        note_doubts(self);
    return true;
}

void exporter_free(exporter *self)
{
    keys_free(&self->content.keys);
}
