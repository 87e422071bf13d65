/* A writer for each kind of export. A failed write is kept by the output. */
#ifndef APP_COMMANDS_TRACK_EXPORT_FORMATS_H
#define APP_COMMANDS_TRACK_EXPORT_FORMATS_H

#include "app/commands/track/export/footage.h"
#include "app/commands/track/export/keys.h"
#include "app/commands/track/record.h"
#include "app/output/output.h"

typedef struct export_content {
    key_list keys; /* sorted */
    track_picture picture;
    footage footage;
} export_content;

typedef void export_writer(output *out, const export_content *content);

export_writer blender_write_tracks, blender_write_surfaces;
export_writer nuke_write_tracks, nuke_write_surfaces;
export_writer after_effects_write_tracks, after_effects_write_surfaces;

#endif
