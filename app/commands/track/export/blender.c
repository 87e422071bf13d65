/* A Python script: blender.py, and then a call of its functions for the clip and for each track or surface. */
#include "app/commands/track/export/formats.h"

#include "app/commands/track/export/script.h"
#include "app/output/formats.h"

#include <inttypes.h>
#include <string.h>

/* Any byte that is not known to be harmless is escaped, so no name can end the literal. */
static void write_bytes_literal(output *out, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 /._-";
    output_print(out, "b\"");
    for (; *text; text++) {
        if (strchr(plain, *text))
            output_print(out, "%c", *text);
        else
            output_print(out, "\\x%02x", (unsigned char)*text);
    }
    output_print(out, "\"");
}

static const char *truth(bool value)
{
    return value ? "True" : "False";
}

static void write_opening(output *out, const export_content *content)
{
    const track_picture *picture = &content->picture;
    output_print(out, FORMAT_SCRIPT_SIGNATURE "\n%s\n\nclip = Clip(\n    path=", asset_blender_py);
    write_bytes_literal(out, content->footage.path.text);
    output_print(out, ",\n    size=(%d, %d),\n    pixel_aspect=%.9g,\n", picture->width, picture->height,
                 picture->pixel_aspect);
    output_print(out, "    orientation=Orientation(transpose=%s, flip_x=%s, flip_y=%s),\n)\n",
                 truth(picture->orientation.transpose), truth(picture->orientation.flip_x),
                 truth(picture->orientation.flip_y));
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
