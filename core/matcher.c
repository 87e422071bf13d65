#include "core/results.h"

#include <stdlib.h>

struct siftcu_matcher {
    siftcu_context *context;
    siftcu_matcher_params params;
    siftcu_search *search;
    int capacity; /* 0 without a search */
    siftcu_results results;
    int matched; /* how many queries the last call had, or -1 if there is none or it failed */
};

siftcu_status siftcu_matcher_create(siftcu_matcher **out, siftcu_context *context, const siftcu_matcher_params *given,
                                    siftcu_error *err)
{
    SIFTCU_REQUIRE(out, err);
    *out = NULL;
    SIFTCU_REQUIRE(context, err);
    siftcu_matcher_params params = SIFTCU_MATCHER_DEFAULTS;
    SIFTCU_TRY(siftcu_adopt(&params, given, "siftcu_matcher_params", err));
    SIFTCU_TRY(siftcu_check_ratio(params.ratio, err));
    SIFTCU_TRY(siftcu_check_memory(params.results, err));
    SIFTCU_TRY(siftcu_calloc(out, 1, sizeof **out, err));
    (*out)->context = context;
    (*out)->params = params;
    (*out)->results = (siftcu_results){.context = context, .memory = params.results};
    (*out)->matched = -1;
    return SIFTCU_OK;
}

static void drop_search(siftcu_matcher *matcher)
{
    if (matcher->search)
        matcher->context->ops->search_destroy(matcher->search);
    matcher->search = NULL;
    matcher->capacity = 0;
}

void siftcu_matcher_destroy(siftcu_matcher *matcher)
{
    if (!matcher)
        return;
    drop_search(matcher);
    siftcu_results_uninit(&matcher->results);
    free(matcher);
}

static siftcu_status grow_search(siftcu_matcher *matcher, int count, siftcu_error *err)
{
    if (matcher->search && count <= matcher->capacity)
        return SIFTCU_OK;
    const int capacity = siftcu_capacity_for(count);
    drop_search(matcher);
    siftcu_context *context = matcher->context;
    const siftcu_status status =
        context->ops->search_create(&matcher->search, context, &matcher->params, capacity, err);
    if (status == SIFTCU_OK)
        matcher->capacity = capacity;
    else
        drop_search(matcher);
    return status;
}

siftcu_status siftcu_match_features(siftcu_matcher *matcher, const siftcu_features *given_queries,
                                    const siftcu_features *given_candidates, const siftcu_match **matches,
                                    siftcu_error *err)
{
    SIFTCU_REQUIRE(matches, err);
    *matches = NULL;
    SIFTCU_REQUIRE(matcher, err);
    matcher->matched = -1;
    siftcu_features queries, candidates;
    SIFTCU_TRY(siftcu_adopt_descriptors(&queries, given_queries, err));
    SIFTCU_TRY(siftcu_adopt_descriptors(&candidates, given_candidates, err));
    SIFTCU_TRY(grow_search(matcher, siftcu_max(queries.count, candidates.count), err));
    siftcu_results *results = &matcher->results;
    const siftcu_results_shape shape = {SIFTCU_MATCHES, matcher->capacity, false};
    siftcu_destination destination;
    SIFTCU_TRY(siftcu_results_prepare(results, shape, &destination, err));
    SIFTCU_TRY(matcher->context->ops->search_run(matcher->search, &queries, &candidates, destination.records, err));
    matcher->matched = queries.count;
    *matches = siftcu_results_arrays(results).records;
    return SIFTCU_OK;
}

siftcu_status siftcu_matcher_keep(siftcu_matcher *matcher, const siftcu_kept **kept, siftcu_error *err)
{
    SIFTCU_REQUIRE(kept, err);
    *kept = NULL;
    SIFTCU_REQUIRE(matcher, err);
    if (matcher->matched < 0)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "there are no matches to keep");
    return siftcu_results_keep(&matcher->results, matcher->matched, kept, err);
}
