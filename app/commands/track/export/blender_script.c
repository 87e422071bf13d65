#include "app/commands/track/export/blender_script.h"

#include "app/commands/track/export/script.h"
#include "app/output/formats.h"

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

void blender_begin_script(output *out, const char *code, const char *call, const footage *found,
                          const track_picture *picture)
{
    output_print(out, FORMAT_SCRIPT_SIGNATURE "\n%s\n\n%s\n\n%s(\n    path=", asset_blender_footage_py, code, call);
    write_bytes_literal(out, found->path.text);
    output_print(out, ",\n    size=(%d, %d),\n    pixel_aspect=%.9g,\n", picture->width, picture->height,
                 picture->pixel_aspect);
    output_print(out, "    orientation=Orientation(transpose=%s, flip_x=%s, flip_y=%s),\n)\n",
                 blender_truth(picture->orientation.transpose), blender_truth(picture->orientation.flip_x),
                 blender_truth(picture->orientation.flip_y));
}
