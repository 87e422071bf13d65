/* A new database that COLMAP 3.8 reads, and that later versions upgrade. Failures are reported. */
#ifndef APP_COMMANDS_COLMAP_DATABASE_H
#define APP_COMMANDS_COLMAP_DATABASE_H

#include "app/commands/colmap/view_features.h"
#include "app/output/sql_writer.h"

typedef sql_writer database;

/* End it with sql_writer_close(), whether or not this succeeds. */
bool database_create(database **out, const char *path);

bool database_add_features(database *db, int number, const view_features *features);

/* Their names, cameras and places. */
bool database_add_views(database *db, const view_list *list);

/* Its first view is the earlier. A pair without inliers is recorded as tried, so that COLMAP's own matchers pass over
 * it. */
bool database_add_pair(database *db, const siftcu_view_pair *pair, const siftcu_matched_pair *matched);

#endif
