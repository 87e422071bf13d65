/* A buffer for any one view's features, in memory that uploads fast. Failures are reported. */
#ifndef APP_COMMANDS_COLMAP_VIEW_FEATURES_H
#define APP_COMMANDS_COLMAP_VIEW_FEATURES_H

#include "app/commands/colmap/views.h"

typedef struct view_features {
    siftcu_context *context;
    int count, capacity;
    siftcu_keypoint
        *points; /* as COLMAP has them: in the image as stored, with the top-left pixel's centre at (0.5, 0.5) */
    uint8_t *descriptors;
} view_features;

/* Free the features whether or not this succeeds. */
bool view_features_init(view_features *features, siftcu_context *context, const view_list *list);
void view_features_free(view_features *features);

bool view_features_read(view_features *features, const view_list *list, int number);

/* As the library takes them. */
siftcu_features view_features_lend(const view_features *features);

#endif
