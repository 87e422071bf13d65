/* Tells matches on a watermark, such as a timestamp, a logo or a caption, from matches on the scene.
 *
 * A watermark is pasted, so its matches follow one exact shift, most often none. So do those of a scene that is far
 * away or seen twice from a tripod, but then the shift explains much of the picture, and not one patch or layer. */
#ifndef APP_COMMANDS_COLMAP_WATERMARK_H
#define APP_COMMANDS_COLMAP_WATERMARK_H

#include "app/commands/colmap/view_features.h"

/* A pair's matches, of which there is at most one for each of the first view's features. */
typedef struct watermark_search {
    const view_features *first, *second;
    const siftcu_match *matches;
    float tolerance; /* in pixels */
    double *scratch; /* with an entry for each of the first view's features, */
    bool *marked;    /* as this has. The searches set those that are on a watermark, and clear none. */
} watermark_search;

/* Before verification: looks among the matches that keep their place in the frame. */
void watermark_mark_stationary(const watermark_search *search);

/* After it: whether most of the inliers are on a logo that is placed differently in the two views, or on lines of text
 * whose letters match those of other words. */
bool watermark_mark_inliers(const watermark_search *search, const uint32_t (*inliers)[2], int count);

#endif
