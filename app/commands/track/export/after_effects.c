/* The text that After Effects takes from the clipboard as keyframes. Its tabs matter, and its frames count from 0. */
#include "app/commands/track/export/formats.h"

#include <inttypes.h>

#define FOOTER "End of Keyframe Data\r\n"

static void write_header(output *out, const track_picture *picture)
{
    output_print(out, "Adobe After Effects 8.0 Keyframe Data\r\n\r\n");
    output_print(out, "\tUnits Per Second\t%.6g\r\n", 1 / picture->duration);
    output_print(out, "\tSource Width\t%d\r\n\tSource Height\t%d\r\n", picture->width, picture->height);
    output_print(out, "\tSource Pixel Aspect Ratio\t%.6g\r\n", picture->pixel_aspect);
    output_print(out, "\tComp Pixel Aspect Ratio\t%.6g\r\n\r\n", picture->pixel_aspect);
}

static void write_keyframes(output *out, curve keys)
{
    output_print(out, "\tFrame\tX pixels\tY pixels\t\r\n");
    for (const key *k = keys.begin; k < keys.end; k++)
        output_print(out, "\t%d\t%.3f\t%.3f\t\r\n", k->frame, k->x, k->y);
    output_print(out, "\r\n");
}

void after_effects_write_tracks(output *out, const export_content *content)
{
    static const char *const properties[] = {"Feature Center", "Attach Point"};
    write_header(out, &content->picture);
    curve track = {0};
    for (int number = 1; keys_next_curve(&content->keys, &track); number++) {
        for (size_t i = 0; i < sizeof properties / sizeof *properties; i++) {
            output_print(out, "Motion Trackers\tTracker #1\tTrack Point #%d\t%s\r\n", number, properties[i]);
            write_keyframes(out, track);
        }
    }
    output_print(out, FOOTER);
}

/* By the effect's internal names, which are the same in every language. */
static void write_corner_pin(output *out, const track_picture *picture, const curve corners[KEY_CORNERS])
{
    static const key_corner order[] = {KEY_TOP_LEFT, KEY_TOP_RIGHT, KEY_BOTTOM_LEFT, KEY_BOTTOM_RIGHT};
    write_header(out, picture);
    for (int i = 0; i < KEY_CORNERS; i++) {
        output_print(out, "Effects\tADBE Corner Pin #1\tADBE Corner Pin-%04d\r\n", i + 1);
        write_keyframes(out, corners[order[i]]);
    }
    output_print(out, FOOTER);
}

/* Each surface is pasted on a layer of its own, so each has a whole block. A label would spoil a lone one. */
void after_effects_write_surfaces(output *out, const export_content *content)
{
    const key_list *list = &content->keys;
    for (curve corners[KEY_CORNERS] = {0}; keys_next_surface(list, corners);) {
        if (list->keys[0].id != list->keys[list->count - 1].id)
            output_print(out, "\r\nsurface %" PRId64 "\r\n\r\n", corners[0].begin->id);
        write_corner_pin(out, &content->picture, corners);
    }
}
