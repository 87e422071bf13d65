/* Matches two views, and keeps the matches that one geometry explains. Failures are reported. */
#ifndef APP_COMMANDS_COLMAP_VERIFIER_H
#define APP_COMMANDS_COLMAP_VERIFIER_H

#include "app/commands/colmap/database.h"
#include "app/commands/colmap/watermark.h"

typedef struct verifier {
    siftcu_context *context;
    const view_list *list;
    siftcu_matcher *matcher;
    siftcu_pair *positions;
    bool *fits;
    watermark_search watermarks;
    view_pair pair;              /* the latest result, */
    view_features first, second; /* and the features that it is between */
} verifier;

/* Free the verifier whether or not this succeeds. */
bool verifier_init(verifier *judge, siftcu_context *context, const view_list *list);
void verifier_free(verifier *judge);

/* Matches the best `share` of each view's features. Views of different things get no inliers, which is no failure. */
bool verifier_run(verifier *judge, int first, int second, double share);

#endif
