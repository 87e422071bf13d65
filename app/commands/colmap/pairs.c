#include "app/commands/colmap/pairs.h"

#include "app/cli/interrupt.h"
#include "app/cli/report.h"
#include "app/commands/colmap/cameras.h"
#include "app/commands/colmap/verifier.h"

#include <stdlib.h>
#include <string.h>

#define NEIGHBOURS 4 /* earlier views, which in a sequence overlap the most */

/* Further views to try by their looks: few in video, where they only close loops, and many where they are all there is
 * to go by. */
#define REVISITS_IN_ORDER 5
#define REVISITS_IN_NO_ORDER 20
#define MIN_VOTES 2 /* one may be chance */

#define VOTERS 512     /* enough that a revisit gets several votes, at a small share of the cost of matching */
#define INDEXED 262144 /* descriptors, of all views together, which bounds the time and memory of a search */

/* Fine features seldom match from afar, and half the features take a quarter of the time. */
#define NEAR_GAP 3
#define FAR_SHARE 0.5

typedef struct matching {
    database *db;
    view_list *list;
    pair_counts *counts;
    pair_verifier verifier;
    siftcu_places *places;
    int *votes;
    int *roots, *sizes; /* the groups, as a disjoint-set forest */
} matching;

static int find_root(int *roots, int member)
{
    while (roots[member] != member)
        member = roots[member] = roots[roots[member]];
    return member;
}

static void join_groups(matching *work, int first, int second)
{
    const int kept = find_root(work->roots, first), joined = find_root(work->roots, second);
    if (kept == joined)
        return;
    work->roots[joined] = kept;
    work->sizes[kept] += work->sizes[joined];
    if (work->sizes[kept] > work->counts->largest_group)
        work->counts->largest_group = work->sizes[kept];
}

static bool try_pair(matching *work, int first, int second)
{
    work->votes[first] = 0;
    if (interrupt_signal() && first != second - 1)
        return true;
    if (!verifier_run(&work->verifier, first, second, second - first > NEAR_GAP ? FAR_SHARE : 1))
        return false;
    work->counts->tried++;
    if (work->verifier.pair.inliers.count > 0) {
        work->counts->verified++;
        join_groups(work, first, second);
    }
    return database_add_pair(work->db, &work->verifier.pair) && cameras_sample_pair(work->list, &work->verifier);
}

static int find_most_voted(const int *votes, int count)
{
    int most_voted = 0;
    for (int i = 1; i < count; i++)
        most_voted = votes[i] > votes[most_voted] ? i : most_voted;
    return most_voted;
}

static bool add_view(matching *work, int number)
{
    view_features *features = &work->verifier.second;
    return view_features_read(features, work->list, number, work->list->views[number].count) &&
           database_add_features(work->db, number, features);
}

/* The view that was last read votes for earlier ones, and then joins them. */
static bool vote(matching *work, int number)
{
    const view_features *read = &work->verifier.second;
    const siftcu_features features = {sizeof features, .count = read->count, .keypoints = read->points,
                                      .descriptors = read->descriptors};
    const int candidates = number > NEIGHBOURS && !interrupt_signal() ? number - NEIGHBOURS : 0;
    memset(work->votes, 0, number * sizeof *work->votes);
    siftcu_error err;
    if (siftcu_places_vote(work->places, &features, candidates, work->votes, &err) != SIFTCU_OK ||
        siftcu_places_add(work->places, &features, &err) != SIFTCU_OK)
        return report_error("%s", err.message);
    return true;
}

static bool match_with_earlier(matching *work, int number, int revisits)
{
    work->roots[number] = number;
    work->sizes[number] = 1;
    if (!vote(work, number))
        return false;
    for (int gap = 1; gap <= number; gap += gap < NEIGHBOURS ? 1 : gap)
        if (!try_pair(work, number - gap, number))
            return false;
    for (int i = 0; i < revisits; i++) {
        const int most_voted = find_most_voted(work->votes, number);
        if (work->votes[most_voted] < MIN_VOTES)
            break;
        if (!try_pair(work, most_voted, number))
            return false;
    }
    return true;
}

bool pairs_match(database *db, siftcu_context *context, view_list *list, bool in_order, pair_counts *counts)
{
    *counts = (pair_counts){0};
    int *numbers = calloc(list->count, 3 * sizeof *numbers);
    if (!numbers)
        return report_error("out of memory");
    matching work = {.db = db, .list = list, .counts = counts, .votes = numbers, .roots = numbers + list->count};
    work.sizes = work.roots + list->count;
    bool ok = verifier_init(&work.verifier, context, list);
    siftcu_error err;
    if (ok && siftcu_places_create(&work.places, context, VOTERS, INDEXED, &err) != SIFTCU_OK)
        ok = report_error("%s", err.message);
    for (int i = 0; ok && i < list->count; i++) {
        report_status("matching image %d of %d", i + 1, list->count);
        ok = add_view(&work, i) && match_with_earlier(&work, i, in_order ? REVISITS_IN_ORDER : REVISITS_IN_NO_ORDER);
    }
    report_clear_status();
    siftcu_places_destroy(work.places);
    verifier_free(&work.verifier);
    free(numbers);
    return ok;
}
