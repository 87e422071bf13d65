/* What a photograph's EXIF tags say of its camera. */
#ifndef APP_COMMANDS_COLMAP_EXIF_H
#define APP_COMMANDS_COLMAP_EXIF_H

#include "app/commands/colmap/views.h"

/* Fills in the camera, given the upright image and its orientation. A file without tags, or a NULL path, leaves
 * the focal length 0. */
void exif_describe(view_source *source, const char *path);

#endif
