/* The views that were used last, in a gallery of bounded size. The rest wait in the spill file. Failures are reported.
 */
#ifndef APP_COMMANDS_COLMAP_SHELF_H
#define APP_COMMANDS_COLMAP_SHELF_H

#include "app/commands/colmap/view_features.h"

typedef struct shelf_slot {
    int view;
    int64_t last_use; /* 0 if it is empty */
} shelf_slot;

typedef struct shelf {
    const view_list *list;
    siftcu_gallery *gallery;
    view_features read; /* the view that was last brought in */
    shelf_slot *slots;  /* by the gallery's numbers */
    int slot_count;
    int64_t uses;
} shelf;

/* Free the shelf whether or not this succeeds. */
bool shelf_init(shelf *self, siftcu_context *context, const view_list *list);
void shelf_free(shelf *self);

/* Gives the view's number in the gallery, or -1. */
int shelf_fetch(shelf *self, int view);

/* Matches as many of the pairs as it can hold at once, and gives how many, or 0 on failure. They have the list's
 * numbers, and all the same second view. The results hold until the next call. */
int shelf_match(shelf *self, const siftcu_view_pair *pairs, int wanted, const siftcu_matched_pair **matched);

#endif
