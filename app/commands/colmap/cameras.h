/* Which views share a camera, and what their matches tell of its lens. Failures are reported. */
#ifndef APP_COMMANDS_COLMAP_CAMERAS_H
#define APP_COMMANDS_COLMAP_CAMERAS_H

#include "app/commands/colmap/views.h"

#define CAMERAS_MIN_ZOOM 1.07 /* more than a stabiliser or a rolling shutter can feign */

/* Before matching: views whose cameras are described alike, and have the same lens so far, get the first of them as
 * their owner. */
void cameras_group(view_list *list);

/* Keeps a sample of a pair, if it can tell of a lens. */
bool cameras_sample_pair(view_list *list, const siftcu_view_pair *pair, const siftcu_fitted *fitted);

/* After matching: splits off the views that were zoomed, and calibrates each camera of photographs as far as its pairs
 * allow. */
bool cameras_calibrate(view_list *list, bool from_video);

/* Whether enough pairs show depth that it is no chance. */
bool cameras_see_depth(const view_list *list);

#endif
