/* Chooses which views to match: neighbours, those at doubling gaps, and those that look alike. */
#ifndef APP_COMMANDS_COLMAP_PAIRS_H
#define APP_COMMANDS_COLMAP_PAIRS_H

#include "app/commands/colmap/database.h"

typedef struct pair_counts {
    int tried, verified;
    int largest_group; /* of views that verified pairs join */
} pair_counts;

/* Writes the features and pairs to the database, and samples them for the cameras. Views that are not `in_order` rely
 * more on their looks. After a signal, each view is matched only with the one before. Failures are reported. */
bool pairs_match(database *db, siftcu_context *context, view_list *list, bool in_order, pair_counts *counts);

#endif
