/* Nodes as Nuke saves them. Its y runs up from the picture's bottom edge. No text of the user's goes in. */
#include "app/commands/track/export/formats.h"

#include "app/output/formats.h"

#include <inttypes.h>

enum { TRACKER_COLUMNS = 31, NODE_SPACING = 110 };

/* A Tracker4 declares the columns of its table, and every node has the same. */
static const char tracker_columns[] =
    "{ { 5 1 20 enable e }\n{ 3 1 75 name name }\n"
    "{ 2 1 58 track_x track_x }\n{ 2 1 58 track_y track_y }\n"
    "{ 2 1 63 offset_x offset_x }\n{ 2 1 63 offset_y offset_y }\n"
    "{ 4 1 27 T T }\n{ 4 1 27 R R }\n{ 4 1 27 S S }\n"
    "{ 2 0 45 error error }\n{ 1 1 0 error_min error_min }\n{ 1 1 0 error_max error_max }\n"
    "{ 1 1 0 pattern_x pattern_x }\n{ 1 1 0 pattern_y pattern_y }\n"
    "{ 1 1 0 pattern_r pattern_r }\n{ 1 1 0 pattern_t pattern_t }\n"
    "{ 1 1 0 search_x search_x }\n{ 1 1 0 search_y search_y }\n"
    "{ 1 1 0 search_r search_r }\n{ 1 1 0 search_t search_t }\n"
    "{ 2 1 0 key_track key_track }\n"
    "{ 2 1 0 key_search_x key_search_x }\n{ 2 1 0 key_search_y key_search_y }\n"
    "{ 2 1 0 key_search_r key_search_r }\n{ 2 1 0 key_search_t key_search_t }\n"
    "{ 2 1 0 key_track_x key_track_x }\n{ 2 1 0 key_track_y key_track_y }\n"
    "{ 2 1 0 key_track_r key_track_r }\n{ 2 1 0 key_track_t key_track_t }\n"
    "{ 2 1 0 key_centre_offset_x key_centre_offset_x }\n{ 2 1 0 key_centre_offset_y key_centre_offset_y }\n}\n";

/* A row from offset_x on: no offset, used for translation, no error, boxes to track further with, and no keyframes. */
static const char tracker_row_end[] = "{curve K x1 0} {curve K x1 0} 1 0 0 {curve x1 0} 0 0 "
                                      "-16 -16 16 16 -16 -16 16 16 {} {} {} {} {} {} {} {} {} {} {}";

/* Nuke counts a movie's frames from 1, and a sequence's by the names of its files. */
static int frame_of(const export_content *content, const key *k)
{
    return content->footage.first_number + k->frame;
}

/* Every key states its frame, since one that does not would repeat the last step, which may be a gap. */
static void write_position(output *out, const export_content *content, curve keys)
{
    output_print(out, "{curve");
    for (const key *k = keys.begin; k < keys.end; k++)
        output_print(out, " x%d %.3f", frame_of(content, k), k->x);
    output_print(out, "} {curve");
    for (const key *k = keys.begin; k < keys.end; k++)
        output_print(out, " x%d %.3f", frame_of(content, k), content->picture.height - (double)k->y);
    output_print(out, "}");
}

/* A curve of steps, which is 1 where there are keys. */
static void write_enabled(output *out, const export_content *content, curve keys)
{
    output_print(out, "{curve K x%d 0", frame_of(content, keys.begin) - 1);
    for (const key *k = keys.begin; k < keys.end; k++) {
        if (k == keys.begin || k[-1].frame != k->frame - 1)
            output_print(out, " x%d 1", frame_of(content, k));
        if (k + 1 == keys.end || k[1].frame != k->frame + 1)
            output_print(out, " x%d 0", frame_of(content, k) + 1);
    }
    output_print(out, "}");
}

static int count_tracks(const key_list *keys)
{
    int count = 0;
    for (curve track = {0}; keys_next_curve(keys, &track);)
        count++;
    return count;
}

void nuke_write_tracks(output *out, const export_content *content)
{
    output_print(out, FORMAT_SCRIPT_SIGNATURE "\nTracker4 {\n inputs 0\n tracks { { 1 %d %d }\n%s{\n", TRACKER_COLUMNS,
                 count_tracks(&content->keys), tracker_columns);
    for (curve track = {0}; keys_next_curve(&content->keys, &track);) {
        output_print(out, " { ");
        write_enabled(out, content, track);
        output_print(out, " \"track %" PRId64 "\" ", track.begin->id);
        write_position(out, content, track);
        output_print(out, " %s }\n", tracker_row_end);
    }
    output_print(out, "}\n}\n name siftcu_tracks\n}\n");
}

/* Nuke's corners go anticlockwise from the bottom left. */
static void write_corner_pin(output *out, const export_content *content, const curve corners[KEY_CORNERS], int index)
{
    output_print(out, "CornerPin2D {\n inputs 0\n");
    for (int i = 1; i <= KEY_CORNERS; i++) {
        output_print(out, " to%d {", i);
        write_position(out, content, corners[KEY_CORNERS - i]);
        output_print(out, "}\n");
    }
    output_print(out, " from1 {0 0}\n from2 {{width} 0}\n from3 {{width} {height}}\n from4 {0 {height}}\n");
    output_print(out, " name surface_%" PRId64 "\n xpos %d\n ypos 0\n}\n", corners[0].begin->id, index * NODE_SPACING);
}

void nuke_write_surfaces(output *out, const export_content *content)
{
    output_print(out, FORMAT_SCRIPT_SIGNATURE "\n");
    curve corners[KEY_CORNERS] = {0};
    for (int index = 0; keys_next_surface(&content->keys, corners); index++)
        write_corner_pin(out, content, corners, index);
}
