#include "app/commands/track/export/export.h"

#include "app/cli/report.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct export_format {
    const char *ending;
    bool goes_by_time; /* the program shows a movie at its nominal rate, repeating or skipping pictures to keep time */
    export_writer *writers[EXPORT_KINDS];
} export_format;

static const export_format formats[] = {
    {".py", true, {blender_write_tracks, blender_write_surfaces}},
    {".nk", false, {nuke_write_tracks, nuke_write_surfaces}},
    {".ae.txt", true, {after_effects_write_tracks, after_effects_write_surfaces}},
};

static bool has_ending(const char *name, const char *ending)
{
    return strlen(name) >= strlen(ending) && strcasecmp(strchr(name, '\0') - strlen(ending), ending) == 0;
}

exporter exporter_for(output *out, export_kind kind)
{
    for (size_t i = 0; out && i < sizeof formats / sizeof *formats; i++)
        if (has_ending(out->name, formats[i].ending))
            return (exporter){out, kind, &formats[i], .changed_frame = -1, .uneven_frame = -1};
    return (exporter){0};
}

static double frame_by_time(const track_record *record)
{
    return round(record->time / record->picture.duration);
}

/* A damaged file may have any times. */
static int32_t key_frame_of(const exporter *self, const track_record *record)
{
    const double frame = self->format->goes_by_time ? frame_by_time(record) : (double)record->frame;
    return (int32_t)fmax(-KEYS_MAX_FRAME, fmin(frame, KEYS_MAX_FRAME));
}

/* Whether an earlier frame has taken this one's place in the other program. */
static bool is_skipped(const exporter *self, const track_record *record, int32_t key_frame)
{
    const key_list *list = &self->content.keys;
    return list->count > 0 && record->frame != self->newest_frame && key_frame <= list->keys[list->count - 1].frame;
}

static void add_key(exporter *self, int64_t id, key_corner corner, int32_t frame, float x, float y)
{
    if (!self->keys_refused)
        self->keys_refused = !keys_add(&self->content.keys, (key){id, corner, frame, x + 0.5f, y + 0.5f});
}

static void add_points(exporter *self, const siftcu_tracked_frame *tracked, int32_t frame)
{
    for (int i = 0; i < tracked->count; i++) {
        const siftcu_track_point *point = &tracked->points[i];
        add_key(self, point->track, 0, frame, point->keypoint.x, point->keypoint.y);
    }
}

static void add_surfaces(exporter *self, const siftcu_tracked_frame *tracked, int32_t frame)
{
    for (int i = 0; i < tracked->surface_count; i++) {
        const siftcu_surface *surface = &tracked->surfaces[i];
        for (int corner = 0; surface->fit.found && corner < KEY_CORNERS; corner++)
            add_key(self, surface->id, corner, frame, surface->corners[corner][0], surface->corners[corner][1]);
    }
}

static void add_keys(exporter *self, const track_record *record)
{
    const int32_t frame = key_frame_of(self, record);
    if (is_skipped(self, record, frame))
        return;
    const int earlier_keys = self->content.keys.count;
    if (self->kind == EXPORT_TRACKS)
        add_points(self, &record->tracked, frame);
    else
        add_surfaces(self, &record->tracked, frame);
    if (self->content.keys.count > earlier_keys)
        self->newest_frame = record->frame;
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
    if (self->uneven_frame < 0 && frame_by_time(record) != (double)record->frame)
        self->uneven_frame = record->frame;
}

bool exporter_add(exporter *self, const track_record *record)
{
    note_picture(self, record);
    add_keys(self, record);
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
        report_note("from frame %" PRId64 ", the times do not fit the frame rate, so another program may put "
                    "keys on the wrong frames; to be sure, track and load an image sequence",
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
    self->format->writers[self->kind](self->out, content);
    if (!self->out->error && !report_has_errors()) /* a failure has only one line */
        note_doubts(self);
    return true;
}

void exporter_free(exporter *self)
{
    keys_free(&self->content.keys);
}
