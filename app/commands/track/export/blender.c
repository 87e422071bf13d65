/* A Python script: blender.py, and then a call of its functions for the clip and for each track or surface. */
#include "app/commands/track/export/formats.h"

#include "app/commands/track/export/blender_script.h"
#include "app/commands/track/export/script.h"

#include <inttypes.h>

static void write_opening(output *out, const export_content *content)
{
    blender_begin_script(out, asset_blender_py, "clip = Clip", &content->footage, &content->picture);
}

/* As a string, which Python reads many times faster than a list of as many numbers. */
static void write_curve(output *out, curve keys)
{
    output_print(out, ", \"\"\"\n");
    for (const key *k = keys.begin; k < keys.end; k++)
        output_print(out, "%d %.3f %.3f\n", k->frame + 1, k->x, k->y);
    output_print(out, "\"\"\"");
}

void blender_write_tracks(output *out, const export_content *content)
{
    write_opening(out, content);
    for (curve track = {0}; keys_next_curve(&content->keys, &track);) {
        output_print(out, "clip.add_track(\"track %" PRId64 "\"", track.begin->id);
        write_curve(out, track);
        output_print(out, ")\n");
    }
}

void blender_write_surfaces(output *out, const export_content *content)
{
    write_opening(out, content);
    for (curve corners[KEY_CORNERS] = {0}; keys_next_surface(&content->keys, corners);) {
        output_print(out, "clip.add_plane_track(\"surface %" PRId64 "\"", corners[0].begin->id);
        for (int i = 0; i < KEY_CORNERS; i++)
            write_curve(out, corners[i]);
        output_print(out, ")\n");
    }
}
