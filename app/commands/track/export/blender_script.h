/* What every script for Blender begins with. */
#ifndef APP_COMMANDS_TRACK_EXPORT_BLENDER_SCRIPT_H
#define APP_COMMANDS_TRACK_EXPORT_BLENDER_SCRIPT_H

#include "app/commands/track/export/footage.h"
#include "app/commands/track/record.h"
#include "app/output/output.h"

/* Writes blender_footage.py, then `code`, and then `call` with the fields of that file's Footage as its arguments. */
void blender_begin_script(output *out, const char *code, const char *call, const footage *found,
                          const track_picture *picture);

static inline const char *blender_truth(bool value)
{
    return value ? "True" : "False";
}

#endif
