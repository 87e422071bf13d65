/* Which views share a camera, and what their matches tell of its lens. Failures are reported. */
#ifndef APP_COMMANDS_COLMAP_CAMERAS_H
#define APP_COMMANDS_COLMAP_CAMERAS_H

#include "app/commands/colmap/verifier.h"

/* Before matching: views whose cameras are described alike get the first of them as their owner. */
void cameras_group(view_list *list);

/* Keeps a sample of the verifier's latest pair, if that can tell of a lens. */
bool cameras_sample_pair(view_list *list, const pair_verifier *verifier);

/* After matching: calibrates each camera as far as its pairs allow, and splits off the views that were zoomed. */
bool cameras_calibrate(view_list *list, bool from_video);

#endif
