/* Matches two views, and keeps the matches that one geometry explains. Failures are reported. */
#ifndef APP_COMMANDS_COLMAP_VERIFIER_H
#define APP_COMMANDS_COLMAP_VERIFIER_H

#include "app/commands/colmap/database.h"

typedef struct pair_verifier {
    const view_list *list;
    siftcu_matcher *matcher;
    siftcu_fitter *fitter;
    view_features first, second;
    siftcu_match *matches;       /* for each of the first's features */
    const siftcu_fitted *fitted; /* the latest result, */
    view_pair pair;              /* and the same for the database */
} pair_verifier;

/* Free the verifier whether or not this succeeds. */
bool verifier_init(pair_verifier *verifier, siftcu_context *context, const view_list *list);
void verifier_free(pair_verifier *verifier);

/* Matches the best `share` of each view's features. Views of different things get no inliers, which is no failure. */
bool verifier_run(pair_verifier *verifier, int first, int second, double share);

#endif
