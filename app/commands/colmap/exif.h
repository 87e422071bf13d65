/* What a photograph's EXIF tags say of its camera, and of where it was taken. */
#ifndef APP_COMMANDS_COLMAP_EXIF_H
#define APP_COMMANDS_COLMAP_EXIF_H

#include "app/commands/colmap/views.h"

/* Fills in the camera and the place, given the upright image and its orientation. A file without tags, or a NULL path,
 * leaves the focal length 0 and the place unknown. */
void exif_describe(view_source *source, const char *path);

#endif
