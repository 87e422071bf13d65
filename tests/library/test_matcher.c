/* The matcher against brute force. */
#include "tests/library/calls.h"
#include "tests/library/suites.h"
#include "tests/support/random.h"

enum { BYTES = SIFTCU_DESCRIPTOR_BYTES };

typedef enum content {
    ANY_BYTES,
    EXTREME_BYTES, /* 0 and 255 only, with descriptors that are all one or the other */
    TIED_BYTES,    /* few different descriptors, so that most distances tie */
    CONTENTS,
} content;

static uint8_t random_byte(uint32_t *seed, content kind, int descriptor, int byte)
{
    const uint32_t bits = random_bits(seed);
    if (kind == EXTREME_BYTES)
        return (descriptor % 16 < 2 ? descriptor : (int)(bits >> 8)) % 2 ? UINT8_MAX : 0;
    return kind == TIED_BYTES && byte % 32 != 5 ? 200 : kind == TIED_BYTES ? bits % 5 : (uint8_t)bits;
}

static siftcu_features random_set(int count, content kind, uint32_t seed)
{
    uint8_t *bytes = scratch_alloc(count, BYTES);
    for (int i = 0; i < count * BYTES; i++)
        bytes[i] = random_byte(&seed, kind, i / BYTES, i % BYTES);
    siftcu_features set = SIFTCU_FEATURES_DEFAULTS;
    set.count = count;
    set.descriptors = bytes;
    return set;
}

/* Makes every other query nearly a candidate, from the last candidate backwards. */
static void plant_matches(siftcu_features queries, siftcu_features candidates)
{
    for (int q = 0; q < queries.count && q < candidates.count; q += 2) {
        uint8_t *query = (uint8_t *)descriptor_of(queries, q);
        memcpy(query, descriptor_of(candidates, candidates.count - 1 - q), BYTES);
        query[q % BYTES] ^= UINT8_MAX;
    }
}

typedef struct neighbours {
    int index;
    double nearest, second; /* squared distances */
} neighbours;

static neighbours find_neighbours(const uint8_t *descriptor, siftcu_features set)
{
    neighbours found = {-1, INFINITY, INFINITY};
    for (int i = 0; i < set.count; i++) {
        const uint8_t *other = descriptor_of(set, i);
        int distance = 0;
        for (int k = 0; k < BYTES; k++)
            distance += (descriptor[k] - other[k]) * (descriptor[k] - other[k]);
        if (distance < found.nearest)
            found = (neighbours){i, distance, found.nearest};
        else if (distance < found.second)
            found.second = distance;
    }
    return found;
}

static siftcu_match match_by_brute_force(int query, siftcu_features queries, siftcu_features candidates,
                                         siftcu_matcher_params params)
{
    const neighbours found = find_neighbours(descriptor_of(queries, query), candidates);
    if (!(found.nearest < (double)params.ratio * params.ratio * found.second) ||
        (params.mutual && find_neighbours(descriptor_of(candidates, found.index), queries).index != query))
        return (siftcu_match){-1, 0.0f};
    return (siftcu_match){found.index, (float)sqrt(found.nearest)};
}

static siftcu_features place_set(siftcu_features set, siftcu_memory memory)
{
    if (memory == SIFTCU_MEMORY_DEVICE)
        set.descriptors = place_bytes(set.descriptors, (size_t)set.count * BYTES, memory);
    set.memory = memory;
    return set;
}

/* Checks every `step`th query, and gives how many of those matched. Bits 0 and 1 of `places` put the sets on the
 * device. */
static int require_brute_force(siftcu_matcher *matcher, siftcu_matcher_params params, siftcu_features queries,
                               siftcu_features candidates, int places, int step)
{
    const siftcu_features placed_queries = place_set(queries, places & 1);
    const siftcu_features placed_candidates = place_set(candidates, places >> 1 & 1);
    const siftcu_match *matches;
    require_ok(siftcu_match_features(matcher, &placed_queries, &placed_candidates, &matches, &err));
    matches = fetch_bytes(matches, queries.count * sizeof *matches, params.results);
    int matched = 0;
    for (int q = 0; q < queries.count; q += step) {
        const siftcu_match wanted = match_by_brute_force(q, queries, candidates, params);
        require(matches[q].index == wanted.index && matches[q].distance == wanted.distance,
                "%d x %d, ratio %g, mutual %d, places %d: query %d has %d at %.9g, not %d at %.9g", queries.count,
                candidates.count, params.ratio, params.mutual, places % 4, q, matches[q].index, matches[q].distance,
                wanted.index, wanted.distance);
        matched += wanted.index >= 0;
    }
    return matched;
}

static const siftcu_matcher_params settings[] = {
    SIFTCU_MATCHER_DEFAULTS,
    {sizeof(siftcu_matcher_params), 1.0f, false, SIFTCU_MEMORY_HOST},
    {sizeof(siftcu_matcher_params), 1.0f, true, SIFTCU_MEMORY_DEVICE},
    {sizeof(siftcu_matcher_params), 0.97f, false, SIFTCU_MEMORY_DEVICE},
};

/* One matcher takes every pair of sizes, large before small, so anything left over would show. */
START_TEST(matches_equal_brute_force)
{
    static const int sizes[] = {1000, 0, 257, 1, 129, 2, 65, 31, 33};
    const siftcu_matcher_params params = settings[_i / CONTENTS];
    siftcu_matcher *matcher = new_matcher(test_context(), params);
    int matched = 0;
    for (int pair = 0; pair < COUNT_OF(sizes) * COUNT_OF(sizes); pair++) {
        const siftcu_features queries = random_set(sizes[pair / COUNT_OF(sizes)], _i % CONTENTS, 2 * pair);
        const siftcu_features candidates = random_set(sizes[pair % COUNT_OF(sizes)], _i % CONTENTS, 2 * pair + 1);
        plant_matches(queries, candidates);
        matched += require_brute_force(matcher, params, queries, candidates, pair + _i, 1);
    }
    ck_assert_int_gt(matched, 100);
}
END_TEST

START_TEST(a_matcher_grows_to_large_sets)
{
    static const int sizes[][2] = {{10, 10}, {1025, 4099}, {9001, 5003}, {70, 70001}, {70001, 70}};
    siftcu_matcher *matcher = new_matcher(test_context(), settings[0]);
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        const siftcu_features queries = random_set(sizes[i][0], ANY_BYTES, 1);
        const siftcu_features candidates = random_set(sizes[i][1], ANY_BYTES, 2);
        plant_matches(queries, candidates);
        ck_assert_int_gt(require_brute_force(matcher, settings[0], queries, candidates, i, 7), 0);
    }
}
END_TEST

/* Their distances would fill 10 GB. */
START_TEST(huge_sets_are_matched)
{
    const siftcu_features queries = random_set(50000, ANY_BYTES, 1), candidates = random_set(50000, ANY_BYTES, 2);
    plant_matches(queries, candidates);
    siftcu_matcher *matcher = new_matcher(test_context(), settings[0]);
    ck_assert_int_gt(require_brute_force(matcher, settings[0], queries, candidates, 0, 499), 40);
}
END_TEST

START_TEST(the_farthest_descriptors_have_an_exact_distance)
{
    siftcu_features black = random_set(2, EXTREME_BYTES, 1), white = black;
    black.count = white.count = 1;
    white.descriptors += BYTES;
    const siftcu_match match = *match_once(black, white);
    ck_assert_int_eq(match.index, 0);
    ck_assert_float_eq(match.distance, (float)(255.0 * sqrt(BYTES)));
}
END_TEST

void add_matcher_suite(void)
{
    begin_suite("matcher");
    add_test(ON_BOTH, the_farthest_descriptors_have_an_exact_distance, 1);
    add_test(ON_BOTH, matches_equal_brute_force, CONTENTS * COUNT_OF(settings));
    add_test(ON_BOTH, a_matcher_grows_to_large_sets, 1);
    begin_suite("huge-sets");
    add_test(ON_BOTH, huge_sets_are_matched, 1);
}
