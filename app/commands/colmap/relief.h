/* Tells a scene with depth from a flat one seen through a lens that distorts, which no homography fits either. */
#ifndef APP_COMMANDS_COLMAP_RELIEF_H
#define APP_COMMANDS_COLMAP_RELIEF_H

#include "app/commands/colmap/calibration.h"

/* Whether many points stand out from the smooth warp that best fits the pair. */
bool relief_shows(const calibration_pair *pair);

#endif
