#include "app/commands/match/pairing.h"

bool pairing_find(pairing *found, pictures *set)
{
    *found = (pairing){0};
    job *work = &set->work;
    siftcu_error *err = &work->err;
    const siftcu_features *first = set->features[0], *second = set->features[1];
    siftcu_matcher_params matching = SIFTCU_MATCHER_DEFAULTS;
    matching.ratio = work->opts->ratio;
    siftcu_fit_params fitting = SIFTCU_FIT_DEFAULTS;
    fitting.model = work->opts->model;
    fitting.simplest = true;
    return job_check(work, 0, siftcu_matcher_create(&found->matcher, work->context, &matching, err)) &&
           job_check(work, 0, siftcu_match_features(found->matcher, first, second, &found->matches, err)) &&
           job_check(work, 0, siftcu_fitter_create(&found->fitter, work->context, NULL, err)) &&
           job_check(work, 0,
                     siftcu_fitter_fit_matches(found->fitter, &fitting, first, second, found->matches, matching.results,
                                               &found->fitted, err));
}

void pairing_free(pairing *found)
{
    siftcu_fitter_destroy(found->fitter);
    siftcu_matcher_destroy(found->matcher);
}
